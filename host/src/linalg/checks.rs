//! What the factorisations ask of their arguments.

use super::block::Block;
use crate::storage::Storage;
use crate::{Dense, Error, Layout, Result};
use warpweft_kernels::Real;

pub(super) fn square<'a, T: Real>(
    operation: &str,
    a: &'a Dense<impl Storage, T, 2, impl Layout>,
) -> Result<Block<'a, T>> {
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
    if a.shape()[0] != b.shape()[0] {
        return Err(Error::shape_mismatch(operation, &a.shape(), &b.shape()));
    }
    Ok(Block::of(b))
}
