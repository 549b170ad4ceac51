//! Searches for what makes a matrix unfit. Each returns the first such entry as `row << 32 | column`.

use warpweft_kernels::{for_all, math, CsrView, Min};

/// No entry is at fault.
pub const NONE: u64 = u64::MAX;

#[inline(always)]
fn first_in_row(a: CsrView<f64>, i: usize, unfit: impl Fn(usize, f64) -> bool) -> u64 {
    let found = a.row(i).iter().find(|&(j, value)| unfit(j, value));
    found.map_or(NONE, |(j, _)| (i as u64) << 32 | j as u64)
}

/// A NaN or an infinity.
#[for_all(reduce = Min)]
pub fn not_finite(i: usize, a: CsrView<f64>) -> u64 {
    first_in_row(a, i, |_, value| !value.is_finite())
}

/// An entry of a square matrix that differs from its mirror image by more than rounding explains.
#[for_all(reduce = Min)]
pub fn not_symmetric(i: usize, a: CsrView<f64>) -> u64 {
    let diagonal = math::abs(a.get([i, i]).unwrap_or(0.0));
    first_in_row(a, i, |j, value| {
        math::abs(value - a.get([j, i]).unwrap_or(0.0)) > 1e-12 * (math::abs(value) + diagonal)
    })
}
