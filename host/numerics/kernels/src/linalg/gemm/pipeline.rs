//! How the two operands flow through shared memory, a stage of the inner dimension at a time.
//!
//! Neighbouring threads copy along whichever axis is closer to contiguous. They take runs of 16 bytes where a tile's
//! strides, alignment and edges allow it, and else single elements. Each way has its own main loop, as a branch in one
//! costs half of the gain.

use super::{Matrix, Tile};
use crate::arch::staging::{
    await_all_but_two_groups, await_all_copies, group_copies, shared_start, start_copy, start_run_copy,
};
use core::marker::PhantomData;
use core::mem::size_of;
use warpweft_kernels::raw::settled;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, Real};

/// What a thread copies of each operand for each stage. Its elements are evenly spread over the
/// tile's rows, at one depth; so a block has `EDGE * DEPTH / COPIES` threads.
const COPIES: u32 = 8;

/// Without asynchronous copies, more stages would only take room.
pub const fn stages(sm: u32) -> u32 {
    if sm >= 80 {
        4
    } else {
        2
    }
}

/// How one stage of one operand lies in shared memory.
pub(super) trait Staging {
    const EDGE: u32;
    const DEPTH: u32;
    const BYTES: u32;
    /// Threads that copy along the rows take depths this far apart, to stay out of each other's banks.
    const DEPTH_SKIP: u32;
    /// Whether neighbours along the depth stay neighbours. If not, only B is ever copied in runs, which suits three
    /// matrices of one order.
    const KEEPS_ORDER: bool;

    fn place(row: u32, depth: u32, along_depth: bool) -> u32;
}

/// Whether the [`Pipeline`] of this tile may copy in runs.
#[inline(always)]
pub(super) fn has_runs<T: Real, S: Staging, const SM: u32>(tile: &Tile<T>) -> bool {
    let are_whole = |lines: Matrix<T>| lines.has_aligned_rows() & (lines.columns * size_of::<T>() % 16 == 0);
    let has_runs = |operand: Matrix<T>| match operand.runs_along_rows() {
        true => S::KEEPS_ORDER & are_whole(operand),
        false => are_whole(operand.transposed()),
    };
    (SM >= 80) & (!S::KEEPS_ORDER | has_runs(tile.a)) & has_runs(tile.b)
}

/// One thread's way through an operand. If it copies runs, they count as its elements.
struct Stream {
    /// The address of the next element.
    next: usize,
    /// In bytes: to the thread's next element, and from its last one to the next stage's first.
    steps: [usize; 2],
    /// How many of its elements are in rows that exist.
    rows: u32,
    /// From the next stage on, the depth that is left at and beyond this thread's.
    depth_left: i32,
    place: u32,
}

impl Stream {
    #[inline(always)]
    fn new<T: Real, S: Staging>(operand: Matrix<T>, start: u32, run: u32) -> Self {
        let (thread, threads, along_depth) =
            (raw::thread_idx().x, S::EDGE / COPIES, operand.runs_along_rows());
        let (line, pairs, rows) = (thread / threads, 2 * S::DEPTH_SKIP, threads * run);
        let (row, depth) = if along_depth {
            (thread * run / S::DEPTH, thread * run % S::DEPTH)
        } else {
            (thread % threads * run, line / pairs * pairs + line % 2 * S::DEPTH_SKIP + line % pairs / 2)
        };
        let bytes = |row, depth| (operand.at(row, depth) as usize).wrapping_sub(operand.first as usize);
        let (down, back) = (bytes(rows as usize, 0), bytes((S::EDGE - rows) as usize, 0));
        Self {
            next: operand.at(row as usize, depth as usize) as usize,
            steps: [settled(down), settled(bytes(0, S::DEPTH as usize).wrapping_sub(back))],
            rows: (operand.rows as u32 + rows - 1 - row) / rows,
            depth_left: operand.columns as i32 - depth as i32,
            place: start + S::place(row, depth, along_depth),
        }
    }

    /// Starts copying the thread's element `x` of a stage. What lies outside the operand becomes 0.
    ///
    /// # Safety
    /// No thread still reads the stage that is filled.
    #[inline(always)]
    unsafe fn fetch<T: Real, S: Staging, const SM: u32>(&mut self, stage: u32, x: u32, run: u32) {
        let rows = if self.depth_left > 0 { self.rows } else { 0 };
        let (place, present) = (self.place + stage + S::place(x * run * S::EDGE / COPIES, 0, true), x < rows);
        match run {
            1 => start_copy::<T, SM>(place, self.next as *const T, present),
            _ => start_run_copy::<T, SM>(place, self.next as *const T, present),
        }
        if (x + 1) * run < COPIES {
            self.next = settled(self.next.wrapping_add(self.steps[0]));
        } else {
            self.next = settled(self.next.wrapping_add(self.steps[1]));
            self.depth_left -= S::DEPTH as i32;
        }
    }
}

