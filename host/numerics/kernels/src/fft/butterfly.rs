//! Forward transforms of at most 16 values. They stay in registers, as every index is a constant.

use core::f64::consts::FRAC_1_SQRT_2;
use warpweft_kernels::math::mul_add;
use warpweft_kernels::unrolled;
use warpweft_kernels::{Complex, Real};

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
pub fn plus_times<T: Real>(sum: Complex<T>, a: Complex<T>, factor: T) -> Complex<T> {
    Complex::new(mul_add(a.re, factor, sum.re), mul_add(a.im, factor, sum.im))
}

#[inline(always)]
fn plus_scaled<T: Real>(sum: Complex<T>, a: Complex<T>, factor: f64) -> Complex<T> {
    plus_times(sum, a, T::from_f64(factor))
}

/// Multiplies value `q` by the `q`-th power of a root. `powers` has those for 1, 2, 4 and 8, and
/// the others are their products.
#[inline(always)]
pub fn turn<T: Real, const R: usize>(values: &mut [Complex<T>; R], powers: [Complex<T>; 4]) {
    let mut factors = [Complex::ZERO; R];
    unrolled!(q < R, up to 16 => if q > 0 {
        let (power, rest) = (powers[q.trailing_zeros() as usize], q & (q - 1));
        factors[q] = if rest == 0 { power } else { times(factors[rest], power) };
        values[q] = times(values[q], factors[q]);
    });
}

/// An array of values that has a transform of its own.
pub trait Butterfly {
    fn transformed(self) -> Self;
}

impl<T: Real> Butterfly for [Complex<T>; 2] {
    #[inline(always)]
    fn transformed(self) -> Self {
        [self[0] + self[1], self[0] - self[1]]
    }
}

impl<T: Real> Butterfly for [Complex<T>; 4] {
    #[inline(always)]
    fn transformed(self) -> Self {
        let [a, b, c, d] = self;
        let (even_sum, even_gap, odd_sum, odd_gap) = (a + c, a - c, b + d, times_minus_i(b - d));
        [even_sum + odd_sum, even_gap + odd_gap, even_sum - odd_sum, even_gap - odd_gap]
    }
}

macro_rules! butterflies {
    ($($radix:literal: $method:expr;)*) => {$(
        impl<T: Real> Butterfly for [Complex<T>; $radix] {
            #[inline(always)]
            fn transformed(self) -> Self {
                $method(self)
            }
        }
    )*};
}
butterflies! {
    3: odd;
    5: odd;
    6: twice_odd::<T, 3, 6>;
    7: odd;
    8: twice_even::<T, 4, 8>;
    9: odd;
    10: twice_odd::<T, 5, 10>;
    11: odd;
    16: twice_even::<T, 8, 16>;
}

/// The cosine and sine of `turns/radix` of a circle.
#[inline(always)]
fn on_circle(radix: usize, turns: usize) -> (f64, f64) {
    let turns = turns % radix;
    let upper = 2 * turns < radix;
    let (cos, sin) = match (radix, if upper { turns } else { radix - turns }) {
        (3, 1) | (9, 3) => (-0.5, 0.8660254037844386),
        (5, 1) => (0.30901699437494745, 0.9510565162951535),
        (5, 2) => (-0.8090169943749475, 0.5877852522924731),
        (7, 1) => (0.6234898018587335, 0.7818314824680298),
        (7, 2) => (-0.2225209339563144, 0.9749279121818236),
        (7, 3) => (-0.9009688679024191, 0.4338837391175581),
        (9, 1) => (0.766044443118978, 0.6427876096865394),
        (9, 2) => (0.17364817766693036, 0.984807753012208),
        (9, 4) => (-0.9396926207859084, 0.3420201433256687),
        (11, 1) => (0.8412535328311812, 0.5406408174555976),
        (11, 2) => (0.41541501300188644, 0.9096319953545183),
        (11, 3) => (-0.14231483827328514, 0.9898214418809327),
        (11, 4) => (-0.6548607339452851, 0.7557495743542583),
        (11, 5) => (-0.9594929736144974, 0.28173255684142967),
        (16, 1) => (0.9238795325112867, 0.3826834323650898),
        (16, 2) => (FRAC_1_SQRT_2, FRAC_1_SQRT_2),
        (16, 3) => (0.3826834323650898, 0.9238795325112867),
        _ => (1.0, 0.0),
    };
    (cos, if upper { sin } else { -sin })
}

/// Values at `k` and `R − k` share their cosines and sines, and so do the results.
#[inline(always)]
fn odd<T: Real, const R: usize>(given: [Complex<T>; R]) -> [Complex<T>; R] {
    let mut results = given;
    unrolled!(pair < R / 2, up to 8 => {
        let (q, mut cosines, mut sines) = (pair + 1, given[0], Complex::ZERO);
        unrolled!(term < R / 2, up to 8 => {
            let (k, (cos, sin)) = (term + 1, on_circle(R, q * (term + 1)));
            cosines = plus_scaled(cosines, given[k] + given[R - k], cos);
            sines = plus_scaled(sines, given[k] - given[R - k], sin);
        });
        results[0] += given[q] + given[R - q];
        (results[q], results[R - q]) = (cosines + times_minus_i(sines), cosines - times_minus_i(sines));
    });
    results
}

/// Good and Thomas's algorithm, which turns nothing, as 2 and `HALF` have no common factor.
#[inline(always)]
fn twice_odd<T: Real, const HALF: usize, const R: usize>(mut values: [Complex<T>; R]) -> [Complex<T>; R] {
    let (mut sums, mut gaps) = ([Complex::ZERO; HALF], [Complex::ZERO; HALF]);
    unrolled!(j < HALF, up to 8 => {
        [sums[j], gaps[j]] = [values[2 * j], values[(2 * j + HALF) % R]].transformed();
    });
    let halves = [odd(sums), odd(gaps)];
    unrolled!(k < R, up to 16 => values[k] = halves[k % 2][k % HALF]);
    values
}

/// From the transforms of the even and the odd values.
#[inline(always)]
fn twice_even<T: Real, const HALF: usize, const R: usize>(mut values: [Complex<T>; R]) -> [Complex<T>; R]
where
    [Complex<T>; HALF]: Butterfly,
{
    let (mut even, mut odd) = ([Complex::ZERO; HALF], [Complex::ZERO; HALF]);
    unrolled!(j < HALF, up to 8 => (even[j], odd[j]) = (values[2 * j], values[2 * j + 1]));
    let (even, odd) = (even.transformed(), odd.transformed());
    unrolled!(k < HALF, up to 8 => {
        let sixteenths = k * (16 / R);
        let value = if sixteenths < 4 { odd[k] } else { times_minus_i(odd[k]) };
        (values[k], values[k + HALF]) = if sixteenths & 3 == 0 {
            (even[k] + value, even[k] - value)
        } else {
            // The root is cos·(1 − i·tan), and the cosine joins the last additions.
            let (cos, sin) = on_circle(16, sixteenths & 3);
            let value = plus_scaled(value, times_minus_i(value), sin / cos);
            (plus_scaled(even[k], value, cos), plus_scaled(even[k], value, -cos))
        };
    });
    values
}
