//! Numbers as unsigned words in the same order.

use crate::arch::digits;
use crate::Number;
use bytemuck::{Pod, Zeroable};

/// The bits to flip in a number so that its word sorts as it does. All zeros change nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Order {
    pub always: u64,
    pub if_negative: u64,
}

/// `u32` or `u64`.
pub trait Word: Number {
    const DIGITS: u32;

    /// Byte `position`, from the least significant.
    fn digit(self, position: u32) -> u32;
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
            fn encode(self, order: Order) -> Self {
                let negative = (self as $signed >> ($word::BITS - 1)) as Self;
                self ^ (order.always as Self | (negative & order.if_negative as Self))
            }
            #[inline(always)]
            fn decode(self, order: Order) -> Self {
                let negative = !(self as $signed >> ($word::BITS - 1)) as Self;
                self ^ (order.always as Self | (negative & order.if_negative as Self))
            }
        }
    )*};
}
words! {
    u32, i32;
    u64, i64;
}
