//! Fast Fourier transforms of any length, complex and real, for `f32` and `f64`.
//!
//! The conventions are NumPy's: `forward` is X(k) = Σ x(j) e^(−2πi jk/n), and `inverse` divides by
//! n, so that it gives the input back. A plan is made once for a shape, and threads can share it.
//!
//! A transform repeats exactly on one device and build, at any thread count. The CPU and a GPU
//! agree to rounding.

mod bluestein;
mod complex;
mod cpu;
mod factors;
mod launch;
mod passes;
mod real;
mod tables;
mod transform;

use std::fmt;
use std::sync::Arc;
use transform::{Direction, Transform};
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Array, ArrayView, Dense, Device, Error, Layout, Pod, Result};

/// `f32` or `f64`.
pub trait Precision: Real + sealed::Planner {}

/// Plans for a shape that is not empty and for distinct axes of it.
type Make<T> = fn(&Device, &[usize], &[usize]) -> Result<Box<dyn Transform<T>>>;

mod sealed {
    /// Not generic, so that rustfft is compiled here, once, and not in every crate that uses it.
    pub trait Planner: Sized {
        fn planner(real: bool) -> super::Make<Self>;
    }
}

macro_rules! precisions {
    ($($type:ty)*) => {$(
        impl Precision for $type {}

        impl sealed::Planner for $type {
            #[inline(never)]
            fn planner(real: bool) -> Make<Self> {
                match real {
                    true => |device, shape, axes| Ok(Box::new(real::RealTransform::new(device, shape, axes)?)),
                    false => complex::plan,
                }
            }
        }
    )*};
}
precisions!(f32 f64);

/// A plan for transforms of complex arrays of one shape.
///
/// ```
/// use warpweft::{Array, Device, fft::Fft};
/// use warpweft_kernels::Complex;
///
/// let device = Device::cpu();
/// let mut rows = Array::from_fn(&device, [2, 4], |[row, _]| Complex::from(row as f64 + 1.0))?;
/// let plan = Fft::along(&device, [2, 4], &[1])?;
/// plan.forward_in_place(&mut rows)?;
/// assert_eq!(rows.to_vec()?, [4.0, 0.0, 0.0, 0.0, 8.0, 0.0, 0.0, 0.0].map(Complex::from));
/// # Ok::<(), warpweft::Error>(())
/// ```
#[derive(Debug)]
pub struct Fft<T, const R: usize>(Plan<T, R>);

impl<T: Precision, const R: usize> Fft<T, R> {
    /// Plans the transform along every axis.
    pub fn new(device: &Device, shape: [usize; R]) -> Result<Self> {
        Self::along(device, shape, &every_axis::<R>())
    }

    /// Plans the transform along some axes, each named once. The others hold a batch.
    pub fn along(device: &Device, shape: [usize; R], axes: &[usize]) -> Result<Self> {
        Plan::new(device, shape, axes, T::planner(false)).map(Self)
    }

    /// The shape of the arrays.
    pub fn shape(&self) -> [usize; R] {
        self.0.shape
    }

    /// Writes the transform of `signal` to `spectrum`.
    pub fn forward(
        &self,
        signal: &Dense<impl Storage, Complex<T>, R, impl Layout>,
        spectrum: &mut Dense<impl StorageMut, Complex<T>, R, impl Layout>,
    ) -> Result<()> {
        self.0.apply(Direction::Forward, signal, spectrum, [self.shape(); 2])
    }

    /// Writes the inverse transform of `spectrum` to `signal`.
    pub fn inverse(
        &self,
        spectrum: &Dense<impl Storage, Complex<T>, R, impl Layout>,
        signal: &mut Dense<impl StorageMut, Complex<T>, R, impl Layout>,
    ) -> Result<()> {
        self.0.apply(Direction::Inverse, spectrum, signal, [self.shape(); 2])
    }

    /// Replaces `data` by its transform.
    pub fn forward_in_place(
        &self,
        data: &mut Dense<impl StorageMut, Complex<T>, R, impl Layout>,
    ) -> Result<()> {
        self.0.apply_in_place(Direction::Forward, data)
    }

    /// Replaces `data` by its inverse transform.
    pub fn inverse_in_place(
        &self,
        data: &mut Dense<impl StorageMut, Complex<T>, R, impl Layout>,
    ) -> Result<()> {
        self.0.apply_in_place(Direction::Inverse, data)
    }
}

/// A plan for transforms of real arrays of one shape.
///
/// The spectrum holds frequencies 0 to n/2 of the last axis; the others are their conjugates.
///
/// ```
/// use warpweft::{Array, Device, fft::RealFft};
/// use warpweft_kernels::Complex;
///
/// let device = Device::cpu();
/// let sine = Array::from_slice(&device, 4, &[0.0, 1.0, 0.0, -1.0])?;
/// let plan = RealFft::new(&device, [4])?;
/// let mut spectrum = Array::zeros(&device, plan.spectrum_shape())?;
/// plan.forward(&sine, &mut spectrum)?;
/// assert_eq!(spectrum.to_vec()?, [Complex::ZERO, Complex::new(0.0, -2.0), Complex::ZERO]);
/// # Ok::<(), warpweft::Error>(())
/// ```
#[derive(Debug)]
pub struct RealFft<T, const R: usize>(Plan<T, R>);

impl<T: Precision, const R: usize> RealFft<T, R> {
    /// Plans the transform along every axis of real arrays of this shape.
    pub fn new(device: &Device, shape: [usize; R]) -> Result<Self> {
        Self::along(device, shape, &every_axis::<R>())
    }

