//! Which scans are compiled.

use super::Job;
use crate::launch::{End, Then, Unchecked};
use crate::raw::Pointer;
use crate::{Compiled, Kernel, Operator, Sum};
use bytemuck::Pod;

/// An [`Operator`] whose scan over `T` is compiled: [`Sum`] over 32- and 64-bit numbers, and
/// whatever a kernel crate lists with [`scans!`](crate::scans).
///
/// # Safety
/// Only that macro implements it.
// The kernel is an associated type because the orphan rule lets a user's crate implement this
// trait for its own operator or element, but not `Compiled` for a kernel of this crate.
pub unsafe trait Scan<T: Pod>: Operator<T> {
    #[doc(hidden)]
    type Kernel: Kernel<Mode = Unchecked, Index = (), Params = Params> + Compiled;
}

/// They do not name the element, so that types with the same sums can share a kernel.
type Params = Then<Pointer<u8, false>, Then<Pointer<u8, true>, Then<Pointer<u64, true>, Then<Job, End>>>>;

/// Compiles the scans of an [`Operator`] over some element types, of at most 128 bytes and aligned
/// to at most 16. A scan that is not listed does not compile.
///
/// The operator must be associative, and need not be commutative.
///
/// ```
/// use warpweft_kernels::{scans, Max, Operator};
///
/// /// Carries the last value that is not 0 forward.
/// #[derive(Clone, Copy)]
/// pub struct Latest;
///
/// impl Operator<u32> for Latest {
///     fn identity() -> u32 {
///         0
///     }
///     fn combine(earlier: u32, later: u32) -> u32 {
///         if later == 0 { earlier } else { later }
///     }
/// }
///
/// scans!(Latest: u32);
///
/// // Where neither the operator nor the element is this crate's own, Rust asks for a new name.
/// scans!(pub struct Peak = Max: f32, f64);
/// ```
#[macro_export]
macro_rules! scans {
    ($(#[$attribute:meta])* $vis:vis struct $name:ident = $operator:ty: $($element:ty),+ $(,)?) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default)]
        $vis struct $name;

        $(impl $crate::Operator<$element> for $name {
            #[inline(always)]
            fn identity() -> $element {
                <$operator as $crate::Operator<$element>>::identity()
            }
            #[inline(always)]
            fn combine(a: $element, b: $element) -> $element {
                <$operator as $crate::Operator<$element>>::combine(a, b)
            }
        })+
        $crate::scans!($name: $($element),+);
    };
    ($operator:ty: $($element:ty),+ $(,)?) => {
        #[allow(dead_code)]
        const _: () = {
            #[allow(clippy::missing_safety_doc)] // It is that of `scan_tile`.
            // No `$crate` in the function: its tokens make the entry point's name.
            #[$crate::raw_kernel(instances($(<$element, $operator>),+))]
            pub unsafe fn scan<T: ::warpweft_kernels::Pod, O: ::warpweft_kernels::Operator<T> + 'static>(
                from: *const u8,
                to: *mut u8,
                tree: *mut u64,
                job: ::warpweft_kernels::__private::Job,
            ) {
                ::warpweft_kernels::__private::scan_tile::<T, O>(from.cast(), to.cast(), tree, job)
            }

            $(
                assert!(
                    ::core::matches!(::core::mem::size_of::<$element>(), 1..=128)
                        && ::core::mem::align_of::<$element>() <= 16,
                    "a scan's element has from 1 to 128 bytes, and is aligned to at most 16"
                );
                // SAFETY: the kernel is this operator's, over this element.
                unsafe impl $crate::Scan<$element> for $operator {
                    type Kernel = ScanKernel<$element, $operator>;
                }
            )+
        };
    };
}

scans!(Sum: u32, u64, f32, f64);

macro_rules! same_sums {
    ($($element:ty = $unsigned:ty),*) => {$(
        // SAFETY: the two have one size, and their wrapping sums have the same bits.
        unsafe impl Scan<$element> for Sum {
            type Kernel = <Sum as Scan<$unsigned>>::Kernel;
        }
    )*};
}
same_sums!(i32 = u32, i64 = u64);
#[cfg(target_pointer_width = "64")]
same_sums!(usize = u64, isize = u64);
