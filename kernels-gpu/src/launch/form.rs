//! The forms in which a loop is compiled for a GPU. They give the same results.

use crate::arch::{self, hints};
use crate::index::Axes;
use core::mem::{align_of, size_of};

#[derive(Clone, Copy)]
pub struct Form {
    /// The launch is [narrow](super::Launch::is_narrow), so the compiler can drop checks, work in 32
    /// bits and move 16 bytes at a time.
    pub narrow: bool,
    /// A thread may compute [`UNROLL`](super::UNROLL) iterations at a time.
    pub deep: bool,
}

/// The largest index, extent or stride of a narrow launch. Two of them add up within 32 bits.
const NARROW: usize = i32::MAX as usize;

impl Form {
    /// Serves every launch.
    pub const GENERAL: Self = Self { narrow: false, deep: false };

    #[inline]
    pub fn are_narrow(values: impl Axes) -> bool {
        values.as_ref().iter().all(|&value| value <= NARROW)
    }

    /// The same values, which in a narrow launch [are narrow](Self::are_narrow).
    #[inline(always)]
    pub fn values<A: Axes>(self, values: A) -> A {
        A::build(|axis| if self.narrow { values.get(axis) & NARROW } else { values.get(axis) })
    }

    /// [`values`](Self::values) for arguments of the launch, which then need no register.
    #[inline(always)]
    pub fn arguments<A: Axes>(self, values: A) -> A {
        // SAFETY: the host chose the form.
        let narrow = |axis| unsafe { hints::narrow(values.get(axis)) };
        self.values(if self.narrow { A::build(narrow) } else { values })
    }

    /// Whether an array that starts here has its elements as well aligned as their size allows.
    #[inline]
    pub fn is_aligned<T>(first: *mut T) -> bool {
        first as usize % widest_move::<T>() == 0
    }

    /// The same pointer, which in a narrow launch [is aligned](Self::is_aligned).
    #[inline(always)]
    pub fn pointer<T>(self, first: *mut T) -> *mut T {
        if arch::ON_GPU && self.narrow && widest_move::<T>() > align_of::<T>().min(8) {
            (first as usize & !(widest_move::<T>() - 1)) as *mut T
        } else {
            first
        }
    }
}

/// The largest power of 2, up to 16, that divides the size.
const fn widest_move<T>() -> usize {
    1 << (size_of::<T>() | 16).trailing_zeros()
}
