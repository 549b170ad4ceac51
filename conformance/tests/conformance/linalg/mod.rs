//! Matrix products and factorisations, on every device.

mod factorisations;
mod failures;
mod products;
mod reference;

pub const MODULES: &[&[warpweft_conformance::Case]] =
    &[factorisations::CASES, failures::CASES, products::CASES];
