//! Products of pivots, in `f64`.

use warpweft_kernels::{Real, math};

/// Takes a small factor whenever the product is large and a large one whenever it is small, so that
/// it leaves the range only if the result does.
pub(super) fn product<T: Real>(factors: impl Iterator<Item = f64>) -> T {
    let (mut small, mut large): (Vec<f64>, _) = factors.partition(|factor| factor.abs() < 1.0);
    let mut product = 1.0_f64;
    loop {
        let (wanted, other) =
            if product.abs() < 1.0 { (&mut large, &mut small) } else { (&mut small, &mut large) };
        match wanted.pop().or_else(|| other.pop()) {
            Some(factor) => product *= factor,
            None => return T::from_f64(product),
        }
    }
}

pub(super) fn ln_abs_product<T: Real>(factors: impl Iterator<Item = f64>) -> T {
    T::from_f64(factors.fold(0.0, |sum, factor| sum + math::ln(factor.abs())))
}
