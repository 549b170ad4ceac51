use super::{Float, Integer, Word};
use cuda_std::atomic::intrinsics;

macro_rules! updates {
    ($($name:ident = $intrinsic:ident),*) => {$(
        #[inline(always)]
        unsafe fn $name(target: *mut Self, value: Self) -> Self {
            intrinsics::$intrinsic(target, value)
        }
    )*};
}

macro_rules! words {
    ($($type:ty: $load:ident, $swap:ident, $compare_and_swap:ident;)*) => {$(
        impl Word for $type {
            updates!(swap = $swap);

            #[inline(always)]
            unsafe fn load(target: *mut Self) -> Self {
                intrinsics::$load(target)
            }
            #[inline(always)]
            unsafe fn compare_and_swap(target: *mut Self, expected: Self, value: Self) -> Self {
                intrinsics::$compare_and_swap(target, expected, value)
            }
        }
    )*};
}
words! {
    u32: atomic_load_relaxed_32_device, atomic_fetch_exch_relaxed_u32_device, atomic_fetch_cas_relaxed_u32_device;
    u64: atomic_load_relaxed_64_device, atomic_fetch_exch_relaxed_u64_device, atomic_fetch_cas_relaxed_u64_device;
}

macro_rules! integers {
    ($($type:ty: $add:ident, $min:ident, $max:ident;)*) => {$(
        impl Integer for $type {
            updates!(add = $add, min = $min, max = $max);
        }
    )*};
}
integers! {
    u32: atomic_fetch_add_relaxed_u32_device, atomic_fetch_min_relaxed_u32_device, atomic_fetch_max_relaxed_u32_device;
    i32: atomic_fetch_add_relaxed_i32_device, atomic_fetch_min_relaxed_i32_device, atomic_fetch_max_relaxed_i32_device;
    u64: atomic_fetch_add_relaxed_u64_device, atomic_fetch_min_relaxed_u64_device, atomic_fetch_max_relaxed_u64_device;
    i64: atomic_fetch_add_relaxed_i64_device, atomic_fetch_min_relaxed_i64_device, atomic_fetch_max_relaxed_i64_device;
}

macro_rules! floats {
    ($($type:ty: $add:ident;)*) => {$(
        impl Float for $type {
            #[inline(always)]
            unsafe fn add(target: *mut Self, value: Self) -> Option<Self> {
                Some(intrinsics::$add(target, value))
            }
        }
    )*};
}
floats! {
    f32: atomic_fetch_add_relaxed_f32_device;
    f64: atomic_fetch_add_relaxed_f64_device;
}
