//! A step of lattice Boltzmann on `n`³ cells.

use super::{compare_builds, random_between};
use crate::bench::data::require_agreement;
use crate::bench::loops::stream_of;
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Fortran;
use warpweft_kernels::Real;
use warpweft_workloads_kernels::applications::lbm::lbm_step;

const OMEGA: f64 = 1.25;

pub fn step<T: Real>(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue, shape) = (bench.device, stream_of(bench.device)?, Fortran([n, n, n, 19]));
    let f = random_between::<T>(device, 19 * n.pow(3), 0.02, 0.08, 1)?.reshape(shape)?;
    compare_builds(
        bench,
        name,
        Work::bytes(2 * size_of::<T>() * f.len()),
        f.len(),
        |out| {
            device.run(lbm_step::<T>, [n; 3], (&mut out.view_mut().reshape(shape)?, &f, T::from_f64(OMEGA)))
        },
        // SAFETY: two arrays of 19 n³ elements of the given size.
        |peer, out| unsafe {
            call!(peer, lbm_step(out => *mut T, f.as_ptr() => *const T, size_of::<T>() as i32 => i32, n as i32 => i32, OMEGA => f64, queue => *mut c_void))
        },
        |ours, theirs| require_agreement(ours, theirs, 20.0 * T::EPSILON.to_f64()),
    )
}
