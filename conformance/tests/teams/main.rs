//! Team loops, atomics and the numerics that kernels use, on every device.

#[macro_use]
extern crate warpweft_conformance;

mod atomics;
mod complex;
mod numerics;
mod printing;
mod teams;

fn main() -> warpweft::Result<()> {
    printing::act_as_child_if_asked()?;
    warpweft_conformance::run(&[
        atomics::CASES,
        complex::CASES,
        numerics::CASES,
        printing::CASES,
        teams::CASES,
    ])
}
