//! Power iteration, with the norm left on the device between the two loops of a step.

use warpweft_kernels::{for_all, math, CsrView, Sum, View};

/// Sets w = A v, and returns its squared norm.
#[for_all(reduce = Sum)]
pub fn multiply(i: usize, w: &mut f64, a: CsrView<f64>, v: View<f64, 1>) -> f64 {
    *w = a.row(i).iter().fold(0.0, |sum, (j, value)| sum + value * v[j]);
    *w * *w
}

/// Sets v to w scaled to unit norm, and returns the L1 change. If w is 0, v is an eigenvector already.
#[for_all(reduce = Sum)]
pub fn normalise(i: usize, v: &mut f64, w: View<f64, 1>, squared_norm: &f64) -> f64 {
    let old = *v;
    if *squared_norm > 0.0 {
        *v = w[i] / math::sqrt(*squared_norm);
    }
    math::abs(*v - old)
}
