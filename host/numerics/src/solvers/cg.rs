//! Conjugate gradients.

use super::system::System;
use super::{Breakdown, LinearOperator, Solved, Stop};
use crate::blas::operand::{input, output, require_product};
use numerics_kernels::solvers::cg::{cg_advance, cg_scalars, invert};
use warpweft_kernels::Min;
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Array, Dense, Layout, Real, Result};

/// Solves A x = b for a symmetric positive definite A, starting from the given `x`.
///
/// It needs four more vectors. Symmetry is not checked, but a wrong answer is never returned as
/// `Ok`: see [the module](super).
pub fn cg<T: Real>(
    mut a: impl LinearOperator<T>,
    b: &Dense<impl Storage, T, 1, impl Layout>,
    x: &mut Dense<impl StorageMut, T, 1, impl Layout>,
    stop: Stop,
) -> Result<Solved> {
    System::new("cg", &a, input(b), input(x), stop)?.solve(&mut a, &mut output(x), 0, &mut iterate)
}

/// [`cg`], preconditioned with A's `diagonal`, which takes one more vector.
///
/// ```
/// # use warpweft::solvers::{Stop, cg_jacobi};
/// # use warpweft::{Array, Csr, Device};
/// let device = Device::cpu();
/// let a = Csr::from_triplets(&device, [50, 50], (0..50).map(|i| (i, i, 1.0 + i as f64)))?;
/// let (b, mut x) = (Array::filled(&device, 50, 1.0)?, Array::zeros(&device, 50)?);
/// assert_eq!(cg_jacobi(&a, &a.diagonal()?, &b, &mut x, Stop::at(1e-12))?.iterations, 1);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn cg_jacobi<T: Real>(
    mut a: impl LinearOperator<T>,
    diagonal: &Dense<impl Storage, T, 1, impl Layout>,
    b: &Dense<impl Storage, T, 1, impl Layout>,
    x: &mut Dense<impl StorageMut, T, 1, impl Layout>,
    stop: Stop,
) -> Result<Solved> {
    let mut system = System::new("cg_jacobi", &a, input(b), input(x), stop)?;
    let (device, n) = (b.device(), b.len());
    require_product("cg_jacobi", device, a.shape(), diagonal, b)?;
    system.inverse_diagonal = Array::unwritten(device, [n])?;
    let least = device.run(invert::<T>, n, (&mut system.inverse_diagonal, &input(diagonal)))?;
    let least = system.world.reduce(Min, least);
    if least > T::ZERO {
        return system.solve(&mut a, &mut output(x), 0, &mut iterate);
    }
    let cause = if least.is_nan() { Breakdown::NotFinite } else { Breakdown::NotPositiveDefinite };
    let residual = system.residual(&mut a, input(x))?;
    Err(system.breakdown(cause, 0, residual))
}

/// Besides the product, this reads five vectors and writes three.
pub(super) fn iterate<T: Real>(
    system: &mut System<T>,
    a: &mut dyn LinearOperator<T>,
    _: usize,
) -> Result<()> {
    system.descend(a, None)?;
    let System { device, n, inverse_diagonal, r, p, correction, state, one, q_dots, r_dots, .. } = system;
    device.run(cg_scalars::<T>, (), (&mut *state, &*q_dots, &*r_dots))?;
    device.run(cg_advance::<T>, *n, (correction, p, &*r, &*inverse_diagonal, &*state, &*one))
}
