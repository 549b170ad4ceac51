//! The elementary functions.

use super::quotient::{is_moderate, moderating, size};
use super::Complex;
use crate::{math, Real};

/// x y, where an exact 0 outweighs an infinity or a NaN.
#[inline(always)]
pub fn times<T: Real>(x: T, y: T) -> T {
    match x * y {
        product if product.is_nan() & ((x == T::ZERO) | (y == T::ZERO)) => {
            math::copysign(T::ONE, y) * math::copysign(T::ZERO, x)
        }
        product => product,
    }
}

/// Each part of `z` times eˣ, which may overflow where they do not.
#[inline(always)]
fn times_exp<T: Real>(z: Complex<T>, x: T) -> Complex<T> {
    let whole = math::exp(x);
    if whole != T::GREATEST {
        return Complex::new(times(z.re, whole), times(z.im, whole));
    }
    let fourth = math::exp(x * T::from_f64(0.25));
    let part = |part: T| times(times(times(times(part, fourth), fourth), fourth), fourth);
    Complex::new(part(z.re), part(z.im))
}

/// (a cosh y, b sinh y), where `a` and `b` are a sine and a cosine.
#[inline(always)]
fn hyperbolic<T: Real>(a: T, b: T, y: T) -> Complex<T> {
    let cosh = math::cosh(y);
    if cosh != T::GREATEST {
        return Complex::new(times(a, cosh), times(b, math::sinh(y)));
    }
    // Halved midway, where a subnormal sine has grown and nothing has overflowed.
    let lifted = times_exp(Complex::new(a, b * math::copysign(T::ONE, y)), math::abs(y) * T::from_f64(0.5));
    times_exp(lifted * T::from_f64(0.5), math::abs(y) * T::from_f64(0.5))
}

/// An infinite modulus at an angle that is unknown.
#[inline(always)]
fn infinite_if<T: Real>(infinite: bool, z: Complex<T>) -> Complex<T> {
    if infinite & z.re.is_nan() & z.im.is_nan() {
        Complex::new(T::GREATEST, z.im)
    } else {
        z
    }
}

impl<T: Real> Complex<T> {
    /// eᶻ.
    #[inline]
    pub fn exp(self) -> Self {
        // A modulus that has only underflowed does not make up for an unknown angle.
        if self.re > T::LEAST && self.re < T::GREATEST && (self.im * T::ZERO).is_nan() {
            return Self::cis(self.im);
        }
        infinite_if(self.re == T::GREATEST, times_exp(Self::cis(self.im), self.re))
    }

    /// The principal logarithm. On the negative real axis the sign of the zero chooses the side.
    #[inline]
    pub fn ln(self) -> Self {
        Self::new(self.ln_abs(), self.arg())
    }

    #[inline(always)]
    fn ln_abs(self) -> T {
        let (half, scale) = (T::from_f64(0.5), moderating(size(self)));
        let modulus = (self * scale).abs();
        if !((modulus > half) & (modulus < T::from_f64(2.0))) {
            return math::ln(modulus) - math::ln(scale);
        }
        // |z|² − 1, from squares and sums whose rounding errors are kept.
        let exact_sum = |a: T, b: T| {
            let sum = a + b;
            (sum, (a - (sum - (sum - a))) + (b - (sum - a)))
        };
        let (x, y) = (self.re * self.re, self.im * self.im);
        let (low, lowest) =
            exact_sum(math::mul_add(self.re, self.re, -x), math::mul_add(self.im, self.im, -y));
        let (partial, first) = exact_sum(math::max(x, y), -T::ONE);
        let (high, second) = exact_sum(partial, math::min(x, y));
        half * math::ln_1p((high + (first + second)) + low + lowest)
    }

    /// The principal square root, with the same cut as [`ln`](Self::ln).
    #[inline]
    pub fn sqrt(self) -> Self {
        if self == Self::ZERO {
            return Self::new(T::ZERO, self.im);
        } else if math::abs(self.im) == T::GREATEST {
            return Self::new(T::GREATEST, self.im);
        }
        // Even powers of two keep the sum below from overflowing or losing digits.
        let (half, large) = (T::from_f64(0.5), size(self) > T::ONE);
        let unscale = if large { T::from_f64(2.0) } else { T::EPSILON };
        let scaled = self * (T::ONE / (unscale * unscale));
        let major = math::sqrt((math::abs(scaled.re) + scaled.abs()) * half) * unscale;
        let minor = math::abs(self.im) / (major + major);
        if self.re >= T::ZERO {
            Self::new(major, math::copysign(minor, self.im))
        } else {
            Self::new(minor, math::copysign(major, self.im))
        }
    }

    /// zⁿ by repeated squaring.
    #[inline]
    pub fn powi(self, n: i32) -> Self {
        let by_squaring = |z: Self| {
            let mut power = if n == 0 { Self::ONE } else { z };
            for bit in (0..31_u32.saturating_sub(n.unsigned_abs().leading_zeros())).rev() {
                power *= power;
                if n.unsigned_abs() >> bit & 1 == 1 {
                    power *= z;
                }
            }
            power
        };
        let power = by_squaring(self);
        let power = match n < 0 {
            true if is_moderate(size(power)) => power.recip(),
            // z⁻ⁿ may be out of range when zⁿ is not.
            true => by_squaring(self.recip()),
            false => power,
        };
        // An overflow on the way leaves ∞ − ∞ or 0 × ∞.
        if power.is_nan() & !self.is_nan() {
            self.powf(T::from_f64(n.into()))
        } else {
            power
        }
    }

    /// The principal value of zˣ.
    #[inline]
    pub fn powf(self, x: T) -> Self {
        let (modulus, angle) = (math::powf(self.abs(), x), times(self.arg(), x));
        if (x == T::ZERO) | (is_moderate(size(self)) & (modulus < T::GREATEST)) {
            return Self::from_polar(modulus, angle);
        }
        times_exp(Self::cis(angle), x * self.ln_abs())
    }

    /// The sine.
    #[inline]
    pub fn sin(self) -> Self {
        let turn = Self::cis(self.re);
        // As −i sinh(i z), whose real part is the infinite one.
        let sine = hyperbolic(turn.im, turn.re, self.im);
        let turned = infinite_if(math::abs(self.im) == T::GREATEST, Self::new(sine.im, sine.re));
        Self::new(turned.im, turned.re)
    }

    /// The cosine.
    #[inline]
    pub fn cos(self) -> Self {
        let turn = Self::cis(self.re);
        infinite_if(math::abs(self.im) == T::GREATEST, hyperbolic(turn.re, -turn.im, self.im))
    }
}
