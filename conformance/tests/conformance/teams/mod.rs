//! Team loops, atomics and the numerics that kernels use, on every device.

mod atomics;
mod complex;
mod numerics;
pub mod printing;
mod teams;

pub const MODULES: &[&[warpweft_conformance::Case]] =
    &[atomics::CASES, complex::CASES, numerics::CASES, printing::CASES, teams::CASES];
