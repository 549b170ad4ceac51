//! Operations on vectors.

use super::operand::{input, output};
use numerics_kernels::blas::vector::{self as kernels, max_magnitude, sum_magnitudes, sum_squares};
use warpweft_kernels::{Real, math};
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Dense, Error, Layout, Result};

fn require_alike<T: Real>(
    operation: &'static str,
    x: &Dense<impl Storage, T, 1, impl Layout>,
    y: &Dense<impl Storage, T, 1, impl Layout>,
) -> Result<()> {
    x.device().require_same(y.device(), operation)?;
    if x.shape() != y.shape() {
        return Err(Error::shape_mismatch(operation, &x.shape(), &y.shape()));
    }
    Ok(())
}

/// y ← α x + y. If α is 0, `x` is not read.
pub fn axpy<T: Real>(
    alpha: T,
    x: &Dense<impl Storage, T, 1, impl Layout>,
    y: &mut Dense<impl StorageMut, T, 1, impl Layout>,
) -> Result<()> {
    use kernels::axpy;
    require_alike("axpy", x, y)?;
    if alpha == T::ZERO {
        return Ok(());
    }
    x.device().run(axpy::<T>, x.len(), (&mut output(y), alpha, &input(x)))
}

/// Σ xᵢ yᵢ. Waits for the result.
pub fn dot<T: Real>(
    x: &Dense<impl Storage, T, 1, impl Layout>,
    y: &Dense<impl Storage, T, 1, impl Layout>,
) -> Result<T> {
    use kernels::dot;
    require_alike("dot", x, y)?;
    x.device().require_not_recording("dot")?;
    x.device().run(dot::<T>, x.len(), (&input(x), &input(y)))
}

/// Σ |xᵢ|. Waits for the result.
pub fn norm1<T: Real>(x: &Dense<impl Storage, T, 1, impl Layout>) -> Result<T> {
    x.device().require_not_recording("norm1")?;
    x.device().run(sum_magnitudes::<T>, x.len(), (&input(x),))
}

/// √(Σ xᵢ²), in one pass and without overflow or underflow on the way. Waits for the result.
///
/// ```
/// # use warpweft::{Array, Device, blas};
/// let x = Array::from_slice(&Device::cpu(), 2, &[3e200_f64, 4e200])?;
/// assert!((blas::norm2(&x)? / 5e200 - 1.0).abs() < 1e-15);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn norm2<T: Real>(x: &Dense<impl Storage, T, 1, impl Layout>) -> Result<T> {
    x.device().require_not_recording("norm2")?;
    let (small, middling, large) = x.device().run(sum_squares::<T>, x.len(), (&input(x),))?;
    // `hypot` would let an infinity hide it.
    if middling.is_nan() {
        return Ok(middling);
    }
    let (_, scale) = kernels::limit_and_scale::<T>();
    let lesser = math::hypot(math::sqrt(small) / scale, math::sqrt(middling));
    Ok(math::hypot(lesser, math::sqrt(large) * scale))
}

/// The largest |xᵢ|: NaN if there is one, and 0 for an empty vector. Waits for the result.
pub fn norm_max<T: Real>(x: &Dense<impl Storage, T, 1, impl Layout>) -> Result<T> {
    x.device().require_not_recording("norm_max")?;
    let largest = x.device().run(max_magnitude::<T>, x.len(), (&input(x),))?;
    Ok(math::max(T::ZERO, largest))
}
