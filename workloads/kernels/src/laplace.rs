//! Jacobi iteration for Laplace's equation.

use warpweft_kernels::{for_all, math, Max, View};

/// One Jacobi sweep. Returns the largest change.
#[for_all(reduce = Max)]
pub fn sweep([i, j]: [usize; 2], next: &mut f64, prev: View<f64, 2>) -> f64 {
    *next = 0.25 * (prev[[i - 1, j]] + prev[[i + 1, j]] + prev[[i, j - 1]] + prev[[i, j + 1]]);
    math::abs(*next - prev[[i, j]])
}
