//! Fourier transforms against the definition, on every device.

mod cases;
mod reference;

pub const MODULES: &[&[warpweft_conformance::Case]] = &[cases::CASES];
