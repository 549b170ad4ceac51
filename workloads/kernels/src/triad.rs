//! The STREAM triad.

use warpweft_kernels::{for_all, Sum, View};

/// Sets the inputs to small whole numbers, so that the sum is exact.
#[for_all]
pub fn initialise(i: usize, b: &mut f64, c: &mut f64) {
    *b = (i % 13) as f64;
    *c = (i % 7) as f64;
}

/// a = b + scale · c.
#[for_all]
pub fn triad(i: usize, a: &mut f64, b: View<f64, 1>, c: View<f64, 1>, scale: f64) {
    *a = b[i] + scale * c[i];
}

/// The sum of `x`.
#[for_all(reduce = Sum)]
pub fn sum(i: usize, x: View<f64, 1>) -> f64 {
    x[i]
}
