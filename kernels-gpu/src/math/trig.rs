//! Sines, cosines and tangents.

use super::float::{flip_sign, fused, of, select, Float};
use super::mul_add;
use super::quadrant::reduce;
use super::wide::Wide;

#[inline(always)]
pub fn sin<T: Float>(x: T) -> T {
    let (Wide { hi: r, .. }, quarters) = reduce(x);
    fused!(turned(near_zero(r), quarters))
}

#[inline(always)]
pub fn cos<T: Float>(x: T) -> T {
    let (Wide { hi: r, .. }, quarters) = reduce(x);
    fused!(turned(near_zero(r), quarters.wrapping_add(1)))
}

#[inline(always)]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    let (Wide { hi: r, .. }, quarters) = reduce(x);
    fused!({
        let both = near_zero(r);
        (turned(both, quarters), turned(both, quarters.wrapping_add(1)))
    })
}

#[inline(always)]
pub fn tan<T: Float>(x: T) -> T {
    let (Wide { hi: r, lo }, quarters) = reduce(x);
    let tangent = fused!({
        let square = r * r;
        let sine = Wide::ordered_sum(r, mul_add(r * square, T::sin_polynomial(square), lo));
        let cosine_slope = mul_add(T::cos_polynomial(square), square, of(-0.5));
        let cosine = Wide::ordered_sum(T::ONE, mul_add(cosine_slope, square, -(lo * r)));
        let odd = quarters & 1 == 1;
        select(odd, -cosine, sine).over(select(odd, sine, cosine))
    });
    select(x == T::ZERO, x, tangent)
}

/// The sine and cosine.
#[inline(always)]
fn near_zero<T: Float>(r: T) -> (T, T) {
    let square = r * r;
    // Adding 0 makes a zero cube positive, so that the sine of −0 is −0.
    let sine = mul_add(mul_add(r, square, T::ZERO), T::sin_polynomial(square), r);
    (sine, mul_add(mul_add(T::cos_polynomial(square), square, of(-0.5)), square, T::ONE))
}

/// The sine of an angle that is some quarter turns further on.
#[inline(always)]
fn turned<T: Float>((sine, cosine): (T, T), quarters: i32) -> T {
    flip_sign(select(quarters & 1 == 0, sine, cosine), quarters << 30)
}
