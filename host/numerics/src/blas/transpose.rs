//! The transpose of a matrix, as a copy.

use super::operand::{In, Out, rows_are_dense};
use numerics_kernels::blas::transpose::{self as kernels, SHARED_ELEMENTS, THREADS, TILE};
use warpweft_kernels::Real;
use warpweft_runtime::library::{Engine, Native};
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Dense, Error, Grid, Layout, Result};

/// Below this width most of a tile would be empty, and the cache serves a plain copy as well.
const WORTH_TILING: usize = 8;

/// Copies Aᵀ into `transposed`, in tiles, so that both sides are accessed along their dense axis.
///
/// [`Dense::transposed`] is the same matrix without a copy.
pub fn transpose<T: Real>(
    a: &Dense<impl Storage, T, 2, impl Layout>,
    transposed: &mut Dense<impl StorageMut, T, 2, impl Layout>,
) -> Result<()> {
    if transposed.shape() != [a.shape()[1], a.shape()[0]] {
        return Err(Error::shape_mismatch("transpose", &a.shape(), &transposed.shape()));
    }
    a.device().routine("transpose", (a, transposed), |(from, to)| checked(from, to))
}

fn checked<T: Real>(from: In<T, 2>, mut to: Out<T, 2>) -> Result<()> {
    let [rows, columns] = from.shape();
    match (rows_are_dense(&from), rows_are_dense(&to)) {
        (true, true) if rows.min(columns) >= WORTH_TILING => in_tiles(from, to),
        (false, false) if rows.min(columns) >= WORTH_TILING => in_tiles(from.transposed(), to.transposed()),
        _ => to.copy_from(&from.transposed()),
    }
}

fn in_tiles<T: Real>(from: In<T, 2>, mut to: Out<T, 2>) -> Result<()> {
    use kernels::transpose;
    if let Engine::Native(cpu) = from.device().engine() {
        return on_cpu(cpu, from, to);
    }
    let [down, across] = from.shape().map(|extent| extent.div_ceil(TILE));
    let blocks = u32::try_from(down * across).unwrap_or(u32::MAX);
    let grid = Grid::new(blocks, THREADS as u32).shared_bytes(SHARED_ELEMENTS * size_of::<T>());
    // SAFETY: the shapes were checked, and there is a block for each tile.
    unsafe { from.device().launch(transpose::<T>, grid, (&mut to, &from, across as u32)) }
}

fn on_cpu<T: Real>(cpu: Native, from: In<T, 2>, to: Out<T, 2>) -> Result<()> {
    const TILE: usize = 32;
    let [rows, columns] = from.shape();
    let across = columns.div_ceil(TILE);
    let (read, written) = (from.strides(), to.strides());
    cpu.for_each("transpose", rows.div_ceil(TILE) * across, from.len(), &|tile| {
        let (top, left) = (tile / across * TILE, tile % across * TILE);
        for j in left..columns.min(left + TILE) {
            for i in top..rows.min(top + TILE) {
                // SAFETY: both elements are inside their arrays, and tiles are apart.
                unsafe {
                    *to.as_ptr().cast_mut().add(j * written[0] + i * written[1]) =
                        *from.as_ptr().add(i * read[0] + j * read[1])
                };
            }
        }
    })
}
