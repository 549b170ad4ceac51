//! How the two operands flow through shared memory, a stage of the inner dimension at a time.
//!
//! Elements are copied one by one, so any strides, alignment and edge take the same path, and the
//! main loop has no branch. Neighbouring threads copy along whichever axis is closer to contiguous.

use super::{Matrix, Tile};
use crate::arch::staging::{
    await_all_but_two_groups, await_all_copies, group_copies, shared_start, start_copy,
};
use core::marker::PhantomData;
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

    fn place(row: u32, depth: u32, along_depth: bool) -> u32;
}

/// One thread's way through an operand.
struct Stream {
    /// The address of the next element.
    next: usize,
    /// In bytes: to the thread's next element, and from its last one to the next stage's first.
    steps: [usize; 2],
    /// A bit for each of its elements whose row exists.
    rows: u32,
    /// From the next stage on, the depth that is left at and beyond this thread's.
    depth_left: i32,
    place: u32,
}

impl Stream {
    #[inline(always)]
    fn new<T: Real, S: Staging>(operand: Matrix<T>, start: u32) -> Self {
        let (thread, rows, along_depth) = (raw::thread_idx().x, S::EDGE / COPIES, operand.runs_along_rows());
        let (line, pairs) = (thread / rows, 2 * S::DEPTH_SKIP);
        let (row, depth) = if along_depth {
            (thread / S::DEPTH, thread % S::DEPTH)
        } else {
            (thread % rows, line / pairs * pairs + line % 2 * S::DEPTH_SKIP + line % pairs / 2)
        };
        let bytes = |row, depth| (operand.at(row, depth) as usize).wrapping_sub(operand.first as usize);
        let (down, back) = (bytes(rows as usize, 0), bytes(((COPIES - 1) * rows) as usize, 0));
        Self {
            next: operand.at(row as usize, depth as usize) as usize,
            steps: [settled(down), settled(bytes(0, S::DEPTH as usize).wrapping_sub(back))],
            rows: (1 << ((operand.rows as u32 + rows - 1 - row) / rows)) - 1,
            depth_left: operand.columns as i32 - depth as i32,
            place: start + S::place(row, depth, along_depth),
        }
    }

    /// Starts copying the thread's element `x` of a stage. What lies outside the operand becomes 0.
    ///
    /// # Safety
    /// No thread still reads the stage that is filled.
    #[inline(always)]
    unsafe fn fetch<T: Real, S: Staging, const SM: u32>(&mut self, stage: u32, x: u32) {
        let rows = if self.depth_left > 0 { self.rows } else { 0 };
        let below = S::place(x * S::EDGE / COPIES, 0, true);
        start_copy::<T, SM>(self.place + stage + below, self.next as *const T, rows & 1 << x != 0);
        if x + 1 < COPIES {
            self.next = settled(self.next.wrapping_add(self.steps[0]));
        } else {
            self.next = settled(self.next.wrapping_add(self.steps[1]));
            self.depth_left -= S::DEPTH as i32;
        }
    }
}

/// For each stage a kernel calls [`fetch`](Self::fetch) for every part and, once it
/// has read all of the current stage, [`advance`](Self::advance).
pub(super) struct Pipeline<T, S, const SM: u32> {
    a: Stream,
    b: Stream,
    /// The offsets in bytes of the stage to read and of the one to fill.
    pub stage: u32,
    free_stage: u32,
    /// How many stages have yet to be read, the current one included.
    stages_left: u32,
    staging: PhantomData<(T, S)>,
}

impl<T: Real, S: Staging, const SM: u32> Pipeline<T, S, SM> {
    const LAST_STAGE: u32 = (stages(SM) - 1) * 2 * S::BYTES;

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
    /// The whole block of a product reaches this call, with the threads and shared memory of its kernel.
    #[inline(always)]
    pub unsafe fn start(tile: &Tile<T>) -> Self {
        let mut pipeline = Self {
            a: Stream::new::<T, S>(tile.a, Self::starts()[0]),
            b: Stream::new::<T, S>(tile.b, Self::starts()[1]),
            stage: 0,
            free_stage: 0,
            stages_left: (tile.a.columns as u32 + S::DEPTH - 1) / S::DEPTH,
            staging: PhantomData,
        };
        while pipeline.free_stage != Self::LAST_STAGE {
            pipeline.fetch(0, 1);
            pipeline.free_stage += 2 * S::BYTES;
        }
        await_all_but_two_groups::<SM>();
        raw::sync_block();
        pipeline
    }

    /// Starts one of `parts` equal parts of the copies that fill the free stage.
    ///
    /// # Safety
    /// No thread still reads the stage that is filled.
    #[inline(always)]
    pub unsafe fn fetch(&mut self, part: usize, parts: usize) {
        unrolled!(x < 2 * COPIES as usize, up to 16 => {
            if x * parts / (2 * COPIES as usize) == part {
                let stream = if (x as u32) < COPIES { &mut self.a } else { &mut self.b };
                stream.fetch::<T, S, SM>(self.free_stage, x as u32 % COPIES);
            }
        });
        if part + 1 == parts {
            group_copies::<SM>();
        }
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
