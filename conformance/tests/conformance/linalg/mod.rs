//! Matrix products and factorisations, on every device.

mod conditioning;
mod factorisations;
mod failures;
mod products;
mod reference;

pub const MODULES: &[&[warpweft_conformance::Case]] =
    &[conditioning::CASES, factorisations::CASES, failures::CASES, products::CASES];
