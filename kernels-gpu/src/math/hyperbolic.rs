//! The hyperbolic functions and their inverses.

use super::coefficients::{tanh_tail_polynomial, Coefficients};
use super::exp::{near_zero, scale, wide_exp};
use super::float::{add_to_exponent, at_most, fused, nearest_whole, of, select, two_to, Float};
use super::ln::ln_1p_doubled;
use super::wide::Wide;
use super::{abs, copysign, mul_add, sqrt};

#[inline(always)]
pub fn sinh<T: Float>(x: T) -> T {
    select(x * x < T::EPSILON, x, copysign(mean_of_powers(abs(x), -T::ONE), x))
}

#[inline(always)]
pub fn cosh<T: Float>(x: T) -> T {
    mean_of_powers(abs(x), T::ONE)
}

/// (eᵃ + `sign` e⁻ᵃ) / 2.
#[inline(always)]
fn mean_of_powers<T: Float>(a: T, sign: T) -> T {
    let (sum, k) = fused!({
        let (rising, k) = wide_exp(a);
        let reciprocal = T::ONE / rising.hi;
        let residual = mul_add(-reciprocal, rising.lo, mul_add(-reciprocal, rising.hi, T::ONE));
        let falling = reciprocal * sign * two_to(k.min(40).wrapping_mul(-2));
        (Wide::ordered_sum(rising.hi, falling).plus_small(mul_add(falling, residual, rising.lo)).rounded(), k)
    });
    scale(sum, k.wrapping_sub(1), a, of(80.0))
}

/// Both cases together cost a GPU less than a branch and a division would.
#[inline(always)]
pub fn tanh_f32(x: f32) -> f32 {
    fused!({
        let a = at_most(10.0, abs(x));
        let (whole, k) = nearest_whole(a, -2.0 * f32::LOG2_E[0]);
        let decay = add_to_exponent(near_zero(mul_add(whole, -f32::LN_2[0], -2.0 * a)), k);
        // A NaN must take the series, as the other case reads its bits.
        copysign(select(a >= 0.75, mul_add(decay, tanh_tail_polynomial(decay), 1.0), small_tanh(a)), x)
    })
}

#[inline(always)]
pub fn tanh_f64(x: f64) -> f64 {
    let a = abs(x);
    let magnitude = if a < 0.96875 {
        fused!(small_tanh(a))
    } else {
        // 1 − 2 / (e²ᵃ + 1), which is 1 beyond 20.
        fused!({
            let twice = at_most(40.0, a + a);
            let (whole, k) = nearest_whole(twice, f64::LOG2_E[0]);
            let r = mul_add(whole, -f64::LN_2[1], mul_add(whole, -f64::LN_2[0], twice));
            let (excess, power) = (mul_add(r * r, f64::exp_polynomial(r), r), two_to::<f64>(k));
            mul_add(1.0 / mul_add(excess, power, power + 1.0), -2.0, 1.0)
        })
    };
    copysign(magnitude, x)
}

#[inline(always)]
fn small_tanh<T: Float>(a: T) -> T {
    mul_add(a * (a * a), T::tanh_polynomial(a * a), a)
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
