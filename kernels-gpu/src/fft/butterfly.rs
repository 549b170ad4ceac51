//! Forward transforms of at most 8 values, in registers.

use crate::math::mul_add;
use crate::{Complex, Real};
use core::f64::consts::FRAC_1_SQRT_2;

/// A thread's values. They stay in registers as long as every index is a constant.
pub type Values<T> = [Complex<T>; 8];

/// The product, with fused multiply-adds.
#[inline(always)]
pub fn times<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex::new(mul_add(a.re, b.re, -(a.im * b.im)), mul_add(a.re, b.im, a.im * b.re))
}

#[inline(always)]
pub fn times_minus_i<T: Real>(a: Complex<T>) -> Complex<T> {
    Complex::new(a.im, -a.re)
}

#[inline(always)]
fn plus_scaled<T: Real>(sum: Complex<T>, a: Complex<T>, factor: f64) -> Complex<T> {
    let factor = T::from_f64(factor);
    Complex::new(mul_add(a.re, factor, sum.re), mul_add(a.im, factor, sum.im))
}

/// Transforms the first `R` values, for `R` of 2, 3, 4, 5, 7 or 8.
#[inline(always)]
pub fn butterfly<T: Real, const R: usize>(v: &mut Values<T>) {
    match R {
        2 => (v[0], v[1]) = (v[0] + v[1], v[0] - v[1]),
        4 => [v[0], v[1], v[2], v[3]] = four(v[0], v[1], v[2], v[3]),
        8 => eight(v),
        _ => odd::<T, R>(v),
    }
}

#[inline(always)]
fn four<T: Real>(a: Complex<T>, b: Complex<T>, c: Complex<T>, d: Complex<T>) -> [Complex<T>; 4] {
    let (even_sum, even_gap, odd_sum, odd_gap) = (a + c, a - c, b + d, times_minus_i(b - d));
    [even_sum + odd_sum, even_gap + odd_gap, even_sum - odd_sum, even_gap - odd_gap]
}

#[inline(always)]
fn eight<T: Real>(v: &mut Values<T>) {
    let (even, odd) = (four(v[0], v[2], v[4], v[6]), four(v[1], v[3], v[5], v[7]));
    // One and three eighths of a turn, short of a factor 1/√2.
    let (first, third) = (odd[1] + times_minus_i(odd[1]), times_minus_i(odd[3]) - odd[3]);
    *v = [
        even[0] + odd[0],
        plus_scaled(even[1], first, FRAC_1_SQRT_2),
        even[2] + times_minus_i(odd[2]),
        plus_scaled(even[3], third, FRAC_1_SQRT_2),
        even[0] - odd[0],
        plus_scaled(even[1], first, -FRAC_1_SQRT_2),
        even[2] - times_minus_i(odd[2]),
        plus_scaled(even[3], third, -FRAC_1_SQRT_2),
    ];
}

/// The cosine and sine of `turns/radix` of a circle.
#[inline(always)]
fn on_circle(radix: usize, turns: usize) -> (f64, f64) {
    let turns = turns % radix;
    let upper = 2 * turns < radix;
    let (cos, sin) = match (radix, if upper { turns } else { radix - turns }) {
        (3, 1) => (-0.5, 0.8660254037844386),
        (5, 1) => (0.30901699437494745, 0.9510565162951535),
        (5, 2) => (-0.8090169943749475, 0.5877852522924731),
        (7, 1) => (0.6234898018587335, 0.7818314824680298),
        (7, 2) => (-0.2225209339563144, 0.9749279121818236),
        (7, 3) => (-0.9009688679024191, 0.4338837391175581),
        _ => (1.0, 0.0),
    };
    (cos, if upper { sin } else { -sin })
}

/// Values at `k` and `R − k` share their cosines and sines, and so do the results.
#[inline(always)]
fn odd<T: Real, const R: usize>(v: &mut Values<T>) {
    let given = *v;
    unroll!(q in [1 2 3] if 2 * q < R {
        let (mut cosines, mut sines) = (given[0], Complex::ZERO);
        unroll!(k in [1 2 3] if 2 * k < R {
            let (cos, sin) = on_circle(R, q * k);
            cosines = plus_scaled(cosines, given[k] + given[R - k], cos);
            sines = plus_scaled(sines, given[k] - given[R - k], sin);
        });
        v[0] += given[q] + given[R - q];
        (v[q], v[R - q]) = (cosines + times_minus_i(sines), cosines - times_minus_i(sines));
    });
}
