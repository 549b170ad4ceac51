//! The error function and its complement.

use super::exp::exp_of_wide;
use super::float::{at_most, fused, nearest_whole, of, select, two_to, Float};
use super::wide::Wide;
use super::{abs, copysign, mul_add};

/// One formula serves the whole range, so that a warp's threads never part.
#[inline(always)]
pub fn erf<T: Float>(x: T) -> T {
    let a = at_most(T::pick(4.0, 6.0), abs(x));
    let slope = fused!(T::erf_polynomial(a));
    fused!({
        // 1 − 2ᵏ eʳ, where k ln 2 + r = −a − a slope.
        let (whole, k) = nearest_whole(mul_add(a, slope, a), -T::LOG2_E[0]);
        let head = mul_add(whole, -T::LN_2[0], -a);
        let r = mul_add(-a, slope, head);
        // eʳ − 1, without the rounding of r in its first term.
        let excess = mul_add(-a, slope, mul_add(r * r, T::exp_polynomial(r), head));
        let power = two_to::<T>(k);
        copysign(mul_add(-power, excess, T::ONE - power), x)
    })
}

#[inline(always)]
pub fn erfc<T: Float>(x: T) -> T {
    // Beyond this the result is 0.
    let a = at_most(T::pick(10.5, 28.0), abs(x));
    let bell = exp_of_wide(fused!(Wide::product(-a, a)));
    fused!({
        let u = a / (a + of(3.0));
        let excess = u * T::erfc_polynomial(mul_add(u, of(2.0), -T::ONE));
        let divisor = Wide::sum(T::ONE, a + a);
        let factor = Wide::ordered_sum(T::ONE, excess).over(divisor);
        select(x < T::ZERO, mul_add(-bell, factor, of(2.0)), bell * factor)
    })
}
