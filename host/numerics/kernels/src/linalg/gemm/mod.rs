//! C = α A Bᵀ + β C. A block makes one square tile of C, from one slice of the inner dimension.
//!
//! Strides are run-time values: each kernel reads either order, and any strides, of both operands.

mod fma;
mod output;
mod pipeline;
mod tensor;

pub use fma::{fma_shared_bytes, gemm_fma_large, gemm_fma_sm75, gemm_fma_small, FMA_THREADS};
pub use tensor::{
    gemm_tensor_large, gemm_tensor_sm80, gemm_tensor_small, tensor_shared_bytes, tensor_threads,
};

use super::elementwise::Part;
use super::matrix::Matrix;
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{raw, Real};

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
