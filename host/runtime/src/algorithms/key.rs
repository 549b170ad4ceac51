//! The numbers that can be sorted and binned.

use super::Line;
use crate::{Array, Result};
use runtime_kernels::histogram::Bins;
use runtime_kernels::key::Order;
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
        counts: Line<u64>,
    ) -> Result<()>;
}

macro_rules! keys {
    ($($key:ty as $binned:ty: $order:expr;)*) => {$(
        impl Key for $key {}

        impl Sealed for $key {
            const ORDER: Order = $order;

            #[inline]
            fn launch_histogram(values: Line<Self>, edges: &Array<Self, 1>, bins: Bins, counts: Line<u64>) -> Result<()> {
                super::histogram::launch::<$binned>(edges.device(), values.cast(), Line::of(edges).cast(), bins, counts)
            }
        }
    )*};
}
keys! {
    u32 as u32: Order::of_integers(0);
    i32 as i32: Order::of_integers(1 << 31);
    f32 as f32: Order::of_floats(1 << 31, f32::INFINITY.to_bits() as u64);
    u64 as u64: Order::of_integers(0);
    i64 as i64: Order::of_integers(1 << 63);
    f64 as f64: Order::of_floats(1 << 63, f64::INFINITY.to_bits());
}
#[cfg(target_pointer_width = "64")]
keys! {
    usize as u64: Order::of_integers(0);
    isize as i64: Order::of_integers(1 << 63);
}
