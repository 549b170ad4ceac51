//! Dense factorisations in `f32` and `f64`, and what they solve.
//!
//! Every function takes arrays or views of any layout and strides, leaves them unchanged, and
//! returns new arrays in C order. Rows, columns and pivots count from 0, whatever the lower bounds.
//! Results repeat exactly on one model of GPU, or one CPU with one number of threads.
//!
//! ```
//! use warpweft::{Array, Device, linalg};
//!
//! let device = Device::cpu();
//! let a = Array::from_slice(&device, [2, 2], &[0.0, 2.0, 4.0, 0.0])?;
//! let b = Array::from_slice(&device, 2, &[6.0, 4.0])?;
//! assert_eq!(linalg::solve(&a, &b)?.to_vec()?, [1.0, 3.0]);
//! assert_eq!(linalg::determinant(&a)?, -8.0);
//! # Ok::<(), warpweft::Error>(())
//! ```

pub(crate) mod block;
mod checks;
mod cholesky;
mod condition;
mod determinant;
mod householder;
mod lu;
mod native;
mod panel;
pub(crate) mod product;
mod qr;
mod scales;
mod solution;
mod triangular;
mod weighted;

pub use cholesky::Cholesky;
pub use lu::Lu;
pub use qr::Qr;

use block::Block;
use warpweft_kernels::Real;
use warpweft_runtime::storage::Storage;
use warpweft_runtime::{Array, Dense, Error, Layout, Result};

/// The x with A x = b, by [`Lu`]. `b` is a vector, or has a column for each right-hand side.
///
/// # Errors
/// [`Error::Singular`] if A is singular to working precision, and [`Error::NotFinite`] if A, b or x is not.
pub fn solve<T: Real, const R: usize>(
    a: &Dense<impl Storage, T, 2, impl Layout>,
    b: &Dense<impl Storage, T, R, impl Layout>,
) -> Result<Array<T, R>> {
    checks::right_hand_side("solve", Block::of(a), b)?;
    Lu::new(a)?.solve(b)
}

/// The x that makes ‖A x − b‖ least, by [`Qr`]; the shortest one, if A has more columns than rows.
/// Rows may carry weights of any size.
///
/// # Errors
/// [`Error::Singular`] if A does not have full rank. The pivot is a column, or for a wide A a row.
pub fn least_squares<T: Real, const R: usize>(
    a: &Dense<impl Storage, T, 2, impl Layout>,
    b: &Dense<impl Storage, T, R, impl Layout>,
) -> Result<Array<T, R>> {
    checks::right_hand_side("least_squares", Block::of(a), b)?;
    match a.shape() {
        [m, n] if m >= n => Qr::new(a)?.solve(b),
        _ => Qr::new(&a.view().transposed())?.solve_transposed(b),
    }
}

/// A⁻¹, by [`Lu`].
pub fn inverse<T: Real>(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<Array<T, 2>> {
    Lu::of(checks::square("inverse", a)?)?.inverse()
}

/// det A, by [`Lu`]. It is 0 where that meets a pivot of 0.
pub fn determinant<T: Real>(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<T> {
    match Lu::of(checks::square("determinant", a)?) {
        Err(Error::Singular { .. }) => Ok(T::ZERO),
        other => other.map(|lu| lu.determinant()),
    }
}
