//! Angles from sines, cosines and tangents.

use super::float::{flip_sign, fused, of, select, Float};
use super::wide::Wide;
use super::{abs, copysign, mul_add, sqrt};
use crate::arch::float::rarely;

#[inline(always)]
pub fn asin<T: Float>(x: T) -> T {
    fused!({
        let (steep, head, tail) = small_asin(abs(x));
        copysign(select(steep, past_quarters(T::ONE, head * of(-2.0), tail * of(-2.0)), head + tail), x)
    })
}

#[inline(always)]
pub fn acos<T: Float>(x: T) -> T {
    fused!({
        let (steep, head, tail) = small_asin(abs(x));
        let factor = flip_sign(select(steep, of(2.0), -T::ONE), x.high());
        let quarters = select(steep, select(x < T::ZERO, of(2.0), T::ZERO), T::ONE);
        past_quarters(quarters, head * factor, tail * factor)
    })
}

/// Whether `a` is above ½, and two parts of its inverse sine if not, or of half its inverse cosine if so.
#[inline(always)]
fn small_asin<T: Float>(a: T) -> (bool, T, T) {
    let steep = a > of(0.5);
    let square = select(steep, mul_add(a, of(-0.5), of(0.5)), a * a);
    let sine = select(steep, sqrt(square), a);
    (steep, sine, sine * square * T::asin_polynomial(square))
}

#[inline(always)]
fn past_quarters<T: Float>(quarters: T, head: T, tail: T) -> T {
    Wide::ordered_sum(quarters * T::HALF_PI[0], head)
        .plus_small(mul_add(quarters, T::HALF_PI[1], tail))
        .rounded()
}

#[inline(always)]
pub fn atan<T: Float>(x: T) -> T {
    fused!({
        let steep = abs(x) > T::ONE;
        let slope = if steep { -(T::ONE / abs(x)) } else { abs(x) };
        copysign(angle(select(steep, T::ONE, T::ZERO), slope), x)
    })
}

#[inline(always)]
pub fn atan2<T: Float>(y: T, x: T) -> T {
    let (quarters, slope) = fused!({
        let (steep, leftwards) = (abs(y) > abs(x), x.high() < 0);
        let mut slope = abs(select(steep, x, y)) / abs(select(steep, y, x));
        if slope.is_nan() {
            rarely();
            slope = select(abs(x) == abs(y), select(x == T::ZERO, T::ZERO, T::ONE), slope);
        }
        let quarters = select(steep, T::ONE.high(), select(leftwards, of::<T>(2.0).high(), 0));
        (T::from_high(quarters), flip_sign(slope, select(steep, !x.high(), x.high())))
    });
    fused!(copysign(angle(quarters, slope), y))
}

/// Some quarter turns, plus the inverse tangent of a slope from −1 to 1.
#[inline(always)]
fn angle<T: Float>(quarters: T, slope: T) -> T {
    let square = slope * slope;
    let tail = mul_add(slope * square, T::atan_polynomial(square), quarters * T::HALF_PI[1]);
    mul_add(quarters, T::HALF_PI[0], slope + tail)
}
