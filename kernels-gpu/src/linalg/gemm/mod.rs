//! C = α A Bᵀ + β C. A block makes one square tile of C, from one slice of the inner dimension.
//!
//! Strides are run-time values: each kernel reads either order, and any strides, of both operands.

mod fma;
mod tensor;

pub use fma::{fma_shared_bytes, gemm_fma_large, gemm_fma_small, FMA_THREADS};
pub use tensor::{
    gemm_tensor_large, gemm_tensor_sm80, gemm_tensor_small, tensor_shared_bytes, tensor_threads,
};

use super::elementwise::Part;
use super::matrix::{Matrix, Run};
use crate::arch::unrolled::unrolled;
use crate::{math, raw, Real};
use bytemuck::{Pod, Zeroable};

pub const LARGE_TILE: usize = 128;
pub const SMALL_TILE: usize = 64;

/// Blocks that run together cover this many rows of tiles, so that they share operands in L2.
const BAND: u32 = 12;

/// The grid has a block for each tile along x, and for each slice along y.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    /// How many elements apart the slices' own copies of C are.
    pub slice_stride: usize,
    pub tiles: [u32; 2],
    /// Of the inner dimension: a multiple of 16, at most 2³⁰.
    pub slice_depth: u32,
    /// Tiles with nothing of this part are skipped.
    pub part: Part,
}

/// One block's share of the three matrices.
struct Tile<T> {
    a: Matrix<T>,
    b: Matrix<T>,
    c: Matrix<T>,
}

impl<T: Real> Tile<T> {
    #[inline(always)]
    fn of_block(a: Matrix<T>, b: Matrix<T>, c: Matrix<T>, tiling: Tiling, edge: usize) -> Option<Self> {
        let (block, [down, across]) = (raw::block_idx(), tiling.tiles);
        let band = block.x.checked_div(BAND * across)?;
        let (within, height) = (block.x - band * BAND * across, BAND.min(down - band * BAND));
        let column = within.checked_div(height)?;
        let (i, j) = ((band * BAND + within - column * height) as usize * edge, column as usize * edge);
        let (depth, slice) = (tiling.slice_depth as usize, block.y as usize);
        let c = Matrix { first: c.first.wrapping_add(slice * tiling.slice_stride), ..c };
        if !tiling.part.has(i, j) {
            return None;
        }
        Some(Self {
            a: a.clipped([i, slice * depth], [edge, depth]),
            b: b.clipped([j, slice * depth], [edge, depth]),
            c: c.clipped([i, j], [edge, edge]),
        })
    }
}

/// One thread's way through an operand. For each step along the inner dimension it fetches some
/// runs of neighbours, which lie along whichever axis is closer to contiguous.
struct Stream<T> {
    next: *const T,
    /// Where the thread's first run starts in a step's block.
    row: u32,
    depth: u32,
    rows: u32,
    along_depth: bool,
    /// Whether the tile has all its rows, and its runs are aligned and without gaps.
    regular: bool,
    row_stride: isize,
    depth_stride: isize,
}

impl<T: Real> Stream<T> {
    /// The thread starts at `along_depth` or at `along_rows`, as the strides decide.
    #[inline(always)]
    fn new(operand: Matrix<T>, edge: usize, along_depth: [u32; 2], along_rows: [u32; 2]) -> Self {
        let ([row, depth], aligned) = if operand.runs_along_rows() {
            (along_depth, operand.has_aligned_rows())
        } else {
            (along_rows, operand.transposed().has_aligned_rows())
        };
        Self {
            next: operand.at(row as usize, depth as usize),
            row,
            depth,
            rows: operand.rows as u32,
            along_depth: operand.runs_along_rows(),
            regular: aligned & (operand.rows == edge),
            row_stride: operand.row_stride,
            depth_stride: operand.column_stride,
        }
    }

    /// The start of the run that is `down` rows below the first.
    #[inline(always)]
    fn run(&self, down: usize) -> *const T {
        self.next.wrapping_offset((down as isize).wrapping_mul(self.row_stride))
    }

