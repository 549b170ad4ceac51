//! The transpose of a matrix, as a copy.

use super::operand::{In, Out, Unbound, native, rows_are_dense};
use crate::backend::{Cpu, Shared};
use crate::launch::real::for_real;
use crate::storage::{Storage, StorageMut};
use crate::{Dense, Error, Grid, Layout, Result};
use warpweft_kernels::__private::blas::transpose::{self as kernels, SHARED_ELEMENTS, THREADS, TILE};
use warpweft_kernels::Real;

/// Below this width most of a tile would be empty, and the cache serves a plain copy as well.
const WORTH_TILING: usize = 8;

/// Copies Aᵀ into `transposed`, in tiles, so that both sides are accessed along their dense axis.
///
/// [`Dense::transposed`] is the same matrix without a copy.
pub fn transpose<T: Real>(
    a: &Dense<impl Storage, T, 2, impl Layout>,
    transposed: &mut Dense<impl StorageMut, T, 2, impl Layout>,
) -> Result<()> {
    a.device().require_same(transposed.device(), "transpose")?;
    if transposed.shape() != [a.shape()[1], a.shape()[0]] {
        return Err(Error::shape_mismatch("transpose", &a.shape(), &transposed.shape()));
    }
    let (from, to) = (Unbound::of(a), Unbound::of(transposed));
    // SAFETY: both are borrowed or kept, and `to` exclusively.
    a.device().routine(
        "transpose",
        &[a.storage.buffer(), transposed.storage.buffer()],
        move |device| unsafe { checked(from.on(device).view(), to.on(device)) },
    )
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
    if let Some(cpu) = native(from.device()) {
        return on_cpu(cpu, from, to);
    }
    let [down, across] = from.shape().map(|extent| extent.div_ceil(TILE));
    let blocks = u32::try_from(down * across).unwrap_or(u32::MAX);
    let grid = Grid::new(blocks, THREADS as u32).shared_bytes(SHARED_ELEMENTS * size_of::<T>());
    // SAFETY: the shapes were checked, and there is a block for each tile.
    unsafe { from.device().launch(for_real!(transpose::<T>), grid, (&mut to, &from, across as u32)) }
}

fn on_cpu<T: Real>(cpu: &Cpu, from: In<T, 2>, to: Out<T, 2>) -> Result<()> {
    const TILE: usize = 32;
    let [rows, columns] = from.shape();
    let (across, target) = (columns.div_ceil(TILE), Shared(to.first));
    let (read, written) = (from.strides(), to.strides());
    cpu.for_each("transpose", rows.div_ceil(TILE) * across, from.len(), &|tile| {
        let (top, left) = (tile / across * TILE, tile % across * TILE);
        for j in left..columns.min(left + TILE) {
            for i in top..rows.min(top + TILE) {
                // SAFETY: both elements are inside their arrays, and tiles are apart.
                unsafe {
                    *target.get().add(j * written[0] + i * written[1]) =
                        *from.as_ptr().add(i * read[0] + j * read[1])
                };
            }
        }
    })
}
