//! Takes whole quarter turns off an angle, with no loss however large it is.

use super::coefficients::{Coefficients, TURNS_PER_RADIAN};
use super::float::{flip_sign, fused, nearest_whole, of, select, two_to, Float};
use super::wide::Wide;
use super::{abs, mul_add};
use crate::arch::{self, float::rarely};
use core::f64::consts::FRAC_2_PI;

/// What is left, from about −π/4 to π/4, and the number of quarter turns, of which two bits count.
#[inline(always)]
pub fn reduce<T: Float>(x: T) -> (Wide<T>, i32) {
    let (left, quarters) = fused!({
        let ((whole, quarters), [first, second, third]) = (nearest_whole(x, of(FRAC_2_PI)), T::LONG_HALF_PI);
        (mul_add(whole, -third, mul_add(whole, -second, mul_add(whole, -first, x))), quarters)
    });
    if abs(x) >= T::pick(65536.0, 68719476736.0) {
        rarely();
        let packed = if arch::ON_GPU { reduce_huge_apart(x.to_f64()) } else { reduce_huge(x.to_f64()) };
        let hi = T::from_f64(packed.hi);
        return (Wide { hi, lo: T::from_f64(packed.hi - hi.to_f64() + packed.lo) }, packed.lo.low());
    }
    // Only `tan` uses this.
    let lo = fused!({
        let (whole, [first, second, third]) = (nearest_whole(x, of(FRAC_2_PI)).0, T::LONG_HALF_PI);
        let rest = Wide::sum(mul_add(whole, -first, x), -left);
        mul_add(whole, -third, mul_add(whole, -second, rest.hi) + rest.lo)
    });
    (Wide { hi: left, lo }, quarters)
}

/// A GPU kernel has one copy, however many angles it reduces.
#[cold]
#[inline(never)]
fn reduce_huge_apart(x: f64) -> Wide<f64> {
    reduce_huge(x)
}

/// Payne and Hanek's method: with x = m 2ᵉ for a whole m, the bits of 1 / 2π down to 2⁻ᵉ give whole
/// turns, so only the next 192 are needed. The quarter turns are the last two bits of the low part,
/// which lets the result stay in registers.
#[inline(always)]
fn reduce_huge(x: f64) -> Wide<f64> {
    let skipped = (x.to_bits() >> 52 & 0x7ff).wrapping_sub(1075 - 64);
    let words = fused!(words_from(skipped >> 6));
    let [a, b, c, d] = fused!(digits_from(words, skipped & 63));
    let (turned, quarters) = fused!({
        // ∞ becomes NaN.
        let m = abs(x).with_high(x.high() & 0xf_ffff | two_to::<f64>(52).high()) + x * 0.0;
        // Each product splits exactly at a fixed place, so that sums of the pieces are exact.
        let split = |digit: f64, place: i32| {
            let hi = mul_add(m, digit, two_to(place + 52)) - two_to::<f64>(place + 52);
            (hi, mul_add(m, digit, -hi))
        };
        let (first, second, third) = (split(a, 3).1, split(b, -45), split(c, -93));
        let (whole, quarters) = nearest_whole(first + second.0, 1.0);
        // In any other order a sum could need 54 bits.
        let coarse = Wide::ordered_sum(second.0 - whole + first, third.0);
        let left = Wide::ordered_sum(coarse.hi, second.1);
        (left.plus_small(coarse.lo + mul_add(m, d, third.1)), quarters)
    });
    fused!({
        let [half_pi, half_pi_lo] = <f64 as Coefficients>::HALF_PI;
        let left = (turned * half_pi).plus_small(turned.hi * half_pi_lo).normalised();
        let quarters = select(x < 0.0, quarters.wrapping_neg(), quarters) as u64 & 3;
        let lo = f64::from_bits(flip_sign(left.lo, x.high()).to_bits() & !3 | quarters);
        Wide { hi: flip_sign(left.hi, x.high()), lo }
    })
}

/// Four words of 1 / 2π, chosen by halves: a table in memory would stop a loop from vectorising.
#[inline(always)]
fn words_from(first: u64) -> [u64; 4] {
    macro_rules! skip {
        ($words:expr, $count:literal: $($index:literal)*) => {
            [$(select(first & $count == 0, $words[$index], $words[$index + $count])),*]
        };
    }
    let words = skip!(TURNS_PER_RADIAN, 8: 0 1 2 3 4 5 6 7 8 9 10);
    let words = skip!(words, 4: 0 1 2 3 4 5 6);
    let words = skip!(words, 2: 0 1 2 3 4);
    let words = skip!(words, 1: 0 1 2 3);
    // Only the very largest numbers start at word 16.
    let last = |index: usize| select(first < 16, words[index], TURNS_PER_RADIAN[16 + index]);
    [last(0), last(1), last(2), last(3)]
}

/// The 192 bits after the first `skipped`, as a fraction of four quarter turns, in 48-bit digits.
#[inline(always)]
fn digits_from([a, b, c, d]: [u64; 4], skipped: u64) -> [f64; 4] {
    let join = |upper: u64, lower: u64| upper << skipped | lower >> 1 >> (63 - skipped);
    let (a, b, c) = (join(a, b), join(b, c), join(c, d));
    let digit = |bits: u64, place: i32| {
        let one = two_to::<f64>(place + 52);
        f64::from_bits(one.to_bits() | bits & (u64::MAX >> 16)) - one
    };
    [digit(a >> 16, -46), digit(a << 32 | b >> 32, -94), digit(b << 16 | c >> 48, -142), digit(c, -190)]
}