    /// Plans the transform along some axes, which include the last. The others hold a batch.
    pub fn along(device: &Device, shape: [usize; R], axes: &[usize]) -> Result<Self> {
        if !axes.contains(&(R - 1)) {
            let reason = format!("a real transform includes the last axis, {}, and {axes:?} does not", R - 1);
            return Err(Error::invalid("fft", reason));
        }
        Plan::new(device, shape, axes, T::planner(true)).map(Self)
    }

    /// The shape of the real arrays.
    pub fn shape(&self) -> [usize; R] {
        self.0.shape
    }

    /// The shape of their spectra: the last extent n becomes n/2 + 1, or stays 0.
    pub fn spectrum_shape(&self) -> [usize; R] {
        let mut shape = self.shape();
        shape[R - 1] = real::frequencies(shape[R - 1]);
        shape
    }

    /// Writes the transform of `signal` to `spectrum`.
    pub fn forward(
        &self,
        signal: &Dense<impl Storage, T, R, impl Layout>,
        spectrum: &mut Dense<impl StorageMut, Complex<T>, R, impl Layout>,
    ) -> Result<()> {
        self.0.apply(Direction::Forward, signal, spectrum, [self.shape(), self.spectrum_shape()])
    }

    /// Writes the inverse transform of `spectrum` to `signal`. As in NumPy, what no real array's
    /// spectrum could hold, such as an imaginary part at frequency 0, is ignored.
    pub fn inverse(
        &self,
        spectrum: &Dense<impl Storage, Complex<T>, R, impl Layout>,
        signal: &mut Dense<impl StorageMut, T, R, impl Layout>,
    ) -> Result<()> {
        self.0.apply(Direction::Inverse, spectrum, signal, [self.spectrum_shape(), self.shape()])
    }
}

fn every_axis<const R: usize>() -> [usize; R] {
    std::array::from_fn(|axis| axis)
}

/// Checks arrays, and copies those that a [`Transform`] cannot take as they are.
struct Plan<T, const R: usize> {
    device: Device,
    shape: [usize; R],
    /// `None` for an empty shape.
    transform: Option<Arc<dyn Transform<T>>>,
}

impl<T: Precision, const R: usize> Plan<T, R> {
    fn new(device: &Device, shape: [usize; R], axes: &[usize], plan: Make<T>) -> Result<Self> {
        let elements = transform::elements_of::<T>(&shape)?;
        if (0..axes.len()).any(|at| axes[at] >= R || axes[..at].contains(&axes[at])) {
            return Err(Error::invalid("fft", format!("{axes:?} are not distinct axes of shape {shape:?}")));
        }
        let transform = (elements > 0)
            .then(|| device.unrecorded(|| plan(device, &shape, axes)))
            .transpose()?
            .map(Arc::from);
        Ok(Self { device: device.clone(), shape, transform })
    }

    /// Whether the array can be used without a copy.
    fn admit<E: Pod>(&self, array: ArrayView<E, R, impl Layout>, shape: [usize; R]) -> Result<bool> {
        self.device.require_same(array.device(), "fft")?;
        if array.shape() != shape {
            return Err(Error::shape_mismatch("fft", &array.shape(), &shape));
        }
        Ok(array.by_position().is_packed() && array.as_ptr().addr().is_multiple_of(size_of::<Complex<T>>()))
    }

    fn apply<A: Pod, B: Pod>(
        &self,
        direction: Direction,
        input: &Dense<impl Storage, A, R, impl Layout>,
        output: &mut Dense<impl StorageMut, B, R, impl Layout>,
        shapes: [[usize; R]; 2],
    ) -> Result<()> {
        let ready = [self.admit(input.view(), shapes[0])?, self.admit(output.view(), shapes[1])?];
        let Some(transform) = self.transform.clone() else { return Ok(()) };
        self.device.routine("fft", (input, output), move |(input, mut output)| {
            let input_copy = (!ready[0]).then(|| input.try_clone()).transpose()?;
            let mut output_copy =
                (!ready[1]).then(|| Array::unwritten(input.device(), output.shape())).transpose()?;
            let from = input_copy.as_ref().map_or(input.as_ptr(), Dense::as_ptr);
            let to = output_copy.as_mut().map_or(output.as_mut_ptr(), Dense::as_mut_ptr);
            // SAFETY: each was admitted, or is a copy.
            unsafe { transform.run(direction, to.cast(), from.cast_mut().cast()) }?;
            output_copy.map_or(Ok(()), |copy| output.copy_from(&copy))
        })
    }

    fn apply_in_place(
        &self,
        direction: Direction,
        data: &mut Dense<impl StorageMut, Complex<T>, R, impl Layout>,
    ) -> Result<()> {
        let ready = self.admit(data.view(), self.shape)?;
        let Some(transform) = self.transform.clone() else { return Ok(()) };
        self.device.routine("fft", data, move |mut data| {
            let mut copy = (!ready).then(|| data.try_clone()).transpose()?;
            let first = copy.as_mut().map_or(data.as_mut_ptr(), Dense::as_mut_ptr);
            // SAFETY: it was admitted, or is a copy.
            unsafe { transform.run(direction, first, first) }?;
            copy.map_or(Ok(()), |copy| data.copy_from(&copy))
        })
    }
}

impl<T, const R: usize> fmt::Debug for Plan<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} on {}", self.shape, self.device)
    }
}
