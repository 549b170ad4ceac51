//! Powers.

use super::exp::exp_of_wide;
use super::float::{flip_sign, fused, of, select, Float};
use super::ln::wide_ln;
use super::{abs, trunc};
use crate::arch::float::rarely;
use crate::Real;

#[inline(always)]
pub fn powf<T: Float>(x: T, y: T) -> T {
    let log = wide_ln(abs(x));
    let magnitude = exp_of_wide(fused!(log * y));
    if (x > T::ZERO) & !magnitude.is_nan() {
        return magnitude;
    }
    rarely();
    fused!({
        let (whole, half) = (trunc(y) == y, y * of(0.5));
        let signed = select(whole & (trunc(half) != half), flip_sign(magnitude, x.high()), magnitude);
        let is_complex = (x < T::ZERO) & (x > -T::INFINITY) & !whole;
        let is_one = (y == T::ZERO) | (x == T::ONE) | ((x == -T::ONE) & (abs(y) == T::INFINITY));
        select(is_one, T::ONE, select(is_complex, T::NAN, signed))
    })
}

/// xⁿ by repeated squaring, so the error grows with |n|. A constant `n` leaves only the multiplications.
#[inline(always)]
pub fn powi<T: Real>(x: T, n: i32) -> T {
    if n >= 0 {
        return by_squaring(x, n.unsigned_abs());
    }
    // x⁻ⁿ may be out of range when xⁿ is not. A power of two keeps it in, and costs no accuracy.
    let (root, small) = (by_squaring(x, n.unsigned_abs() / 2), T::EPSILON * T::EPSILON);
    let scale = select(abs(x) > T::ONE, small, T::ONE / small);
    scale / (root * scale * root * select(n & 1 == 1, x, T::ONE))
}

#[inline(always)]
fn by_squaring<T: Real>(x: T, n: u32) -> T {
    let (mut power, mut square, mut left) = (T::ONE, x, n);
    while left != 0 {
        if left & 1 == 1 {
            power *= square;
        }
        square *= square;
        left >>= 1;
    }
    power
}
