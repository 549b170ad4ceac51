//! Transforms of packed arrays. Each precision's are instantiated here, once, and not in the crates
//! that use them.

use super::bluestein::Bluestein;
use super::cpu::OnCpu;
use super::passes::Passes;
use super::real::RealTransform;
use crate::{Array, ArrayViewMut, Device, DeviceKind, Pod, Result, RowMajor};
use warpweft_kernels::__private::Geometry;
use warpweft_kernels::{Complex, Real};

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

/// Plans for a shape that is not empty and for distinct axes of it.
pub type Make<T> = fn(&Device, &[usize], &[usize]) -> Result<Box<dyn Transform<T>>>;

pub trait Planner: Sized {
    fn complex(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Box<dyn Transform<Self>>>;
    fn real(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Box<dyn Transform<Self>>>;
}

macro_rules! planners {
    ($($type:ty)*) => {$(
        impl Planner for $type {
            fn complex(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Box<dyn Transform<Self>>> {
                EachAxis::plan(device, shape, axes, |axis| {
                    Ok(if device.kind() == DeviceKind::Cpu {
                        Box::new(OnCpu::new(device, axis)?)
                    } else if let Some(passes) = Passes::new(device, axis)? {
                        Box::new(passes)
                    } else {
                        Box::new(Bluestein::new(device, axis)?)
                    })
                })
            }

            fn real(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Box<dyn Transform<Self>>> {
                Ok(Box::new(RealTransform::new(device, shape, axes)?))
            }
        }
    )*};
}
planners!(f32 f64);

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

/// One axis after another: the first fills the output, and the others work in place.
struct EachAxis<T> {
    device: Device,
    elements: usize,
    axes: Vec<Box<dyn Transform<T>>>,
}

impl<T: Real> EachAxis<T> {
    fn plan(
        device: &Device,
        shape: &[usize],
        axes: &[usize],
        plan: impl Fn(Axis) -> Result<Box<dyn Transform<T>>>,
    ) -> Result<Box<dyn Transform<T>>> {
        let elements = |extents: &[usize]| extents.iter().product();
        let axes = (0..shape.len())
            .rev()
            .filter(|axis| axes.contains(axis) && shape[*axis] > 1)
            .map(|at| {
                plan(Axis {
                    outer: elements(&shape[..at]),
                    len: shape[at],
                    inner: elements(&shape[at + 1..]),
                })
            })
            .collect::<Result<_>>()?;
        Ok(Box::new(Self { device: device.clone(), elements: elements(shape), axes }))
    }
}

impl<T: Real> Transform<T> for EachAxis<T> {
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.axes.is_empty() && to != from {
                packed(&self.device, to, [self.elements]).copy_from(&packed(
                    &self.device,
                    from,
                    [self.elements],
                ))?;
            }
            let mut axes = self.axes.iter().enumerate();
            axes.try_for_each(|(done, axis)| axis.run(direction, to, if done == 0 { from } else { to }))
        }
    }
}

/// Memory from the device's pool, not yet written.
pub fn scratch<E: Pod, const R: usize>(device: &Device, shape: [usize; R]) -> Result<Array<E, R>> {
    Array::unwritten(device, shape)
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
    // SAFETY: the caller's promise.
    unsafe { ArrayViewMut::at_address(device, first, Geometry::packed::<RowMajor>(shape)) }
}
