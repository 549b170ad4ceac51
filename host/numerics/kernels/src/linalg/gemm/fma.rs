//! Plain fused multiply-adds, for `f32` on every card and for `f64` on sm_75.
//!
//! A stage keeps each operand as a line for each depth. A thread sums 4×4 blocks that are spread over the tile, in two
//! runs of columns. In a large tile the 128 threads stand in 8 rows of 16. In a small one they stand in 8 rows of 8,
//! twice over, and each half of a warp takes half of the lines: that reads a third less of shared memory.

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

/// The lines of each stage that a thread takes.
const LINES: usize = 8;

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

/// A thread's runs of A and of B in one line. `starts` has their places in the first: of A's first, and of each of B's.
///
/// # Safety
/// They lie in a stage that has arrived.
#[inline(always)]
unsafe fn runs<T: Real, const EDGE: usize, const GROUPS: usize>(
    starts: [u32; 3],
    stage: u32,
    line: usize,
) -> ([[T; 4]; GROUPS], [[T; 4]; 2]) {
    let read = |start: u32, row| read_shared_run(start + stage + offset::<T>(EDGE, row, line));
    let mut left = [[T::ZERO; 4]; GROUPS];
    unrolled!(group < GROUPS, up to 4 => left[group] = read(starts[0], 32 * group));
    (left, [read(starts[1], 0), read(starts[2], 0)])
}

/// Alternate columns go backwards, so that each product shares an operand with the one before.
#[inline(always)]
fn add_products<T: Real, const ROWS: usize, const GROUPS: usize>(
    sums: &mut [[[T; 4]; 2]; ROWS],
    (left, right): &([[T; 4]; GROUPS], [[T; 4]; 2]),
) {
    unrolled!(x < 8, up to 8 => {
        unrolled!(step < ROWS, up to 16 => {
            let r = if x % 2 == 1 { ROWS - 1 - step } else { step };
            sums[r][x / 4][x % 4] = math::mul_add(left[r / 4][r % 4], right[x / 4][x % 4], sums[r][x / 4][x % 4]);
        });
    });
}

/// This thread's first row, column and line. They are cheaper to work out twice than to keep through the main loop.
///
/// # Safety
/// This is a raw kernel.
#[inline(always)]
unsafe fn first_place<const EDGE: usize>() -> [u32; 3] {
    let (warp, lane) = (raw::thread_idx().x / 32, raw::thread_idx().x % 32);
    // Close lanes that read the same 16 bytes are served together, so both axes get a low bit.
    match EDGE {
        LARGE_TILE => [4 * (warp / 2 * 4 + lane / 16 * 2 + lane % 2), 4 * (warp % 2 * 8 + lane / 2 % 8), 0],
        _ => [4 * (warp * 2 + lane % 2), 4 * (lane / 2), lane / 16 * LINES as u32],
    }
}

/// # Safety
/// As for [`Pipeline::start`].
#[inline(always)]
unsafe fn sums<
    T: Real,
    const EDGE: usize,
    const ROWS: usize,
    const GROUPS: usize,
    const SM: u32,
    const IN_RUNS: bool,
>(
    tile: &Tile<T>,
) -> [[[T; 4]; 2]; ROWS] {
    let ([row, column, line], [a, b]) =
        (first_place::<EDGE>(), Pipeline::<T, Lines<T, EDGE>, SM, IN_RUNS>::starts());
    let place = |row| Lines::<T, EDGE>::place(row, line, false);
    let second = if EDGE == LARGE_TILE { column + 64 } else { column ^ 32 };
    let starts = [a + place(row), b + place(column), b + place(second)];
    let mut pipeline = Pipeline::<T, Lines<T, EDGE>, SM, IN_RUNS>::start(tile);

    // Chosen by measurement, among those with which neither compiler spills.
    let (first_line, parts, pinned) = if EDGE == LARGE_TILE { (1, 1, true) } else { (2, 4, false) };
    let (mut sums, mut operands) = ([[[T::ZERO; 4]; 2]; ROWS], runs::<T, EDGE, GROUPS>(starts, 0, 0));
    loop {
        unrolled!(line < LINES, up to 8 => {
            if line + 1 == LINES {
                pipeline.advance();
            }
            let next = runs::<T, EDGE, GROUPS>(starts, pipeline.stage, (line + 1) % LINES);
            if line >= first_line && line < first_line + parts {
                pipeline.fetch(line - first_line, parts, pinned);
            }
            add_products(&mut sums, &operands);
            operands = next;
        });
        if pipeline.finish() {
            return sums;
        }
    }
}

/// A thread has sums in `ROWS` = `EDGE / 8` rows, which are `GROUPS` groups of 4.
///
/// # Safety
/// The whole block of a product reaches this call, with the threads and shared memory of its kernel.
#[inline(always)]
unsafe fn multiply<T: Real, const EDGE: usize, const ROWS: usize, const GROUPS: usize, const SM: u32>(
    tile: Tile<T>,
    factors: [T; 2],
) {
    let mut sums = match has_runs::<T, Lines<T, EDGE>, SM>(&tile) {
        true => sums::<T, EDGE, ROWS, GROUPS, SM, true>(&tile),
        false => sums::<T, EDGE, ROWS, GROUPS, SM, false>(&tile),
    };
    let [row, column, _] = first_place::<EDGE>();
    let places = Places::<4, 4> { first: [row, column], steps: [32, 64] };
    if EDGE == LARGE_TILE {
        return places.store(tile.c, EDGE, &mut sums, factors);
    }
    // A lane's second run is the first of its twin in the other half.
    let mut totals = [[[T::ZERO; 4]]; 8];
    unrolled!(x < 32 => totals[x / 4][0][x % 4] = sums[x / 4][0][x % 4] + raw::shuffle_xor(sums[x / 4][1][x % 4], 16));
    places.store(tile.c, EDGE, &mut totals, factors);
}

macro_rules! kernels {
    ($($name:ident: $edge:ident, $sm:literal, [$($option:tt)*];)*) => {$(
        /// # Safety
        /// The grid is the tiling's, with [`FMA_THREADS`] and the shared memory of this tile size.
        #[raw_kernel(threads = 128, min_blocks = 2, $($option)*)]
        pub unsafe fn $name<T: Real>(Verbatim(a): Verbatim<Matrix<T>>, Verbatim(b): Verbatim<Matrix<T>>, Verbatim(c): Verbatim<Matrix<T>>, factors: [T; 2], tiling: Tiling) {
            if let Some(tile) = Tile::of_block(a, b, c, tiling, $edge) {
                multiply::<T, $edge, { $edge / 8 }, { $edge / 32 }, $sm>(tile, factors);
            }
        }
    )*};
}
kernels! {
    gemm_fma_large: LARGE_TILE, 80, [instances(f32), sm = 80];
    gemm_fma_small: SMALL_TILE, 80, [instances(f32), sm = 80];
    gemm_fma_sm75: SMALL_TILE, 75, [instances(f32, f64)];
}
