//! Functions whose results need no rounding.

use super::float::{fused, of, select, two_to, Float};
use super::{abs, mul_add, trunc};

#[inline(always)]
pub fn copysign<T: Float>(x: T, sign: T) -> T {
    x.with_high(x.high() & i32::MAX | sign.high() & i32::MIN)
}

#[inline(always)]
pub fn round<T: Float>(x: T) -> T {
    // A full half would carry the number just below ½ up to 1.
    let nearly_half = of::<T>(0.5) - T::EPSILON * of(0.25);
    fused!(trunc(x + copysign(nearly_half, x)))
}

/// Long division, with digits so short that each multiply-add is exact.
#[inline(always)]
pub fn rem<T: Float>(x: T, y: T) -> T {
    fused!({
        let (mut left, divisor) = (abs(x), abs(y));
        if !((left >= divisor) & (left < T::INFINITY) & (divisor > T::ZERO)) {
            return select(left < divisor, x, T::NAN);
        }
        let (base, mut step) = (two_to::<T>(T::PRECISION - 1), divisor);
        while step * base <= left {
            step *= base;
        }
        loop {
            left = mul_add(-trunc(left / step), step, left);
            // The quotient may have been rounded up to a whole number.
            left += select(left < T::ZERO, step, T::ZERO);
            if step == divisor {
                return copysign(left, x);
            }
            step *= T::EPSILON;
        }
    })
}
