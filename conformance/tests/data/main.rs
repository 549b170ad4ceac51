//! Sparse, ragged and dual arrays, files, transfers and other crates' arrays, on every device.

#[macro_use]
extern crate warpweft_conformance;

mod npy;
mod sparse;

fn main() {
    warpweft_conformance::run(&[npy::CASES, sparse::CASES]);
}
