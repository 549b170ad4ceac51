//! Numbers of about twice the precision, as the sum of two floats.

use super::float::Float;
use super::mul_add;
use core::ops::{Add, Mul, Neg};

#[derive(Clone, Copy)]
pub struct Wide<T> {
    pub hi: T,
    pub lo: T,
}

impl<T: Float> Wide<T> {
    #[inline(always)]
    pub fn new([hi, lo]: [T; 2]) -> Self {
        Self { hi, lo }
    }

    /// a + b exactly.
    #[inline(always)]
    pub fn sum(a: T, b: T) -> Self {
        let hi = a + b;
        let from_b = hi - a;
        Self { hi, lo: (a - (hi - from_b)) + (b - from_b) }
    }

    /// The same, where `large` is a multiple of the last place of `small`.
    #[inline(always)]
    pub fn ordered_sum(large: T, small: T) -> Self {
        let hi = large + small;
        Self { hi, lo: (large - hi) + small }
    }

    /// a b exactly.
    #[inline(always)]
    pub fn product(a: T, b: T) -> Self {
        let hi = a * b;
        Self { hi, lo: mul_add(a, b, -hi) }
    }

    /// Adds a number so small that the low part can take it.
    #[inline(always)]
    pub fn plus_small(self, small: T) -> Self {
        Self { hi: self.hi, lo: self.lo + small }
    }

    /// The same number, with as little as possible in the low part.
    #[inline(always)]
    pub fn normalised(self) -> Self {
        Self::ordered_sum(self.hi, self.lo)
    }

    #[inline(always)]
    pub fn rounded(self) -> T {
        self.hi + self.lo
    }

    /// The quotient of two normalised numbers, rounded.
    #[inline(always)]
    pub fn over(self, divisor: Self) -> T {
        let reciprocal = T::ONE / divisor.hi;
        let quotient = self.hi * reciprocal;
        let left = mul_add(-quotient, divisor.hi, self.hi) + mul_add(-quotient, divisor.lo, self.lo);
        mul_add(left, reciprocal, quotient)
    }
}

impl<T: Float> Add for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::sum(self.hi, other.hi).plus_small(self.lo + other.lo)
    }
}

impl<T: Float> Mul<T> for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let Self { hi, lo } = Self::product(self.hi, factor);
        Self { hi, lo: mul_add(self.lo, factor, lo) }
    }
}

impl<T: Float> Neg for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo }
    }
}
