//! The exact operations that the functions are built from, for both precisions.

use super::coefficients::Coefficients;
use crate::{arch, math, Real};

/// `horner!(x, a, b, c)` is a + x (b + x c).
macro_rules! horner {
    ($x:expr, $last:expr $(,)?) => { $last };
    ($x:expr, $first:expr, $($rest:expr),+ $(,)?) => { $crate::math::mul_add(horner!($x, $($rest),+), $x, $first) };
}
pub(super) use horner;

/// Goes around every stretch of multiply-adds, and is not nested; see `arch::float::with_fma`.
macro_rules! fused {
    ($work:expr) => {
        $crate::arch::float::with_fma(
            #[inline(always)]
            move || $work,
        )
    };
}
pub(super) use fused;

/// A float's fields are reached through its high 32 bits, as a GPU's registers have that width.
pub trait Float: Real + Coefficients {
    /// The bits of the significand, with the hidden one.
    const PRECISION: i32;
    /// The exponent field of 1.
    const BIAS: i32;
    /// Where the exponent field starts in the high word.
    const SHIFT: u32;
    const MIN_POSITIVE: Self;
    const INFINITY: Self;
    const NAN: Self;
    /// Adding this rounds a small number to a whole one, which is then the low bits of the sum.
    const ROUNDER: Self;

    fn high(self) -> i32;
    fn low(self) -> i32;
    fn with_high(self, high: i32) -> Self;
    fn from_high(high: i32) -> Self;
    fn from_i32(value: i32) -> Self;
    /// The one of two constants that is for this precision.
    fn pick(single: f32, double: f64) -> Self;
}

impl Float for f32 {
    const PRECISION: i32 = 24;
    const BIAS: i32 = 127;
    const SHIFT: u32 = 23;
    const MIN_POSITIVE: Self = f32::MIN_POSITIVE;
    const INFINITY: Self = f32::INFINITY;
    const NAN: Self = f32::NAN;
    const ROUNDER: Self = 1.5 / f32::EPSILON;

    #[inline(always)]
    fn high(self) -> i32 {
        self.to_bits() as i32
    }
    #[inline(always)]
    fn low(self) -> i32 {
        self.to_bits() as i32
    }
    #[inline(always)]
    fn with_high(self, high: i32) -> Self {
        Self::from_bits(high as u32)
    }
    #[inline(always)]
    fn from_high(high: i32) -> Self {
        Self::from_bits(high as u32)
    }
    #[inline(always)]
    fn from_i32(value: i32) -> Self {
        value as Self
    }
    #[inline(always)]
    fn pick(single: f32, _: f64) -> Self {
        single
    }
}

impl Float for f64 {
    const PRECISION: i32 = 53;
    const BIAS: i32 = 1023;
    const SHIFT: u32 = 20;
    const MIN_POSITIVE: Self = f64::MIN_POSITIVE;
    const INFINITY: Self = f64::INFINITY;
    const NAN: Self = f64::NAN;
    const ROUNDER: Self = 1.5 / f64::EPSILON;

    #[inline(always)]
    fn high(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }
    #[inline(always)]
    fn low(self) -> i32 {
        self.to_bits() as i32
    }
    #[inline(always)]
    fn with_high(self, high: i32) -> Self {
        Self::from_bits(arch::float::join_words(high as u32, self.low() as u32))
    }
    #[inline(always)]
    fn from_high(high: i32) -> Self {
        Self::from_bits(u64::from(high as u32) << 32)
    }
    #[inline(always)]
    fn from_i32(value: i32) -> Self {
        value.into()
    }
    #[inline(always)]
    fn pick(_: f32, double: f64) -> Self {
        double
    }
}

/// A constant.
#[inline(always)]
pub fn of<T: Float>(value: f64) -> T {
    T::from_f64(value)
}

#[inline(always)]
pub fn select<V>(condition: bool, yes: V, no: V) -> V {
    if condition {
        yes
    } else {
        no
    }
}

/// 2ⁿ, which must be a normal number.
#[inline(always)]
pub fn two_to<T: Float>(n: i32) -> T {
    T::from_high(n.wrapping_add(T::BIAS) << T::SHIFT)
}

/// x 2ⁿ, where both it and `x` are normal.
#[inline(always)]
pub fn add_to_exponent<T: Float>(x: T, n: i32) -> T {
    x.with_high(x.high().wrapping_add(n << T::SHIFT))
}

/// The whole number nearest to x y, in both forms. It is nonsense if |x y| is 2²² or more in `f32`; in
/// `f64` the integer wraps.
#[inline(always)]
pub fn nearest_whole<T: Float>(x: T, y: T) -> (T, i32) {
    let sum = math::mul_add(x, y, T::ROUNDER);
    (sum - T::ROUNDER, sum.low().wrapping_sub(T::ROUNDER.low()))
}

/// Whether `least` ≤ `x` < ∞, in one comparison. `least` is a power of two.
#[inline(always)]
pub fn is_finite_from<T: Float>(least: T, x: T) -> bool {
    let least = least.high();
    (x.high().wrapping_sub(least) as u32) < (T::INFINITY.high() - least) as u32
}

/// −x if the top bit of `sign` is set.
#[inline(always)]
pub fn flip_sign<T: Float>(x: T, sign: i32) -> T {
    x.with_high(x.high() ^ (sign & i32::MIN))
}

/// `x`, or `limit` if that is less. A NaN stays.
#[inline(always)]
pub fn at_most<T: Float>(limit: T, x: T) -> T {
    select(x > limit, limit, x)
}
