//! Γ and ln |Γ|. With x = n + f for the nearest whole n, small arguments step to 1 + f or 2 + f by
//! Γ(x + 1) = x Γ(x), and large ones take Stirling's series. Both are too long to inline.

use super::exp::exp_of_wide;
use super::float::{fused, of, select, Float};
use super::ln::{ln_1p, wide_ln};
use super::wide::Wide;
use super::{abs, mul_add, round, trunc};

/// Every factorial that an `f64` holds exactly is below this, and so comes out exactly.
const STIRLING_FROM: f64 = 23.5;

#[inline(never)]
pub fn gamma<T: Float>(x: T) -> T {
    let n = round(x);
    let f = x - n;
    if x == T::ZERO {
        return T::ONE / x;
    }
    if (x == n) & (x < T::ZERO) {
        return T::NAN;
    }
    if abs(x) < of(STIRLING_FROM) {
        return fused!({
            let reciprocal = Wide::product(f, T::rgamma_polynomial(f)) + Wide::new([T::ONE, T::ZERO]);
            if n > T::ZERO {
                return rising_product(f + T::ONE, x).over(reciprocal);
            }
            // Dividing by f last lets a tiny x overflow in the usual way.
            let product = rising_product(x, f);
            T::ONE / (reciprocal * product.hi).plus_small(reciprocal.hi * product.lo).rounded() / f
        });
    }
    let (magnitude, half) = (exp_of_wide(ln_of_large(x, f)), n * of(0.5));
    select((x < T::ZERO) & ((trunc(half) == half) == (f < T::ZERO)), -magnitude, magnitude)
}

#[inline(never)]
pub fn ln_gamma<T: Float>(x: T) -> T {
    let n = round(x);
    let f = x - n;
    if (x == n) & (x <= T::ZERO) {
        return T::INFINITY;
    }
    if abs(x) >= of(STIRLING_FROM) || x.is_nan() {
        return ln_of_large(x, f).hi;
    }
    if n > T::ONE {
        let log = ln_of_magnitude(fused!(rising_product(f + of(2.0), x)));
        return fused!(mul_add(f, T::ln_gamma_polynomial(f), log.lo) + log.hi);
    }
    let at_one = ln_1p(fused!(f * T::rgamma_polynomial(f)));
    if n == T::ONE {
        return T::ZERO - at_one;
    }
    -ln_of_magnitude(fused!(rising_product(x, f) * f)).plus_small(at_one).rounded()
}

/// `first` (`first` + 1) … (`end` − 1), whose factors must all be exact.
#[inline(always)]
fn rising_product<T: Float>(first: T, end: T) -> Wide<T> {
    let (mut product, mut factor) = (Wide::new([T::ONE, T::ZERO]), first);
    while factor < end {
        product = product * factor;
        factor += T::ONE;
    }
    product.normalised()
}

#[inline(always)]
fn ln_of_magnitude<T: Float>(x: Wide<T>) -> Wide<T> {
    wide_ln(abs(x.hi)).plus_small(x.lo / x.hi)
}

/// ln |Γ(x)|, normalised.
#[inline(always)]
fn ln_of_large<T: Float>(x: T, f: T) -> Wide<T> {
    let a = abs(x);
    let log = wide_ln(a);
    let mut sum = fused!({
        // As a (ln a − 1) − ½ ln a, which overflows only if the result does.
        let (log, reciprocal) = (log.normalised(), T::ONE / a);
        let leading = (log + Wide::new([-T::ONE, T::ZERO])) * a + log * of(-0.5) + Wide::new(T::HALF_LN_TAU);
        leading.plus_small(reciprocal * T::stirling_polynomial(reciprocal * reciprocal))
    });
    if x < T::ZERO {
        // |Γ(x)| Γ(a) = π / (a |sin πf|).
        let sine = fused!(Wide::ordered_sum(f, f * (f * f) * T::sinc_polynomial(f * f)) * a);
        sum = -(sum + ln_of_magnitude(sine));
    }
    // An overflow has left NaN.
    select(sum.rounded().is_nan(), Wide::new([a + T::INFINITY, T::ZERO]), sum.normalised())
}
