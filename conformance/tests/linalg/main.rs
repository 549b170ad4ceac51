//! Matrix products and factorisations, on every device.

#[macro_use]
extern crate warpweft_conformance;

mod factorisations;
mod failures;
mod products;
mod reference;

fn main() {
    warpweft_conformance::run(&[factorisations::CASES, failures::CASES, products::CASES]);
}
