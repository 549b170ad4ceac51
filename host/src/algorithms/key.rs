//! The numbers that can be sorted and binned.

use super::Line;
use crate::{Array, Result};
use warpweft_kernels::__private::algorithms::histogram::Bins;
use warpweft_kernels::__private::algorithms::key::Order;
use warpweft_kernels::Number;

/// An integer or float of 32 or 64 bits.
pub trait Key: Number + Sealed {}

pub trait Sealed: Sized {
    const ORDER: Order;

    /// [`super::histogram::launch`], for the type that has this one's kernel.
    fn launch_histogram(
        values: Line<Self>,
        edges: &Array<Self, 1>,
        bins: Bins,
        counts: &mut Array<u64, 1>,
    ) -> Result<()>;
}

macro_rules! keys {
    ($($key:ty as $binned:ty: $always:expr, $if_negative:expr;)*) => {$(
        impl Key for $key {}

        impl Sealed for $key {
            const ORDER: Order = Order { always: $always, if_negative: $if_negative };

            #[inline]
            fn launch_histogram(values: Line<Self>, edges: &Array<Self, 1>, bins: Bins, counts: &mut Array<u64, 1>) -> Result<()> {
                super::histogram::launch::<$binned>(values.cast(), Line::of(edges).cast(), bins, counts)
            }
        }
    )*};
}
keys! {
    u32 as u32: 0, 0;
    i32 as i32: 1 << 31, 0;
    f32 as f32: 1 << 31, u64::MAX;
    u64 as u64: 0, 0;
    i64 as i64: 1 << 63, 0;
    f64 as f64: 1 << 63, u64::MAX;
}
#[cfg(target_pointer_width = "64")]
keys! {
    usize as u64: 0, 0;
    isize as i64: 1 << 63, 0;
}