/// For each stage a kernel calls [`fetch`](Self::fetch) for every part and, once it
/// has read all of the current stage, [`advance`](Self::advance).
pub(super) struct Pipeline<T, S, const SM: u32, const IN_RUNS: bool> {
    a: Stream,
    b: Stream,
    /// The offsets in bytes of the stage to read and of the one to fill.
    pub stage: u32,
    free_stage: u32,
    /// How many stages have yet to be read, the current one included.
    stages_left: u32,
    staging: PhantomData<(T, S)>,
}

impl<T: Real, S: Staging, const SM: u32, const IN_RUNS: bool> Pipeline<T, S, SM, IN_RUNS> {
    const LAST_STAGE: u32 = (stages(SM) - 1) * 2 * S::BYTES;
    const B_RUN: u32 = if IN_RUNS { 16 / size_of::<T>() as u32 } else { 1 };
    const A_RUN: u32 = if S::KEEPS_ORDER { Self::B_RUN } else { 1 };

    /// Where the first stages of A and of B start.
    ///
    /// # Safety
    /// This is a raw kernel.
    #[inline(always)]
    pub unsafe fn starts() -> [u32; 2] {
        [shared_start(), shared_start() + S::BYTES]
    }

    /// Returns once the first stage can be read.
    ///
    /// # Safety
    /// The whole block of a product reaches this call, with the threads and shared memory of its kernel. `IN_RUNS` only
    /// if the tile [`has_runs`].
    #[inline(always)]
    pub unsafe fn start(tile: &Tile<T>) -> Self {
        let mut pipeline = Self {
            a: Stream::new::<T, S>(tile.a, Self::starts()[0], Self::A_RUN),
            b: Stream::new::<T, S>(tile.b, Self::starts()[1], Self::B_RUN),
            stage: 0,
            free_stage: 0,
            stages_left: (tile.a.columns as u32 + S::DEPTH - 1) / S::DEPTH,
            staging: PhantomData,
        };
        while pipeline.free_stage != Self::LAST_STAGE {
            pipeline.copy(0, 1);
            group_copies::<SM>();
            pipeline.free_stage += 2 * S::BYTES;
        }
        await_all_but_two_groups::<SM>();
        raw::sync_block();
        pipeline
    }

    /// Starts one of `parts` equal parts of the copies that fill the free stage. If they are `pinned`, a branch skips
    /// the harmless ones past the end, and so keeps ptxas from moving the others.
    ///
    /// # Safety
    /// No thread still reads the stage that is filled.
    #[inline(always)]
    pub unsafe fn fetch(&mut self, part: usize, parts: usize, pinned: bool) {
        if !pinned || self.stages_left >= stages(SM) {
            self.copy(part, parts);
        }
        if part + 1 == parts {
            group_copies::<SM>();
        }
    }

    /// # Safety
    /// As for [`Self::fetch`].
    #[inline(always)]
    unsafe fn copy(&mut self, part: usize, parts: usize) {
        unrolled!(x < 2 * COPIES as usize, up to 16 => {
            let (stream, run) = if (x as u32) < COPIES { (&mut self.a, Self::A_RUN) } else { (&mut self.b, Self::B_RUN) };
            if x * parts / (2 * COPIES as usize) == part && x as u32 % run == 0 {
                stream.fetch::<T, S, SM>(self.free_stage, x as u32 % COPIES / run, run);
            }
        });
    }

    /// # Safety
    /// Every thread of the block reaches this call.
    #[inline(always)]
    pub unsafe fn advance(&mut self) {
        await_all_but_two_groups::<SM>();
        raw::sync_block();
        self.free_stage = self.stage;
        self.stage = if self.stage == Self::LAST_STAGE { 0 } else { self.stage + 2 * S::BYTES };
        self.stages_left -= 1;
    }

    /// If all stages have been read, waits for the zeros that were fetched past the end.
    ///
    /// # Safety
    /// As for [`Self::start`].
    #[inline(always)]
    pub unsafe fn finish(&self) -> bool {
        if self.stages_left == 0 {
            await_all_copies::<SM>();
        }
        self.stages_left == 0
    }
}
