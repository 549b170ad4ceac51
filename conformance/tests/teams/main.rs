//! Team loops, atomics and the numerics that kernels use, on every device.

#[macro_use]
extern crate warpweft_conformance;

mod atomics;
mod complex;

fn main() {
    warpweft_conformance::run(&[atomics::CASES, complex::CASES]);
}
