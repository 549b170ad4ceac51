//! Plain fused multiply-adds, for `f32` on every card and for `f64` on sm_75.
//!
//! The 128 threads stand in 8 rows of 16, and each sums 4×4 blocks that are spread over the tile.
//! Operands pass through registers, where they are transposed if need be, into two stages.

use super::{Matrix, Places, Run, Stream, Tile, Tiling, LARGE_TILE, SMALL_TILE};
use crate::arch::unrolled::unrolled;
use crate::{math, raw, raw_kernel, Real};

pub const FMA_THREADS: u32 = 128;
const DEPTH: usize = 8;

/// The padding spreads a transposing store over all banks.
const fn line(edge: usize) -> usize {
    edge + 4
}

const fn stage_elements(edge: usize) -> usize {
    2 * DEPTH * line(edge)
}

pub const fn fma_shared_bytes<T>(edge: usize) -> usize {
    2 * stage_elements(edge) * core::mem::size_of::<T>()
}

/// One thread's part in moving an operand through shared memory: `RUNS` = `EDGE / 64` runs a step.
struct Operand<T, const EDGE: usize, const RUNS: usize> {
    stream: Stream<T>,
    writes_at: u32,
    reads_at: u32,
}

impl<T: Real, const EDGE: usize, const RUNS: usize> Operand<T, EDGE, RUNS> {
    #[inline(always)]
    fn new(matrix: Matrix<T>, start: usize, first_row: u32) -> Self {
        let thread = raw::thread_idx().x;
        let stream = Stream::new(matrix, EDGE, [thread / 2, thread % 2 * 4], [thread % 16 * 4, thread / 16]);
        let writes_at = start as u32 + stream.depth * line(EDGE) as u32 + stream.row;
        Self { stream, writes_at, reads_at: start as u32 + first_row }
    }

    /// What lies outside the operand becomes 0.
    #[inline(always)]
    unsafe fn fetch(&mut self, depth_left: i32) -> [[T; 4]; RUNS] {
        let mut runs = [[T::ZERO; 4]; RUNS];
        if self.stream.regular & (depth_left >= DEPTH as i32) {
            unrolled!(run < RUNS, up to 4 => { runs[run] = (*self.stream.run(run * 64).cast::<Run<T, 4>>()).0 });
        } else {
            unrolled!(x < RUNS * 4, up to 8 => {
                let (from, exists) = self.stream.element(x / 4 * 64, x % 4, depth_left);
                if exists {
                    runs[x / 4][x % 4] = *from;
                }
            });
        }
        self.stream.advance(DEPTH);
        runs
    }

    #[inline(always)]
    unsafe fn write(&self, stage: u32, runs: [[T; 4]; RUNS]) {
        let to = raw::shared::<T>().add((stage + self.writes_at) as usize);
        if self.stream.along_depth {
            unrolled!(x < RUNS * 4, up to 8 => { *to.add(x / 4 * 64 + x % 4 * line(EDGE)) = runs[x / 4][x % 4] });
        } else {
            unrolled!(run < RUNS, up to 4 => { *to.add(run * 64).cast() = Run(runs[run]) });
        }
    }

    /// `N` runs that are evenly spread over the tile's edge.
    #[inline(always)]
    unsafe fn read<const N: usize>(&self, stage: u32, depth: usize) -> [[T; 4]; N] {
        let from = raw::shared::<T>().add((stage + self.reads_at) as usize).add(depth * line(EDGE));
        let mut runs = [[T::ZERO; 4]; N];
        unrolled!(run < N, up to 4 => { runs[run] = (*from.add(run * EDGE / N).cast::<Run<T, 4>>()).0 });
        runs
    }
}

/// Alternate rows go backwards, so that each product shares an operand with the one before.
#[inline(always)]
fn add_row<T: Real, const RUNS: usize>(
    sums: &mut [[T; 4]; RUNS],
    left: T,
    right: &[[T; 4]; RUNS],
    backwards: bool,
) {
    unrolled!(step < RUNS * 4, up to 8 => {
        let x = if backwards { RUNS * 4 - 1 - step } else { step };
        sums[x / 4][x % 4] = math::mul_add(left, right[x / 4][x % 4], sums[x / 4][x % 4]);
    });
}

/// A thread has sums in `ROWS` = `EDGE / 8` rows, which are `GROUPS` groups of 4, and `RUNS` runs.
#[inline(always)]
unsafe fn multiply<T: Real, const EDGE: usize, const ROWS: usize, const GROUPS: usize, const RUNS: usize>(
    tile: Tile<T>,
    factors: [T; 2],
) {
    let (warp, lane) = (raw::thread_idx().x / 32, raw::thread_idx().x % 32);
    // Close lanes that read the same 16 bytes are served together, so both axes get a low bit.
    let first = [4 * (warp / 2 * 4 + lane / 16 * 2 + lane % 2), 4 * (warp % 2 * 8 + lane / 2 % 8)];
    let mut a = Operand::<T, EDGE, RUNS>::new(tile.a, 0, first[0]);
    let mut b = Operand::<T, EDGE, RUNS>::new(tile.b, DEPTH * line(EDGE), first[1]);
    let (mut depth_left, mut stage) = (tile.a.columns as i32, 0);

    let fetched = (a.fetch(depth_left), b.fetch(depth_left));
    a.write(stage, fetched.0);
    b.write(stage, fetched.1);
    raw::sync_block();

    let mut sums = [[[T::ZERO; 4]; RUNS]; ROWS];
    let (mut left, mut right) = (a.read::<GROUPS>(stage, 0), b.read::<RUNS>(stage, 0));
    while depth_left > 0 {
        depth_left -= DEPTH as i32;
        let fetched = (a.fetch(depth_left), b.fetch(depth_left));
        unrolled!(depth < DEPTH, up to 8 => {
            if depth == DEPTH - 1 {
                stage ^= stage_elements(EDGE) as u32;
                a.write(stage, fetched.0);
                b.write(stage, fetched.1);
                raw::sync_block();
            }
            let next = (a.read(stage, (depth + 1) % DEPTH), b.read(stage, (depth + 1) % DEPTH));
            unrolled!(r < ROWS, up to 16 => { add_row(&mut sums[r], left[r / 4][r % 4], &right, r % 2 == 1) });
            left = next.0;
            right = next.1;
        });
    }
    Places::<4, 4> { first, steps: [32, 64] }.store(tile.c, EDGE, &mut sums, factors);
}

/// # Safety
/// The grid is the tiling's, with [`FMA_THREADS`] and the shared memory of this tile size.
#[raw_kernel(threads = 128, min_blocks = 2)]
pub unsafe fn gemm_fma_large(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: Matrix<f32>,
    factors: [f32; 2],
    tiling: Tiling,
) {
    if let Some(tile) = Tile::of_block(a, b, c, tiling, LARGE_TILE) {
        multiply::<f32, LARGE_TILE, 16, 4, 2>(tile, factors);
    }
}

/// # Safety
/// As for [`gemm_fma_large`].
#[raw_kernel(instances(f32, f64), threads = 128, min_blocks = 2)]
pub unsafe fn gemm_fma_small<T: Real>(
    a: Matrix<T>,
    b: Matrix<T>,
    c: Matrix<T>,
    factors: [T; 2],
    tiling: Tiling,
) {
    if let Some(tile) = Tile::of_block(a, b, c, tiling, SMALL_TILE) {
        multiply::<T, SMALL_TILE, 8, 2, 1>(tile, factors);
    }
}
