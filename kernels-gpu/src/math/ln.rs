//! Logarithms: x = 2ᵏ (1 + f), with 1 + f from √½ to √2.

use super::float::{add_to_exponent, fused, is_finite_from, of, select, two_to, Float};
use super::wide::Wide;
use super::{abs, mul_add};
use crate::arch::float::rarely;
use core::f64::consts::FRAC_1_SQRT_2;

#[inline(always)]
pub fn ln<T: Float>(x: T) -> T {
    let (k, f) = split(x);
    fused!(assemble(k, f, k * T::SHORT_LN_2[1]))
}

#[inline(always)]
pub fn log2<T: Float>(x: T) -> T {
    let (k, f) = split(x);
    fused!(k + in_base(T::LOG2_E, f, T::ZERO))
}

#[inline(always)]
pub fn log10<T: Float>(x: T) -> T {
    let (k, f) = split(x);
    fused!(mul_add(k, T::SHORT_LOG10_2[0], in_base(T::LOG10_E, f, k * T::SHORT_LOG10_2[1])))
}

#[inline(always)]
pub fn ln_1p<T: Float>(x: T) -> T {
    select(x == T::ZERO, x, ln_1p_doubled(x, T::ZERO))
}

/// ln((1 + x) 2ⁿ).
#[inline(always)]
pub fn ln_1p_doubled<T: Float>(x: T, n: T) -> T {
    let sum = Wide::sum(T::ONE, x);
    let (k, f) = split(sum.hi);
    fused!({
        // Where k is 0, f can be x itself, and nothing is lost.
        let lost = select((k != T::ZERO) & (abs(k) < T::INFINITY), sum.lo / sum.hi, T::ZERO);
        assemble(k + n, select(k == T::ZERO, x, f), mul_add(k + n, T::SHORT_LN_2[1], lost))
    })
}

/// ln x with 10 more bits. If it is not finite, only the high part has meaning.
#[inline(always)]
pub fn wide_ln<T: Float>(x: T) -> Wide<T> {
    let (k, f) = split(x);
    fused!({
        // 1 + f = (2 + d) / (2 − d), and the series in d is short.
        let reciprocal = T::ONE / mul_add(f, of(0.5), T::ONE);
        let d = f * reciprocal;
        let d_lo = reciprocal * mul_add(d * of(-0.5), f, f - d);

        let square = Wide::product(d, d);
        let (cube, [twelfth, twelfth_lo]) = (square * d, T::TWELFTH);
        let higher = cube.hi * mul_add(square.hi, T::ln_ratio_polynomial(square.hi), twelfth_lo);
        let tail = mul_add(cube.hi, twelfth, higher);
        let tail_lo = mul_add(cube.lo, twelfth, mul_add(cube.hi, twelfth, -tail) + higher);
        let quarter = square.hi * of(0.25);
        let from_d_lo = mul_add(d_lo, mul_add(quarter, quarter, quarter), d_lo);
        let fraction = Wide::ordered_sum(d, tail).plus_small(tail_lo + from_d_lo);

        let sum = Wide::ordered_sum(k * T::SHORT_LN_2[0], fraction.hi);
        sum.plus_small(mul_add(k, T::SHORT_LN_2[1], fraction.lo))
    })
}

/// k and f. Where the logarithm is not finite it is k, and f is some ordinary number.
#[inline(always)]
fn split<T: Float>(x: T) -> (T, T) {
    #[inline(always)]
    fn of_normal<T: Float>(x: T) -> (T, T) {
        let k = x.high().wrapping_sub(of::<T>(FRAC_1_SQRT_2).high()) >> T::SHIFT;
        (T::from_i32(k), add_to_exponent(x, -k) - T::ONE)
    }

    if is_finite_from(T::MIN_POSITIVE, x) {
        return of_normal(x);
    }
    rarely();
    let (k, f) = of_normal(x * two_to(T::PRECISION));
    let edge = select(x == T::ZERO, -T::INFINITY, select(x < T::ZERO, T::NAN, x));
    (select((x > T::ZERO) & (x < T::ONE), k - T::from_i32(T::PRECISION), edge), f)
}

/// ln(1 + f) − f + `small`.
#[inline(always)]
fn tail<T: Float>(f: T, small: T) -> T {
    mul_add(mul_add(T::ln_polynomial(f), f, of(-0.5)), f * f, small)
}

/// `small` includes the low part of k ln 2.
#[inline(always)]
fn assemble<T: Float>(k: T, f: T, small: T) -> T {
    mul_add(k, T::SHORT_LN_2[0], f + tail(f, small))
}

/// ln(1 + f) `log_e` + `small`.
#[inline(always)]
fn in_base<T: Float>([log_e, log_e_lo]: [T; 2], f: T, small: T) -> T {
    let head = Wide::product(f * of(-0.5), f);
    let sum = Wide::ordered_sum(f, head.hi);
    let rest = mul_add(f * f * f, T::ln_polynomial(f), sum.lo + head.lo);
    mul_add(sum.hi, log_e, mul_add(rest, log_e, mul_add(sum.hi, log_e_lo, small)))
}
