use super::{Float, Integer, Word};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering::Relaxed};

macro_rules! updates {
    ($atomic:ty: $($name:ident = $method:ident),*) => {$(
        #[inline(always)]
        unsafe fn $name(target: *mut Self, value: Self) -> Self {
            (*target.cast::<$atomic>()).$method(value, Relaxed)
        }
    )*};
}

macro_rules! words {
    ($($type:ty: $atomic:ty),*) => {$(
        impl Word for $type {
            updates!($atomic: swap = swap);

            #[inline(always)]
            unsafe fn load(target: *mut Self) -> Self {
                (*target.cast::<$atomic>()).load(Relaxed)
            }
            #[inline(always)]
            unsafe fn compare_and_swap(target: *mut Self, expected: Self, value: Self) -> Self {
                (*target.cast::<$atomic>())
                    .compare_exchange(expected, value, Relaxed, Relaxed)
                    .unwrap_or_else(|earlier| earlier)
            }
        }
    )*};
}
words!(u32: AtomicU32, u64: AtomicU64);

macro_rules! integers {
    ($($type:ty: $atomic:ty),*) => {$(
        impl Integer for $type {
            updates!($atomic: add = fetch_add, min = fetch_min, max = fetch_max);
        }
    )*};
}
integers!(u32: AtomicU32, u64: AtomicU64, i32: AtomicI32, i64: AtomicI64);

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Float for $type {
            #[inline(always)]
            unsafe fn add(_: *mut Self, _: Self) -> Option<Self> {
                None
            }
        }
    )*};
}
floats!(f32, f64);
