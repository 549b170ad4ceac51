//! Real transforms, on any device, by way of complex ones.
//!
//! Lines of even length are read as complex lines of half that. Odd ones are given imaginary parts.

use super::tables::{Table, root, table};
use super::transform::{Direction, Planner, Transform, packed, scratch};
use crate::{Array, ArrayViewMut, Device, Result, Strided};
use warpweft_kernels::__private::fft::{FftJoinKernel, FftSplitKernel, fft_join, fft_split};
use warpweft_kernels::{Compiled, Complex, Real};

pub fn frequencies(len: usize) -> usize {
    len.min(len / 2 + 1)
}

pub struct RealTransform<T> {
    lines: usize,
    len: usize,
    /// The length of the complex lines that stand for the real ones.
    complex_len: usize,
    last_axis: Box<dyn Transform<T>>,
    /// Works on the spectrum.
    other_axes: Option<Box<dyn Transform<T>>>,
    roots: Table<T>,
}

impl<T: Real + Planner> RealTransform<T>
where
    FftSplitKernel<T>: Compiled,
    FftJoinKernel<T>: Compiled,
{
    pub fn new(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Self> {
        let last = shape.len() - 1;
        let (lines, len) = (shape[..last].iter().product(), shape[last]);
        let (complex_len, roots) = if len.is_multiple_of(2) { (len / 2, frequencies(len)) } else { (len, 0) };
        let spectrum = [&shape[..last], &[frequencies(len)]].concat();
        let others: Vec<_> = axes.iter().copied().filter(|&axis| axis != last).collect();
        Ok(Self {
            lines,
            len,
            complex_len,
            last_axis: T::complex(device, &[lines, complex_len], &[1])?,
            other_axes: (!others.is_empty()).then(|| T::complex(device, &spectrum, &others)).transpose()?,
            roots: table(device, roots, &|k| root(k, len))?,
        })
    }

    fn spectrum_shape(&self) -> [usize; 2] {
        [self.lines, frequencies(self.len)]
    }

    unsafe fn forward(&self, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let (device, shape) = (self.roots.device(), self.spectrum_shape());
        // SAFETY: the caller's arrays, with the shapes that each plan was made for.
        unsafe {
            let mut spectrum = packed(device, to, shape);
            if self.len.is_multiple_of(2) {
                let pairs = scratch(device, [self.lines, self.complex_len])?;
                self.last_axis.run(Direction::Forward, pairs.first, from)?;
                device.run(fft_split::<T>, shape, (&mut spectrum, &pairs, &self.roots))?;
            } else {
                let mut whole = Array::zeros(device, [self.lines, self.len])?;
                real_parts(&mut whole)?.copy_from(&packed(device, from.cast(), [self.lines * self.len]))?;
                self.last_axis.run(Direction::Forward, whole.first, whole.first)?;
                spectrum.copy_from(&whole.view().slice([0..shape[0], 0..shape[1]])?)?;
            }
            self.other_axes.as_ref().map_or(Ok(()), |others| others.run(Direction::Forward, to, to))
        }
    }

    unsafe fn inverse(&self, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let (device, shape) = (self.roots.device(), [self.lines, self.complex_len]);
        // SAFETY: the caller's arrays, with the shapes that each plan was made for.
        unsafe {
            let mut partial = None;
            if let Some(others) = &self.other_axes {
                others.run(
                    Direction::Inverse,
                    partial.insert(scratch(device, self.spectrum_shape())?).first,
                    from,
                )?;
            }
            let spectrum =
                packed(device, partial.as_ref().map_or(from, |partial| partial.first), self.spectrum_shape());
            let whole = (!self.len.is_multiple_of(2)).then(|| scratch(device, shape)).transpose()?;
            let joined = whole.as_ref().map_or(to, |whole| whole.first);
            device.run(
                fft_join::<T>,
                shape,
                (&mut packed(device, joined, shape), &spectrum, &self.roots, self.len),
            )?;
            self.last_axis.run(Direction::Inverse, joined, joined)?;
            whole.map_or(Ok(()), |mut whole| {
                packed(device, to.cast(), [whole.len()]).copy_from(&real_parts(&mut whole)?)
            })
        }
    }
}

fn real_parts<T: Real>(array: &mut Array<Complex<T>, 2>) -> Result<ArrayViewMut<'_, T, 1, Strided>> {
    // SAFETY: each element is two `T`, and the array is borrowed exclusively.
    unsafe { packed(array.device(), array.first.cast(), [array.len(), 2]) }.index_axis(1, 0)
}

impl<T: Real + Planner> Transform<T> for RealTransform<T>
where
    FftSplitKernel<T>: Compiled,
    FftJoinKernel<T>: Compiled,
{
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::Forward => self.forward(to, from),
                Direction::Inverse => self.inverse(to, from),
            }
        }
    }
}
