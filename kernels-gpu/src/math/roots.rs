//! Roots. A float's bits are nearly its logarithm, so dividing them gives a guess within 3.5%. A
//! polynomial in the guess's residual gives over half the digits, and a step of Newton's the rest.

use super::float::{fused, is_finite_from, of, select, two_to, Float};
use super::wide::Wide;
use super::{abs, copysign, mul_add, sqrt};
use crate::arch::float::rarely;

#[inline(always)]
pub fn rsqrt<T: Float>(x: T) -> T {
    fused!({
        let (mut scaled, mut unscale) = (x, T::ONE);
        if !is_finite_from(T::MIN_POSITIVE, x) {
            rarely();
            let subnormal = (x > T::ZERO) & (x < T::ONE);
            let edge = select(x == T::ZERO, copysign(T::INFINITY, x), select(x > T::ZERO, T::ZERO, T::NAN));
            scaled = select(subnormal, x * two_to(60), T::ONE);
            unscale = select(subnormal, two_to(30), edge);
        }
        let guess = inverse_root_guess(scaled, 2, 0.0676);
        let residual = mul_add(-(scaled * guess), guess, T::ONE);
        let root = mul_add(guess * residual, T::rsqrt_polynomial(residual), guess);
        let product = Wide::product(-scaled, root);
        let residual = mul_add(product.lo, root, mul_add(product.hi, root, T::ONE));
        mul_add(root * of(0.5), residual, root) * unscale
    })
}

#[inline(always)]
pub fn cbrt<T: Float>(x: T) -> T {
    fused!({
        let (mut scaled, mut unscale) = (abs(x), copysign(T::ONE, x));
        // The last residual must not underflow.
        if !is_finite_from(two_to(T::PRECISION - T::BIAS), scaled) {
            rarely();
            let tiny = (scaled > T::ZERO) & (scaled < T::ONE);
            scaled = select(tiny, scaled * two_to(120), T::ONE);
            unscale = select(tiny, unscale * two_to(-40), x);
        }
        let guess = inverse_root_guess(scaled, 3, 0.068);
        let residual = mul_add(-(scaled * guess), guess * guess, T::ONE);
        let inverse = mul_add(guess * residual, T::rcbrt_polynomial(residual), guess);
        let inverse_square = inverse * inverse;
        let root = scaled * inverse_square;
        let residual = mul_add(-(root * root), root, scaled);
        mul_add(inverse_square * of(1.0 / 3.0), residual, root) * unscale
    })
}

/// About 1 / ⁿ√x. Lowering its exponent by `centring` makes the errors on both sides equal.
#[inline(always)]
fn inverse_root_guess<T: Float>(x: T, n: u32, centring: f64) -> T {
    let one = T::ONE.high() as u32;
    let start = one + one / n - (centring * f64::from(1 << T::SHIFT)) as u32;
    T::ZERO.with_high(start.wrapping_sub(x.high() as u32 / n) as i32)
}

#[inline(always)]
pub fn hypot<T: Float>(x: T, y: T) -> T {
    fused!({
        let (x, y) = (abs(x), abs(y));
        let (large, small) = (select(x > y, x, y), select(x > y, y, x));
        // Scaling keeps the larger square far from both ends of the range.
        let (edge, shift) = (T::BIAS / 3, T::BIAS * 3 / 4);
        let shift = select(large > two_to(edge), -shift, select(large < two_to(-edge), shift, 0));
        let (large, small) = (large * two_to(shift), small * two_to(shift));
        let length = sqrt(mul_add(large, large, small * small)) * two_to(-shift);
        select((x == T::INFINITY) | (y == T::INFINITY), T::INFINITY, length)
    })
}
