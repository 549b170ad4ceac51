//! Sparse products and the Krylov solvers, on every device.

#[macro_use]
extern crate warpweft_conformance;

mod failures;
mod problem;
mod solutions;
mod spmv;

fn main() {
    warpweft_conformance::run(&[failures::CASES, solutions::CASES, spmv::CASES]);
}
