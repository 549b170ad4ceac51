//! What the factorisations ask of their arguments.

use super::block::Block;
use super::scales::sizes;
use numerics_kernels::linalg::Size;
use warpweft_kernels::Real;
use warpweft_runtime::storage::Storage;
use warpweft_runtime::{Dense, Error, Layout, Result};

pub(super) fn square<'a, T: Real>(
    operation: &str,
    a: &'a Dense<impl Storage, T, 2, impl Layout>,
) -> Result<Block<'a, T>> {
    a.device().require_not_recording(operation)?;
    match a.shape() {
        [rows, columns] if rows == columns => Ok(Block::of(a)),
        shape => Err(Error::invalid(operation, format!("a matrix of shape {shape:?} is not square"))),
    }
}

pub(super) fn right_hand_side<'a, T: Real, const R: usize>(
    operation: &'static str,
    a: Block<T>,
    b: &'a Dense<impl Storage, T, R, impl Layout>,
) -> Result<Block<'a, T>> {
    a.device.require_same(b.device(), operation)?;
    a.device.require_not_recording(operation)?;
    if a.shape()[0] != b.shape()[0] {
        return Err(Error::shape_mismatch(operation, &a.shape(), &b.shape()));
    }
    Ok(Block::of(b))
}

/// The size of each column, if all are finite.
pub(super) fn finite_columns<T: Real>(a: Block<T>) -> Result<Vec<Size>> {
    let sizes = sizes(a, None)?.to_vec()?;
    match sizes.iter().position(|size| !size.largest.is_finite()) {
        Some(pivot) => Err(Error::NotFinite { pivot, cause: "the matrix holds a NaN or an infinity" }),
        None => Ok(sizes),
    }
}
