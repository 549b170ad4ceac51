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
    let power = fused!(wide_exp(x));
    fused!({
        let k = nearest_whole(x, T::LOG2_E[0]).1;
        let difference = Wide::sum(power.hi, -two_to::<T>(k.min(100).wrapping_neg())).plus_small(power.lo);
        select(abs(x) < T::EPSILON * of(0.5), x, scale_far(difference.rounded(), k, x))
    })
}

/// eˣ / 2ᵏ, where k is the whole number nearest to x log₂ e.
#[inline(always)]
pub fn wide_exp<T: Float>(x: T) -> Wide<T> {
    let whole = nearest_whole(x, T::LOG2_E[0]).0;
    let (r, r_lo) = (mul_add(whole, -T::LN_2[0], x), whole * -T::LN_2[1]);
    let (head, tail) = (Wide::ordered_sum(T::ONE, r), r * r * T::exp_m1_polynomial(r));
    Wide::ordered_sum(head.hi, tail).plus_small(mul_add(r_lo, head.hi + tail, head.lo))
}

#[inline(always)]
fn near_zero<T: Float>(r: T) -> T {
    mul_add(mul_add(T::exp_polynomial(r), r, T::ONE), r, T::ONE)
}

/// `value` 2ᵏ, as the power of `x`. That is a normal number if |x| is below `normal`.
#[inline(always)]
fn scale<T: Float>(value: T, k: i32, x: T, normal: T) -> T {
    if abs(x) < normal {
        return add_to_exponent(value, k);
    }
    rarely();
    scale_far(value, k, x)
}

/// `value` 2ᵏ with one rounding, as a power of `x`, which may be so large that the others are nonsense.
#[inline(always)]
pub fn scale_far<T: Float>(value: T, k: i32, x: T) -> T {
    let scaled = value * two_to(k >> 1) * two_to(k.wrapping_sub(k >> 1));
    select(abs(x) < T::pick(160.0, 1100.0), scaled, select(x < T::ZERO, T::ZERO, x + T::INFINITY))
}