    /// An element of that run, and whether it exists.
    #[inline(always)]
    fn element(&self, down: usize, element: usize, depth_left: i32) -> (*const T, bool) {
        let (stride, lower, deeper) = if self.along_depth {
            (self.depth_stride, 0, element as u32)
        } else {
            (self.row_stride, element as u32, 0)
        };
        let exists =
            (self.row + down as u32 + lower < self.rows) & (((self.depth + deeper) as i32) < depth_left);
        (self.run(down).wrapping_offset((element as isize).wrapping_mul(stride)), exists)
    }

    #[inline(always)]
    fn advance(&mut self, depth: usize) {
        self.next = self.next.wrapping_offset((depth as isize).wrapping_mul(self.depth_stride));
    }
}

/// Where a thread's sums belong in its tile: runs of `N` columns, in groups of `GROUP` rows.
struct Places<const GROUP: usize, const N: usize> {
    first: [u32; 2],
    /// From one group of rows to the next, and from one run to the next.
    steps: [usize; 2],
}

impl<const GROUP: usize, const N: usize> Places<GROUP, N> {
    #[inline(always)]
    fn row(&self, r: usize) -> usize {
        self.first[0] as usize + r / GROUP * self.steps[0] + r % GROUP
    }

    #[inline(always)]
    fn column(&self, run: usize) -> usize {
        self.first[1] as usize + run * self.steps[1]
    }

    /// Writes α `sums` + β C. Loads come in batches before their stores, which they cannot pass.
    #[inline(always)]
    unsafe fn store<T: Real, const ROWS: usize, const RUNS: usize>(
        &self,
        c: Matrix<T>,
        edge: usize,
        sums: &mut [[[T; N]; RUNS]; ROWS],
        [alpha, beta]: [T; 2],
    ) {
        unrolled!(r < ROWS, up to 16 => { scale(&mut sums[r], alpha) });
        if c.has_aligned_rows() & (c.rows == edge) & (c.columns == edge) {
            if beta != T::ZERO {
                unrolled!(r < ROWS, up to 16 => { self.add_whole_row(c.at(self.row(r), 0), &mut sums[r], beta) });
            }
            unrolled!(r < ROWS, up to 16 => {
                unrolled!(run < RUNS, up to 4 => {
                    *c.at(self.row(r), 0).add(self.column(run)).cast() = Run(sums[r][run]);
                });
            });
        } else {
            unrolled!(r < ROWS, up to 16 => {
                if self.row(r) < c.rows {
                    self.store_clipped_row(c, self.row(r), &sums[r], beta);
                }
            });
        }
    }

    #[inline(always)]
    unsafe fn add_whole_row<T: Real, const RUNS: usize>(
        &self,
        row: *const T,
        sums: &mut [[T; N]; RUNS],
        beta: T,
    ) {
        unrolled!(run < RUNS, up to 4 => {
            let old: Run<T, N> = *row.add(self.column(run)).cast();
            unrolled!(e < N, up to 4 => { sums[run][e] = math::mul_add(beta, old.0[e], sums[run][e]) });
        });
    }

    #[inline(always)]
    unsafe fn store_clipped_row<T: Real, const RUNS: usize>(
        &self,
        c: Matrix<T>,
        row: usize,
        sums: &[[T; N]; RUNS],
        beta: T,
    ) {
        let mut old = [[T::ZERO; N]; RUNS];
        unrolled!(x < RUNS * N, up to 8 => {
            let column = self.column(x / N) + x % N;
            if (beta != T::ZERO) & (column < c.columns) {
                old[x / N][x % N] = *c.at(row, column);
            }
        });
        unrolled!(x < RUNS * N, up to 8 => {
            let column = self.column(x / N) + x % N;
            if column < c.columns {
                *c.at(row, column) = math::mul_add(beta, old[x / N][x % N], sums[x / N][x % N]);
            }
        });
    }
}

#[inline(always)]
fn scale<T: Real, const N: usize, const RUNS: usize>(sums: &mut [[T; N]; RUNS], factor: T) {
    unrolled!(x < RUNS * N, up to 8 => { sums[x / N][x % N] *= factor });
}
