//! How near a factored matrix is to a singular one, in O(n²).

use super::block::Block;
use std::sync::OnceLock;
use warpweft_kernels::{Philox, Real, math};
use warpweft_runtime::{Array, Device, Error, Result};

/// A reciprocal condition number, which is estimated when it is first wanted.
#[derive(Debug, Default)]
pub(super) struct Condition(OnceLock<f64>);

impl Condition {
    /// `estimate` gives the condition number itself, which may overflow.
    pub fn get(&self, estimate: impl FnOnce() -> Result<f64>) -> Result<f64> {
        if let Some(&known) = self.0.get() {
            return Ok(known);
        }
        let condition = estimate()?;
        Ok(*self.0.get_or_init(|| if condition.is_nan() { 0.0 } else { condition.max(1.0).recip() }))
    }
}

/// Fails if `reciprocal_condition` is below so many `roundings`, and blames the first of the least `pivots`.
pub(super) fn require_regular<T: Real>(
    reciprocal_condition: f64,
    roundings: f64,
    pivots: impl Iterator<Item = f64> + Clone,
) -> Result<()> {
    let epsilon = T::EPSILON.to_f64();
    if reciprocal_condition >= roundings * epsilon {
        return Ok(());
    }
    let mut sizes = pivots.map(f64::abs);
    let (least, most) =
        sizes.clone().fold((f64::INFINITY, 0.0), |(least, most), size| (size.min(least), size.max(most)));
    let pivot = sizes.position(|size| size <= least.max(16.0 * epsilon * most)).unwrap_or(0);
    Err(Error::Singular { pivot, reciprocal_condition })
}

/// A lower bound on the maximum norm of a matrix B of order `n`, seldom far below it: one round of Hager's
/// method, from two vectors at once. `apply(x, transposed)` replaces the columns of `x` by B x or Bᵀ x.
///
/// The second vector is random, so no null vector is at right angles to it, and a singular matrix shows.
pub(super) fn norm_of<T: Real>(
    device: &Device,
    n: usize,
    apply: impl Fn(Block<T>, bool) -> Result<()>,
) -> Result<f64> {
    let product = |x: &[[f64; 2]], transposed| -> Result<Vec<[f64; 2]>> {
        let vectors = Array::from_fn(device, [n, 2], |[i, k]| T::from_f64(x[i][k]))?;
        apply(Block::of(&vectors), transposed)?;
        Ok(vectors.to_vec()?.chunks(2).map(|pair| [pair[0].to_f64(), pair[1].to_f64()]).collect())
    };
    let sums = |x: &[[f64; 2]]| [0, 1].map(|k| x.iter().map(|pair| pair[k].abs()).sum::<f64>());
    if n == 0 {
        return Ok(0.0);
    }
    let mut random = Philox::new(0, 0);
    let start: Vec<_> = (0..n).map(|_| [1.0, random.uniform::<f64>() - 0.5]).collect();
    let first = product(&start, true)?;
    let slopes = product(&first.iter().map(|pair| pair.map(f64::signum)).collect::<Vec<_>>(), false)?;
    let steepest = [0, 1].map(|k| (0..n).max_by(|&a, &b| slopes[a][k].abs().total_cmp(&slopes[b][k].abs())));
    let rows =
        product(&(0..n).map(|i| steepest.map(|at| f64::from(at == Some(i)))).collect::<Vec<_>>(), true)?;
    let bounds = [0, 1].map(|k| math::max(sums(&first)[k] / sums(&start)[k], sums(&rows)[k]));
    Ok(slopes.as_flattened().iter().map(|slope| slope.abs()).chain(bounds).fold(0.0, math::max))
}
