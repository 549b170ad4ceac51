//! Numbers as unsigned words in the same order.

use crate::digits;
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::Number;

/// How a number becomes a word that sorts as it does. All zeros change nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Order {
    /// The bits to flip.
    pub always: u64,
    pub if_negative: u64,
    /// What is then taken away, so that −∞ becomes 0 and negative NaNs wrap to the top.
    pub least: u64,
    /// The word of the greatest number. All above it are NaNs.
    pub greatest: u64,
}

impl Order {
    pub const fn of_integers(sign: u64) -> Self {
        Self { always: sign, if_negative: 0, least: 0, greatest: u64::MAX }
    }

    pub const fn of_floats(sign: u64, infinity: u64) -> Self {
        Self { always: sign, if_negative: u64::MAX, least: sign - 1 - infinity, greatest: 2 * infinity + 1 }
    }
}

/// `u32` or `u64`.
pub trait Word: Number {
    const DIGITS: u32;

    /// Byte `position`, from the least significant.
    fn digit(self, position: u32) -> u32;
    /// What a word sorts as: all NaNs alike, so that they keep their order.
    fn ranked(self, greatest: u64) -> Self;
    fn encode(self, order: Order) -> Self;
    fn decode(self, order: Order) -> Self;
}

macro_rules! words {
    ($($word:ident, $signed:ident;)*) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Word for $word {
            const DIGITS: u32 = $word::BITS / 8;

            #[inline(always)]
            fn digit(self, position: u32) -> u32 {
                let half = if (Self::DIGITS > 4) & (position >= 4) { self as u64 >> 32 } else { self as u64 };
                digits::byte(half as u32, position % 4)
            }
            #[inline(always)]
            fn ranked(self, greatest: u64) -> Self {
                if self > greatest as Self { Self::MAX } else { self }
            }
            #[inline(always)]
            fn encode(self, order: Order) -> Self {
                let negative = (self as $signed >> ($word::BITS - 1)) as Self;
                (self ^ (order.always as Self | (negative & order.if_negative as Self))).wrapping_sub(order.least as Self)
            }
            #[inline(always)]
            fn decode(self, order: Order) -> Self {
                let word = self.wrapping_add(order.least as Self);
                let negative = !(word as $signed >> ($word::BITS - 1)) as Self;
                word ^ (order.always as Self | (negative & order.if_negative as Self))
            }
        }
    )*};
}
words! {
    u32, i32;
    u64, i64;
}
