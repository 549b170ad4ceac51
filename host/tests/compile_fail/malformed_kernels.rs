use warpweft_kernels::{for_all, raw_kernel};

#[for_all]
fn no_index() {}

#[for_all]
fn no_reduction(_: usize) -> f64 {
    0.0
}

#[for_all]
fn no_instances<T>(_: usize) {}

#[for_all]
unsafe fn not_safe(_: usize) {}

#[raw_kernel]
fn not_unsafe() {}

#[for_all(reduction = Sum)]
fn misspelled(_: usize) {}

fn main() {}
