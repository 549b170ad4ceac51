//! `f64` on the tensor cores. Each warp makes 32 columns of half the tile's rows.
//!
//! Shared memory holds four stages, filled by asynchronous copies. A stage keeps each operand as
//! 4×4 cells of 128 bytes, in the operand's own order within the cell. So the order changes only
//! where a lane starts, and half a warp always reads one whole cell, without bank conflicts.

use super::{Matrix, Places, Stream, Tile, Tiling, LARGE_TILE, SMALL_TILE};
use crate::arch::matrix::{await_all_but_two_groups, group_copies, mma, start_copy, start_pair_copy};
use crate::arch::unrolled::unrolled;
use crate::{raw, raw_kernel};

const STAGES: u32 = 4;
const DEPTH: usize = 16;

/// Neighbouring cells start 32 bytes further into the banks along both axes, so that the four which
/// a line of global memory goes to do not conflict.
const CELL_BYTES: usize = 128 + 32;

const fn cell(edge: usize, row: usize, depth: usize) -> u32 {
    (row / 4 * CELL_BYTES + depth / 4 * (edge / 4 * CELL_BYTES + 32)) as u32
}

const fn operand_bytes(edge: usize) -> u32 {
    cell(edge, 0, DEPTH)
}

pub const fn tensor_shared_bytes(edge: usize) -> usize {
    (STAGES * 2 * operand_bytes(edge)) as usize
}

pub const fn tensor_threads(edge: usize) -> u32 {
    2 * edge as u32
}

/// One thread's part in moving an operand through shared memory. Offsets are in bytes.
struct Operand<const EDGE: usize> {
    stream: Stream<f64>,
    writes_at: u32,
    reads_at: u32,
}

impl<const EDGE: usize> Operand<EDGE> {
    #[inline(always)]
    fn new(matrix: Matrix<f64>, start: u32, warp_row: u32) -> Self {
        let (thread, lane) = (raw::thread_idx().x, raw::thread_idx().x % 32);
        let (line, pair) = (thread / 8, thread % 8 * 2);
        let stream = Stream::new(matrix, EDGE, [line, pair], [line / 16 * 16 + pair, line % 16]);
        let place = |row: u32, depth: u32| {
            let (slow, fast) = if stream.along_depth { (row, depth) } else { (depth, row) };
            start + cell(EDGE, row as usize, depth as usize) + slow % 4 * 32 + fast % 4 * 8
        };
        Self {
            writes_at: place(stream.row, stream.depth),
            reads_at: place(warp_row + lane / 4, lane % 4),
            stream,
        }
    }

    /// Starts filling a stage. What lies outside the operand becomes 0.
    #[inline(always)]
    unsafe fn fetch(&mut self, stage: u32, depth_left: i32) {
        let to = |run: usize| stage + self.writes_at + cell(EDGE, run * EDGE / 4, 0);
        if self.stream.regular & (depth_left >= DEPTH as i32) {
            unrolled!(run < 4, up to 4 => { start_pair_copy(to(run), self.stream.run(run * EDGE / 4)) });
        } else if depth_left > 0 {
            unrolled!(x < 8, up to 8 => {
                let (from, exists) = self.stream.element(x / 2 * EDGE / 4, x % 2, depth_left);
                start_copy(to(x / 2) + x as u32 % 2 * 8, from, exists);
            });
        }
        self.stream.advance(DEPTH);
    }

    /// This lane's element of the 8×4 block at a row and a depth.
    #[inline(always)]
    unsafe fn read(&self, stage: u32, row: usize, depth: usize) -> f64 {
        *raw::shared::<u8>().add((stage + self.reads_at) as usize).add(cell(EDGE, row, depth) as usize).cast()
    }

    #[inline(always)]
    unsafe fn left_fragment(&self, stage: u32, row: usize, depth: usize) -> [f64; 4] {
        let mut fragment = [0.0; 4];
        unrolled!(x < 4, up to 4 => { fragment[x] = self.read(stage, row + x % 2 * 8, depth + x / 2 * 4) });
        fragment
    }

