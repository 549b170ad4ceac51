//! Plain fused multiply-adds, for `f32` on every card and for `f64` on sm_75.
//!
//! The 128 threads stand in 8 rows of 16, and each sums 4×4 blocks that are spread over the tile. A
//! stage keeps each operand as a line for each depth.

use super::output::Places;
use super::pipeline::{has_runs, stages, Pipeline, Staging};
use super::{Matrix, Tile, Tiling, LARGE_TILE, SMALL_TILE};
use crate::arch::staging::read_shared_run;
use core::marker::PhantomData;
use core::mem::size_of;
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, raw_kernel, Real};

pub const FMA_THREADS: u32 = 128;

const fn depth(edge: usize) -> usize {
    1024 / edge
}

/// The padding spreads a transposing copy over all banks.
const fn offset<T>(edge: usize, row: usize, depth: usize) -> u32 {
    ((depth * (edge + 4) + row) * size_of::<T>()) as u32
}

pub const fn fma_shared_bytes<T>(edge: usize, sm: u32) -> usize {
    (stages(sm) * 2 * offset::<T>(edge, 0, depth(edge))) as usize
}

struct Lines<T, const EDGE: usize>(PhantomData<T>);

impl<T, const EDGE: usize> Staging for Lines<T, EDGE> {
    const EDGE: u32 = EDGE as u32;
    const DEPTH: u32 = depth(EDGE) as u32;
    const BYTES: u32 = offset::<T>(EDGE, 0, depth(EDGE));
    const DEPTH_SKIP: u32 = 4;
    const KEEPS_ORDER: bool = false;

    #[inline(always)]
    fn place(row: u32, depth: u32, _: bool) -> u32 {
        offset::<T>(EDGE, row as usize, depth as usize)
    }
}

/// `N` runs that are evenly spread over a line, the first at `first` in the first line.
///
/// # Safety
/// They lie in a stage that has arrived.
#[inline(always)]
unsafe fn runs<T: Real, const EDGE: usize, const N: usize>(first: u32, depth: usize) -> [[T; 4]; N] {
    let mut runs = [[T::ZERO; 4]; N];
    unrolled!(run < N, up to 4 => runs[run] = read_shared_run(first + offset::<T>(EDGE, run * EDGE / N, depth)));
    runs
}

/// Alternate columns go backwards, so that each product shares an operand with the one before.
#[inline(always)]
fn add_products<T: Real, const ROWS: usize, const GROUPS: usize, const RUNS: usize>(
    sums: &mut [[[T; 4]; RUNS]; ROWS],
    left: &[[T; 4]; GROUPS],
    right: &[[T; 4]; RUNS],
) {
    unrolled!(x < RUNS * 4, up to 8 => {
        unrolled!(step < ROWS, up to 16 => {
            let r = if x % 2 == 1 { ROWS - 1 - step } else { step };
            sums[r][x / 4][x % 4] = math::mul_add(left[r / 4][r % 4], right[x / 4][x % 4], sums[r][x / 4][x % 4]);
        });
    });
}

/// This thread's first row and column. It is cheaper to work out twice than to keep through the main loop.
///
/// # Safety
/// This is a raw kernel.
#[inline(always)]
unsafe fn first_place() -> [u32; 2] {
    let (warp, lane) = (raw::thread_idx().x / 32, raw::thread_idx().x % 32);
    // Close lanes that read the same 16 bytes are served together, so both axes get a low bit.
    [4 * (warp / 2 * 4 + lane / 16 * 2 + lane % 2), 4 * (warp % 2 * 8 + lane / 2 % 8)]
}

/// # Safety
/// As for [`Pipeline::start`].
#[inline(always)]
unsafe fn sums<
    T: Real,
    const EDGE: usize,
    const ROWS: usize,
    const GROUPS: usize,
    const RUNS: usize,
    const SM: u32,
    const IN_RUNS: bool,
>(
    tile: &Tile<T>,
) -> [[[T; 4]; RUNS]; ROWS] {
    let (first, [a, b]) = (first_place(), Pipeline::<T, Lines<T, EDGE>, SM, IN_RUNS>::starts());
    let (a, b) = (a + first[0] * size_of::<T>() as u32, b + first[1] * size_of::<T>() as u32);
    let mut pipeline = Pipeline::<T, Lines<T, EDGE>, SM, IN_RUNS>::start(tile);

    // The lines that start copies were chosen by measurement. Spread over more, the copies make ptxas spill.
    let (first_line, parts) = match (IN_RUNS, EDGE) {
        (true, LARGE_TILE) => (3, 2),
        (true, _) => (0, 1),
        (false, _) => (0, 2),
    };
    let mut sums = [[[T::ZERO; 4]; RUNS]; ROWS];
    let (mut left, mut right) = (runs::<T, EDGE, GROUPS>(a, 0), runs::<T, EDGE, RUNS>(b, 0));
    loop {
        unrolled!(line < depth(EDGE), up to 16 => {
            let next = (line + 1) % depth(EDGE);
            if next == 0 {
                pipeline.advance();
            }
            let next = (runs::<T, EDGE, GROUPS>(a + pipeline.stage, next), runs::<T, EDGE, RUNS>(b + pipeline.stage, next));
            if line >= first_line && line < first_line + parts {
                pipeline.fetch(line - first_line, parts);
            }
            add_products(&mut sums, &left, &right);
            left = next.0;
            right = next.1;
        });
        if pipeline.finish() {
            return sums;
        }
    }
}

/// A thread has sums in `ROWS` = `EDGE / 8` rows, which are `GROUPS` groups of 4, and `RUNS` runs.
///
/// # Safety
/// The whole block of a product reaches this call, with the threads and shared memory of its kernel.
#[inline(always)]
unsafe fn multiply<
    T: Real,
    const EDGE: usize,
    const ROWS: usize,
    const GROUPS: usize,
    const RUNS: usize,
    const SM: u32,
>(
    tile: Tile<T>,
    factors: [T; 2],
) {
    let mut sums = match has_runs::<T, Lines<T, EDGE>, SM>(&tile) {
        true => sums::<T, EDGE, ROWS, GROUPS, RUNS, SM, true>(&tile),
        false => sums::<T, EDGE, ROWS, GROUPS, RUNS, SM, false>(&tile),
    };
    Places::<4, 4> { first: first_place(), steps: [32, 64] }.store(tile.c, EDGE, &mut sums, factors);
}

macro_rules! kernels {
    ($($name:ident: $edge:ident, $sm:literal, [$($option:tt)*];)*) => {$(
        /// # Safety
        /// The grid is the tiling's, with [`FMA_THREADS`] and the shared memory of this tile size.
        #[raw_kernel(threads = 128, min_blocks = 2, $($option)*)]
        pub unsafe fn $name<T: Real>(Verbatim(a): Verbatim<Matrix<T>>, Verbatim(b): Verbatim<Matrix<T>>, Verbatim(c): Verbatim<Matrix<T>>, factors: [T; 2], tiling: Tiling) {
            if let Some(tile) = Tile::of_block(a, b, c, tiling, $edge) {
                multiply::<T, $edge, { $edge / 8 }, { $edge / 32 }, { $edge / 64 }, $sm>(tile, factors);
            }
        }
    )*};
}
kernels! {
    gemm_fma_large: LARGE_TILE, 80, [instances(f32), sm = 80];
    gemm_fma_small: SMALL_TILE, 80, [instances(f32), sm = 80];
    gemm_fma_sm75: SMALL_TILE, 75, [instances(f32, f64)];
}
