//! Exponentials: eˣ = 2ᵏ eʳ, with |r| ≤ ½ ln 2.

use super::float::{add_to_exponent, fused, nearest_whole, of, select, two_to, Float};
use super::wide::Wide;
use super::{abs, mul_add};
use crate::arch::float::rarely;

#[inline(always)]
pub fn exp<T: Float>(x: T) -> T {
    fused!({
        let (whole, k) = nearest_whole(x, T::LOG2_E[0]);
        let r = mul_add(whole, -T::LN_2[1], mul_add(whole, -T::LN_2[0], x));
        scale(near_zero(r), k, x, T::pick(86.0, 707.0))
    })
}

/// A low part that is not finite is ignored if the result is 0 or ∞.
#[inline(always)]
pub fn exp_of_wide<T: Float>(x: Wide<T>) -> T {
    fused!({
        let (whole, k) = nearest_whole(x.hi, T::LOG2_E[0]);
        let r = mul_add(whole, -T::LN_2[0], x.hi) + mul_add(whole, -T::LN_2[1], x.lo);
        scale(near_zero(r), k, x.hi, T::pick(86.0, 707.0))
    })
}

#[inline(always)]
pub fn exp2<T: Float>(x: T) -> T {
    fused!({
        let (whole, k) = nearest_whole(x, T::ONE);
        let r = x - whole;
        scale(mul_add(r, T::exp2_polynomial(r), T::ONE), k, x, T::pick(125.0, 1021.0))
    })
}

#[inline(always)]
pub fn exp_m1<T: Float>(x: T) -> T {
    // Below this the result is −1.
    let x = select(x < of(-40.0), of(-40.0), x);
    let (difference, k) = fused!({
        let (power, k) = wide_exp(x);
        (Wide::sum(power.hi, -two_to::<T>(k.min(100).wrapping_neg())).plus_small(power.lo).rounded(), k)
    });
    select(abs(x) < T::EPSILON * of(0.5), x, scale(difference, k, x, of(80.0)))
}

/// eˣ / 2ᵏ, and k.
#[inline(always)]
pub fn wide_exp<T: Float>(x: T) -> (Wide<T>, i32) {
    let (whole, k) = nearest_whole(x, T::LOG2_E[0]);
    let (r, r_lo) = (mul_add(whole, -T::LN_2[0], x), whole * -T::LN_2[1]);
    let (head, tail) = (Wide::ordered_sum(T::ONE, r), r * r * T::exp_m1_polynomial(r));
    (Wide::ordered_sum(head.hi, tail).plus_small(mul_add(r_lo, head.hi + tail, head.lo)), k)
}

/// eʳ.
#[inline(always)]
pub fn near_zero<T: Float>(r: T) -> T {
    mul_add(mul_add(T::exp_polynomial(r), r, T::ONE), r, T::ONE)
}

/// `value` 2ᵏ, as the power of `x`. That is a normal number if |x| is below `normal`.
#[inline(always)]
pub fn scale<T: Float>(value: T, k: i32, x: T, normal: T) -> T {
    // The high words decide, and as `f32` they spare a GPU's scarce `f64` units.
    if abs(f32::from_bits(x.high() as u32)) < f32::from_bits(normal.high() as u32) {
        return add_to_exponent(value, k);
    }
    rarely();
    // Only the second product rounds. Further out still, `value` and `k` are nonsense.
    let scaled = value * two_to(k >> 1) * two_to(k.wrapping_sub(k >> 1));
    select(abs(x) < T::pick(160.0, 1100.0), scaled, select(x < T::ZERO, T::ZERO, x + T::INFINITY))
}
