//! The stabilised biconjugate gradient method.

use super::system::{System, total};
use super::{LinearOperator, Solved, Stop};
use crate::blas::operand::{input, output};
use numerics_kernels::solvers::bicgstab::{
    bicgstab_advance, bicgstab_direction, bicgstab_scalars, bicgstab_steps,
};
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Array, Dense, Layout, Real, Result, Scalar};

/// Solves A x = b for any square A, starting from the given `x`.
///
/// An iteration takes two products, and it needs six more vectors. Where the recurrence would
/// divide by zero it restarts, and reports a breakdown only if that does not help.
pub fn bicgstab<T: Real>(
    mut a: impl LinearOperator<T>,
    b: &Dense<impl Storage, T, 1, impl Layout>,
    x: &mut Dense<impl StorageMut, T, 1, impl Layout>,
    stop: Stop,
) -> Result<Solved> {
    let mut system = System::new("bicgstab", &a, input(b), input(x), stop)?;
    let (device, n) = (b.device(), b.len());
    let (mut shadow, mut t) =
        (Array::<T, 1>::unwritten(device, [n])?, Array::<T, 1>::unwritten(device, [n])?);
    let mut t_dots = Scalar::new(device, [T::ZERO; 2])?;
    system.solve(&mut a, &mut output(x), 0, &mut |system, a, number| {
        if number == 0 {
            shadow.copy_from(&system.r)?;
        }
        system.descend(a, Some(&shadow))?;
        let System { world, r, p, q: v, correction, state, one, q_dots: v_dots, r_dots, .. } = system;
        a.apply_with_dots(r.view(), t.view_mut(), r.view(), &mut t_dots)?;
        total(world, &mut t_dots)?;
        device.run(bicgstab_steps::<T>, (), (&mut *state, &*v_dots, &*r_dots, &t_dots))?;
        device.run_into(
            bicgstab_advance::<T>,
            n,
            (correction, &mut *r, &*p, &t, &shadow, &*state, &*one),
            &mut *r_dots,
        )?;
        total(world, r_dots)?;
        device.run(bicgstab_scalars::<T>, (), (&mut *state, &*r_dots))?;
        device.run(bicgstab_direction::<T>, n, (p, &*r, &*v, &*state))
    })
}