    #[inline(always)]
    unsafe fn right_fragments(&self, stage: u32, depth: usize) -> [[f64; 2]; 4] {
        let mut fragments = [[0.0; 2]; 4];
        unrolled!(x < 8, up to 8 => { fragments[x / 2][x % 2] = self.read(stage, x / 2 * 8, depth + x % 2 * 4) });
        fragments
    }
}

/// A thread has sums in `ROWS` = `EDGE / 16` rows.
#[inline(always)]
unsafe fn multiply<const EDGE: usize, const ROWS: usize, const SM: u32>(tile: Tile<f64>, factors: [f64; 2]) {
    let (warp, lane) = (raw::thread_idx().x / 32, raw::thread_idx().x % 32);
    let (warp_row, warp_column) = (warp % 2 * (EDGE as u32 / 2), warp / 2 * 32);
    let mut a = Operand::<EDGE>::new(tile.a, 0, warp_row);
    let mut b = Operand::<EDGE>::new(tile.b, operand_bytes(EDGE), warp_column);
    let stage_bytes = 2 * operand_bytes(EDGE);
    let ahead = (STAGES as i32 - 1) * DEPTH as i32;
    let mut depth_left = tile.a.columns as i32;

    for stage in 0..STAGES - 1 {
        a.fetch(stage * stage_bytes, depth_left - stage as i32 * DEPTH as i32);
        b.fetch(stage * stage_bytes, depth_left - stage as i32 * DEPTH as i32);
        group_copies();
    }
    await_all_but_two_groups();
    raw::sync_block();

    let mut sums = [[[0.0; 2]; 4]; ROWS];
    let (mut stage, mut free_stage) = (0, (STAGES - 1) * stage_bytes);
    let (mut left, mut right) = (a.left_fragment(stage, 0, 0), b.right_fragments(stage, 0));
    while depth_left > 0 {
        // A step multiplies 16 rows by a depth of 8, and reads the next step's fragments meanwhile.
        // That puts the barrier before the last step, whose products hide the wait.
        unrolled!(step < ROWS, up to 8 => {
            let (row, next) = (step * 2 % ROWS, (step + 1) % ROWS);
            let (next_row, next_depth) = (next * 2 % ROWS * 8, next * 2 / ROWS * 8);
            if next == 0 {
                await_all_but_two_groups();
                raw::sync_block();
                free_stage = stage;
                stage = if stage == (STAGES - 1) * stage_bytes { 0 } else { stage + stage_bytes };
            }
            let next_left = a.left_fragment(stage, next_row, next_depth);
            let next_right = if next_row == 0 { b.right_fragments(stage, next_depth) } else { right };
            unrolled!(run < 4, up to 4 => {
                let [upper, lower] = mma::<SM>(left, right[run], [sums[row][run], sums[row + 1][run]]);
                sums[row][run] = upper;
                sums[row + 1][run] = lower;
            });
            left = next_left;
            right = next_right;
            if step == 0 {
                a.fetch(free_stage, depth_left - ahead);
            } else if step == 2 {
                b.fetch(free_stage, depth_left - ahead);
                group_copies();
            }
        });
        depth_left -= DEPTH as i32;
    }
    let places = Places::<1, 2> { first: [warp_row + lane / 4, warp_column + lane % 4 * 2], steps: [8, 8] };
    places.store(tile.c, EDGE, &mut sums, factors);
}

macro_rules! kernels {
    ($($name:ident: $edge:ident, $threads:literal, $blocks:literal, $sm:literal;)*) => {$(
        /// # Safety
        /// The grid is the tiling's, with the threads and shared memory of this tile size.
        #[raw_kernel(threads = $threads, min_blocks = $blocks, sm = $sm)]
        pub unsafe fn $name(a: Matrix<f64>, b: Matrix<f64>, c: Matrix<f64>, factors: [f64; 2], tiling: Tiling) {
            if let Some(tile) = Tile::of_block(a, b, c, tiling, $edge) {
                multiply::<$edge, { $edge / 16 }, $sm>(tile, factors);
            }
        }
    )*};
}
kernels! {
    gemm_tensor_large: LARGE_TILE, 256, 1, 90;
    gemm_tensor_small: SMALL_TILE, 128, 2, 90;
    gemm_tensor_sm80: SMALL_TILE, 128, 2, 80;
}
