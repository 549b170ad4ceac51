//! What every way of transforming a packed array has in common.

use warpweft_kernels::{Complex, Real};
use warpweft_runtime::library::Out;
use warpweft_runtime::{ArrayViewMut, Device, Error, Pod, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Inverse,
}

impl Direction {
    /// What the result along an axis of this length is multiplied by.
    pub fn scale<T: Real>(self, len: usize) -> T {
        T::from_f64(if self == Self::Forward { 1.0 } else { 1.0 / len as f64 })
    }

    /// The inverse is the conjugate of the forward transform of the conjugates.
    pub fn sign<T: Real>(self) -> T {
        if self == Self::Forward { T::ONE } else { -T::ONE }
    }
}

pub trait Transform<T>: Send + Sync {
    /// # Safety
    /// Both point to arrays of the plan's device and shapes, packed in C order and aligned to a
    /// whole complex number. `to` is borrowed exclusively. They are apart, or for a complex
    /// transform the same. For a real transform one of them holds `T`.
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()>;
}

/// An array seen as having shape `[outer, len, inner]`, to be transformed along the middle.
#[derive(Clone, Copy)]
pub struct Axis {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Axis {
    pub fn elements(self) -> usize {
        self.outer * self.len * self.inner
    }
}

/// The number of complex elements of this shape, if an array can have so many.
pub fn elements_of<T>(shape: &[usize]) -> Result<usize> {
    let element_bytes = size_of::<Complex<T>>();
    match shape.iter().try_fold(element_bytes, |bytes, &extent| bytes.checked_mul(extent.max(1))) {
        Some(bytes) if bytes <= isize::MAX as usize => Ok(shape.iter().product()),
        _ => Err(Error::ShapeOverflow { shape: shape.to_vec(), element_bytes }),
    }
}

/// A packed array at `first`.
///
/// # Safety
/// It is there, on `device`, and is written only if it may be.
pub unsafe fn packed<E: Pod, const R: usize>(
    device: &Device,
    first: *mut E,
    shape: [usize; R],
) -> ArrayViewMut<'_, E, R> {
    let strides = std::array::from_fn(|axis| shape[axis + 1..].iter().product());
    // SAFETY: the caller's promise.
    unsafe { Out::from_raw_parts(device, first, shape, strides) }.into_layout().expect("its last stride is 1")
}
