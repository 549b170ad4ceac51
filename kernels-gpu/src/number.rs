//! The primitive numbers, for generic kernels.

use crate::math::Functions;
use bytemuck::Pod;
use core::fmt::{Debug, Display};
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

mod sealed {
    pub trait Sealed {}
}

/// A primitive integer or float.
pub trait Number:
    Pod
    + Send
    + Sync
    + Debug
    + Display
    + PartialOrd
    + sealed::Sealed
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The least value: −∞ for a float.
    const LEAST: Self;
    /// The greatest value: +∞ for a float.
    const GREATEST: Self;

    /// `value as Self`.
    fn from_f64(value: f64) -> Self;
    /// `value as Self`.
    fn from_usize(value: usize) -> Self;
    /// `self as f64`.
    fn to_f64(self) -> f64;
    /// The sum, which for integers wraps in every build profile.
    fn wrapping_add(self, other: Self) -> Self;
    /// The product, which for integers wraps in every build profile.
    fn wrapping_mul(self, other: Self) -> Self;

    /// Whether this is a NaN.
    #[inline(always)]
    #[allow(clippy::eq_op)]
    fn is_nan(self) -> bool {
        self != self
    }
}

/// `f32` or `f64`: what the functions of [`math`](crate::math) take.
pub trait Real: Number + Neg<Output = Self> + Functions<Self> {
    /// The distance from 1 to the next larger value.
    const EPSILON: Self;
}

impl Real for f32 {
    const EPSILON: Self = f32::EPSILON;
}

impl Real for f64 {
    const EPSILON: Self = f64::EPSILON;
}

macro_rules! numbers {
    ($($type:ident)*: $least:ident, $greatest:ident, $add:ident, $mul:ident) => {$(
        impl sealed::Sealed for $type {}

        impl Number for $type {
            const ZERO: Self = 0 as $type;
            const ONE: Self = 1 as $type;
            const LEAST: Self = $type::$least;
            const GREATEST: Self = $type::$greatest;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn from_usize(value: usize) -> Self {
                value as Self
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn wrapping_add(self, other: Self) -> Self {
                $type::$add(self, other)
            }
            #[inline(always)]
            fn wrapping_mul(self, other: Self) -> Self {
                $type::$mul(self, other)
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize: MIN, MAX, wrapping_add, wrapping_mul);
numbers!(f32 f64: NEG_INFINITY, INFINITY, add, mul);
