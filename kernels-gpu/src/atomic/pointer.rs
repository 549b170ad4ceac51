//! Atomic operations on pointers, with one meaning on every device.

use crate::arch::atomic::{Float, Integer, Word};
use crate::{math, Number};
use bytemuck::{cast, Pod};

/// A number that can be updated atomically: an integer of 32 or 64 bits, `f32` or `f64`.
pub trait Atomic: Number + Operations {}

pub trait Operations: Pod {
    type Bits: Word + Pod + Eq;

    /// # Safety
    /// As for [`atomic_add`].
    unsafe fn fetch_add(target: *mut Self, value: Self) -> Self;
    /// # Safety
    /// As for [`atomic_add`].
    unsafe fn fetch_min(target: *mut Self, value: Self) -> Self;
    /// # Safety
    /// As for [`atomic_add`].
    unsafe fn fetch_max(target: *mut Self, value: Self) -> Self;
}

macro_rules! integers {
    ($($type:ty: $native:ty, $bits:ty;)*) => {$(
        impl Atomic for $type {}

        impl Operations for $type {
            type Bits = $bits;
            integers!(@forward $native: fetch_add = add, fetch_min = min, fetch_max = max);
        }
    )*};
    (@forward $native:ty: $($name:ident = $instruction:ident),*) => {$(
        #[inline(always)]
        unsafe fn $name(target: *mut Self, value: Self) -> Self {
            cast(<$native as Integer>::$instruction(target.cast(), cast(value)))
        }
    )*};
}
integers! {
    u32: u32, u32;
    i32: i32, u32;
    u64: u64, u64;
    i64: i64, u64;
}
#[cfg(target_pointer_width = "64")]
integers! {
    usize: u64, u64;
    isize: i64, u64;
}

/// A subnormal is less than half a last place of any `f32` from here up, and no sum with one
/// cancels to a subnormal. So the GPU's instruction, which flushes subnormals, adds it exactly.
const UNAFFECTED_BY_FLUSHING: f32 = f32::MIN_POSITIVE * (1 << 26) as f32;

macro_rules! floats {
    ($($type:ty: $bits:ty, $least_for_instruction:expr;)*) => {$(
        impl Atomic for $type {}

        impl Operations for $type {
            type Bits = $bits;

            #[inline(always)]
            unsafe fn fetch_add(target: *mut Self, value: Self) -> Self {
                if $least_for_instruction.map_or(true, |least: Self| math::abs(value) >= least) {
                    if let Some(earlier) = Float::add(target, value) {
                        return earlier;
                    }
                }
                update(target, |earlier| earlier + value)
            }
            // Of two zeros the sign decides, so that the order of arrival does not.
            #[inline(always)]
            unsafe fn fetch_min(target: *mut Self, value: Self) -> Self {
                update(target, |earlier| match earlier == value {
                    true => Self::from_bits(earlier.to_bits() | value.to_bits()),
                    false => math::min(earlier, value),
                })
            }
            #[inline(always)]
            unsafe fn fetch_max(target: *mut Self, value: Self) -> Self {
                update(target, |earlier| match earlier == value {
                    true => Self::from_bits(earlier.to_bits() & value.to_bits()),
                    false => math::max(earlier, value),
                })
            }
        }
    )*};
}
floats! {
    f32: u32, Some(UNAFFECTED_BY_FLUSHING);
    f64: u64, None;
}

/// Replaces the value by `change` of it. Bits are compared, so a NaN ends the loop too.
///
/// # Safety
/// As for [`atomic_add`].
#[inline(always)]
unsafe fn update<T: Atomic>(target: *mut T, change: impl Fn(T) -> T) -> T {
    let target = target.cast::<T::Bits>();
    let mut seen = Word::load(target);
    loop {
        let wanted = cast(change(cast(seen)));
        if wanted == seen {
            return cast(seen);
        }
        let earlier = Word::compare_and_swap(target, seen, wanted);
        if earlier == seen {
            return cast(seen);
        }
        seen = earlier;
    }
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($target:ident $(, $operand:ident)*) $body:block)*) => {$(
        $(#[$doc])*
        ///
        /// It orders no other access: [`fence`](crate::raw::fence) does.
        ///
        /// # Safety
        /// `target` is aligned and writable, in global or shared memory, and all accesses to it
        /// at the same time are atomic.
        #[inline(always)]
        pub unsafe fn $name<T: Atomic>($target: *mut T $(, $operand: T)*) -> T $body
    )*};
}
operations! {
    /// Reads a value that other threads update.
    atomic_load(target) {
        cast(T::Bits::load(target.cast()))
    }
    /// Stores `value`, and returns the earlier value.
    atomic_swap(target, value) {
        cast(T::Bits::swap(target.cast(), cast(value)))
    }
    /// Stores `value` if the target has the bits of `expected`. Returns the earlier value either way.
    atomic_compare_and_swap(target, expected, value) {
        cast(T::Bits::compare_and_swap(target.cast(), cast(expected), cast(value)))
    }
    /// Adds `value`, and returns the earlier value. Integers wrap, and subnormals are kept.
    atomic_add(target, value) {
        T::fetch_add(target, value)
    }
    /// Keeps the lesser value, and returns the earlier one. A NaN wins, and −0 is less than +0.
    atomic_min(target, value) {
        T::fetch_min(target, value)
    }
    /// Keeps the greater value, and returns the earlier one. A NaN wins, and +0 is greater than −0.
    atomic_max(target, value) {
        T::fetch_max(target, value)
    }
}
