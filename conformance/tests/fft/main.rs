//! Fourier transforms against the definition, on every device.

#[macro_use]
extern crate warpweft_conformance;

mod cases;
mod reference;

fn main() {
    warpweft_conformance::run(&[cases::CASES]);
}
