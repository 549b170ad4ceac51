//! The Wilson operator on `n`⁴ sites.

use super::{compare_builds, require_parts_agree};
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::{Array, Fortran};
use warpweft_kernels::Complex;
use warpweft_workloads_kernels::applications::dirac;
use warpweft_workloads_kernels::bench::random_fraction;

type C = Complex<f64>;

const KAPPA: f64 = 0.12;

/// The links are random and not unitary, which makes no difference to the work.
pub fn wilson(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue, sites) = (bench.device, bench.device.cuda_stream()?, n.pow(4));
    let random = |len: usize, seed| {
        Array::from_fn(device, len, |i| {
            C::new(random_fraction(i, seed) - 0.5, random_fraction(i, seed + 1) - 0.5)
        })
    };
    let shape = Fortran([n, n, n, n, 3, 4]);
    let psi = random(12 * sites, 1)?.reshape(shape)?;
    let links = random(36 * sites, 3)?.reshape(Fortran([n, n, n, n, 3, 3, 4]))?;
    compare_builds(
        bench,
        name,
        Work::bytes(size_of::<C>() * (2 * psi.len() + links.len())),
        psi.len(),
        |out| device.run(dirac::wilson, [n; 4], (&mut out.view_mut().reshape(shape)?, &psi, &links, KAPPA)),
        // SAFETY: two spinors and the links of n⁴ sites. Whole arrays on a GPU are aligned to 16 bytes.
        |peer, out| unsafe {
            call!(peer, wilson(out => *mut C, psi.as_ptr() => *const C, links.as_ptr() => *const C, n as i32 => i32, KAPPA => f64, queue => *mut c_void))
        },
        |ours, theirs| require_parts_agree::<f64, _>(ours, theirs, 1e-14),
    )
}
