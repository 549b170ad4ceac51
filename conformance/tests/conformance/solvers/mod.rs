//! Sparse products and the Krylov solvers, on every device.

mod failures;
mod problem;
mod solutions;
mod spmv;

pub const MODULES: &[&[warpweft_conformance::Case]] = &[failures::CASES, solutions::CASES, spmv::CASES];
