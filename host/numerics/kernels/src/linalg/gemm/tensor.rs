//! `f64` on the tensor cores. Each warp makes 32 columns of half the tile's rows.
//!
//! A stage keeps each operand as 4×4 cells of 128 bytes, in the operand's own order within the cell.
//! So the order changes only where a lane starts, and half a warp always reads one whole cell,
//! without bank conflicts.

use super::output::Places;
use super::pipeline::{has_runs, stages, Pipeline, Staging};
use super::{Matrix, Tile, Tiling, LARGE_TILE, SMALL_TILE};
use crate::arch::staging::read_shared_f64;
use warpweft_kernels::raw::mma;
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel};

const DEPTH: u32 = 16;

/// Neighbouring cells start 32 bytes further into the banks along both axes, so that the four which
/// a line of global memory goes to do not conflict.
const CELL_BYTES: u32 = 128 + 32;

const fn cell(edge: usize, row: u32, depth: u32) -> u32 {
    row / 4 * CELL_BYTES + depth / 4 * (edge as u32 / 4 * CELL_BYTES + 32)
}

pub const fn tensor_shared_bytes(edge: usize) -> usize {
    (stages(80) * 2 * cell(edge, 0, DEPTH)) as usize
}

pub const fn tensor_threads(edge: usize) -> u32 {
    2 * edge as u32
}

struct Cells<const EDGE: usize>;

impl<const EDGE: usize> Staging for Cells<EDGE> {
    const EDGE: u32 = EDGE as u32;
    const DEPTH: u32 = DEPTH;
    const BYTES: u32 = cell(EDGE, 0, DEPTH);
    const DEPTH_SKIP: u32 = 2;
    const KEEPS_ORDER: bool = true;

    #[inline(always)]
    fn place(row: u32, depth: u32, along_depth: bool) -> u32 {
        let (slow, fast) = if along_depth { (row, depth) } else { (depth, row) };
        cell(EDGE, row, depth) + slow % 4 * 32 + fast % 4 * 8
    }
}

/// A lane's elements of `N / 4` blocks of 8 rows, from `row` on. `first` is its place in the first cell.
///
/// # Safety
/// They lie in a stage that has arrived.
#[inline(always)]
unsafe fn fragment<const EDGE: usize, const N: usize>(first: u32, row: usize) -> [f64; N] {
    let mut fragment = [0.0; N];
    unrolled!(x < N, up to 8 => {
        fragment[x] = read_shared_f64(first + cell(EDGE, (row + x % (N / 4) * 8) as u32, (x / (N / 4) * 4) as u32));
    });
    fragment
}

/// This thread's first row, its warp's first column, and its lane. They are cheaper to work out twice than to keep.
///
/// # Safety
/// This is a raw kernel.
#[inline(always)]
unsafe fn first_place<const EDGE: usize>() -> [u32; 3] {
    let thread = raw::opaque(raw::thread_idx().x);
    let (warp, lane) = (thread / 32, thread % 32);
    [warp % 2 * (EDGE as u32 / 2) + lane / 4, warp / 2 * 32, lane]
}

/// A thread has sums in `ROWS` = `EDGE / 16` rows.
///
/// # Safety
/// As for [`Pipeline::start`].
#[inline(always)]
unsafe fn sums<const EDGE: usize, const ROWS: usize, const SM: u32, const IN_RUNS: bool>(
    tile: &Tile<f64>,
) -> [[[f64; 2]; 4]; ROWS] {
    let ([row, column, lane], [a, b]) =
        (first_place::<EDGE>(), Pipeline::<f64, Cells<EDGE>, SM, IN_RUNS>::starts());
    let a = a + Cells::<EDGE>::place(row, lane % 4, tile.a.runs_along_rows());
    let b = b + Cells::<EDGE>::place(column + lane / 4, lane % 4, tile.b.runs_along_rows());
    let mut pipeline = Pipeline::<f64, Cells<EDGE>, SM, IN_RUNS>::start(tile);

    let mut sums = [[[0.0; 2]; 4]; ROWS];
    let (mut left, mut right) = (fragment::<EDGE, 8>(a, 0), [[0.0; 4]; 4]);
    unrolled!(run < 4, up to 4 => right[run] = fragment::<EDGE, 4>(b, 8 * run));
    loop {
        // A step multiplies 16 rows, and reads the next step's fragments meanwhile. That puts the
        // barrier before the last step, whose products hide the wait.
        unrolled!(step < ROWS / 2, up to 4 => {
            let next = (step + 1) % (ROWS / 2);
            // The two middle steps start the copies. On an H100, pinning them gains 4% in a large tile's runs and 10% in
            // a small tile, and costs a large tile's single elements 1%.
            if step + 1 == ROWS / 4 || step == ROWS / 4 {
                pipeline.fetch(step + 1 - ROWS / 4, 2, IN_RUNS || EDGE == SMALL_TILE);
            }
            if next == 0 {
                pipeline.advance();
            }
            let next_left = fragment::<EDGE, 8>(a + pipeline.stage, 16 * next);
            unrolled!(run < 4, up to 4 => {
                let [upper, lower] = mma::<SM>(left, right[run], [sums[2 * step][run], sums[2 * step + 1][run]]);
                sums[2 * step][run] = upper;
                sums[2 * step + 1][run] = lower;
                if next == 0 {
                    right[run] = fragment::<EDGE, 4>(b + pipeline.stage, 8 * run);
                }
            });
            left = next_left;
        });
        if pipeline.finish() {
            return sums;
        }
    }
}

/// # Safety
/// The whole block of a product reaches this call, with the threads and shared memory of its kernel.
#[inline(always)]
unsafe fn multiply<const EDGE: usize, const ROWS: usize, const SM: u32>(tile: Tile<f64>, factors: [f64; 2]) {
    let mut sums = match has_runs::<f64, Cells<EDGE>, SM>(&tile) {
        true => sums::<EDGE, ROWS, SM, true>(&tile),
        false => sums::<EDGE, ROWS, SM, false>(&tile),
    };
    let [row, column, lane] = first_place::<EDGE>();
    Places::<1, 2> { first: [row, column + lane % 4 * 2], steps: [8, 8] }
        .store(tile.c, EDGE, &mut sums, factors);
}

macro_rules! kernels {
    ($($name:ident: $edge:ident, $threads:literal, $blocks:literal, $sm:literal;)*) => {$(
        /// # Safety
        /// The grid is the tiling's, with the threads and shared memory of this tile size.
        #[raw_kernel(threads = $threads, min_blocks = $blocks, sm = $sm)]
        pub unsafe fn $name(Verbatim(a): Verbatim<Matrix<f64>>, Verbatim(b): Verbatim<Matrix<f64>>, Verbatim(c): Verbatim<Matrix<f64>>, factors: [f64; 2], tiling: Tiling) {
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
