//! The hyperbolic functions and their inverses.

use super::exp::{scale_far, wide_exp};
use super::float::{at_most, fused, nearest_whole, of, select, two_to, Float};
use super::ln::ln_1p_doubled;
use super::wide::Wide;
use super::{abs, copysign, mul_add, sqrt};

#[inline(always)]
pub fn sinh<T: Float>(x: T) -> T {
    select(abs(x) < T::EPSILON, x, copysign(mean_of_powers(abs(x), -T::ONE), x))
}

#[inline(always)]
pub fn cosh<T: Float>(x: T) -> T {
    mean_of_powers(abs(x), T::ONE)
}

/// (eᵃ + `sign` e⁻ᵃ) / 2.
#[inline(always)]
fn mean_of_powers<T: Float>(a: T, sign: T) -> T {
    let (rising, falling) = (fused!(wide_exp(a)), fused!(wide_exp(-a)));
    fused!({
        let k = nearest_whole(a, T::LOG2_E[0]).1;
        let weight = sign * two_to(k.min(40).wrapping_mul(-2));
        let sum = Wide::ordered_sum(rising.hi, falling.hi * weight);
        scale_far(sum.plus_small(mul_add(falling.lo, weight, rising.lo)).rounded(), k.wrapping_sub(1), a)
    })
}

#[inline(always)]
pub fn tanh<T: Float>(x: T) -> T {
    let a = abs(x);
    let magnitude = if a < of(0.75) {
        fused!(mul_add(a * (a * a), T::tanh_polynomial(a * a), a))
    } else {
        // 1 − 2 / (e²ᵃ + 1), which is 1 beyond 20.
        fused!({
            let twice = at_most(of(40.0), a + a);
            let (whole, k) = nearest_whole(twice, T::LOG2_E[0]);
            let r = mul_add(whole, -T::LN_2[1], mul_add(whole, -T::LN_2[0], twice));
            let (excess, power) = (mul_add(r * r, T::exp_polynomial(r), r), two_to::<T>(k));
            mul_add(T::ONE / mul_add(excess, power, power + T::ONE), of(-2.0), T::ONE)
        })
    };
    copysign(magnitude, x)
}

#[inline(always)]
pub fn asinh<T: Float>(x: T) -> T {
    let a = abs(x);
    copysign(ln_1p_or_twice(fused!(mul_add(a, a / (T::ONE + sqrt(mul_add(a, a, T::ONE))), a)), a), x)
}

#[inline(always)]
pub fn acosh<T: Float>(x: T) -> T {
    let above = select(x < T::ONE, T::NAN, x - T::ONE);
    ln_1p_or_twice(fused!(above + sqrt(mul_add(above, above, above + above))), x)
}

/// ln(1 + `excess`), or ln 2a where that is the same and `excess` may have overflowed.
#[inline(always)]
fn ln_1p_or_twice<T: Float>(excess: T, a: T) -> T {
    let huge = a > two_to(T::PRECISION);
    ln_1p_doubled(select(huge, a, excess), select(huge, T::ONE, T::ZERO))
}

#[inline(always)]
pub fn atanh<T: Float>(x: T) -> T {
    let a = abs(x);
    let excess = fused!(mul_add(a + a, a / (T::ONE - a), a + a));
    copysign(ln_1p_doubled(select(a > T::ONE, T::NAN, excess), T::ZERO) * of(0.5), x)
}
