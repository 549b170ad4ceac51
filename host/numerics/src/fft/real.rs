//! Real transforms, on any device, by way of complex ones.
//!
//! Lines of even length are read as complex lines of half that. Odd ones are given imaginary parts.

use super::complex;
use super::launch::End;
use super::passes::Passes;
use super::tables::{Table, root, table};
use super::transform::{Axis, Direction, Transform, packed};
use numerics_kernels::fft::{fft_join, fft_split};
use rustfft::FftNum;
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::{Array, ArrayViewMut, Device, Result, Strided};

pub fn frequencies(len: usize) -> usize {
    len.min(len / 2 + 1)
}

enum LastAxis<T> {
    /// One pass on a GPU, which also splits or joins the frequencies.
    Fused(Box<Passes<T>>),
    /// A complex transform of half the length.
    Even(Box<dyn Transform<T>>),
    /// One of the whole length.
    Odd(Box<dyn Transform<T>>),
}

impl<T: Real + FftNum> LastAxis<T> {
    fn new(device: &Device, lines: usize, len: usize) -> Result<Self> {
        if !len.is_multiple_of(2) {
            return complex::plan(device, &[lines, len], &[1]).map(Self::Odd);
        }
        match Passes::new(device, Axis { outer: lines, len: len / 2, inner: 1 })? {
            Some(passes) if passes.single().is_some() => Ok(Self::Fused(Box::new(passes))),
            Some(passes) => Ok(Self::Even(Box::new(passes))),
            None => complex::plan(device, &[lines, len / 2], &[1]).map(Self::Even),
        }
    }
}

pub struct RealTransform<T> {
    lines: usize,
    len: usize,
    last_axis: LastAxis<T>,
    /// Works on the spectrum.
    other_axes: Option<Box<dyn Transform<T>>>,
    roots: Table<T>,
}

impl<T: Real + FftNum> RealTransform<T> {
    pub fn new(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Self> {
        let last = shape.len() - 1;
        let (lines, len) = (shape[..last].iter().product(), shape[last]);
        let spectrum = [&shape[..last], &[frequencies(len)]].concat();
        let others: Vec<_> = axes.iter().copied().filter(|&axis| axis != last).collect();
        Ok(Self {
            lines,
            len,
            last_axis: LastAxis::new(device, lines, len)?,
            other_axes: (!others.is_empty())
                .then(|| complex::plan(device, &spectrum, &others))
                .transpose()?,
            roots: table(device, if len.is_multiple_of(2) { frequencies(len) } else { 0 }, &|k| {
                root(k, len)
            })?,
        })
    }

    fn spectrum_shape(&self) -> [usize; 2] {
        [self.lines, frequencies(self.len)]
    }

    /// Along the last axis.
    ///
    /// # Safety
    /// As for [`Transform::run`].
    unsafe fn forward(&self, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let (device, shape, forward) = (self.roots.device(), self.spectrum_shape(), Direction::Forward);
        // SAFETY: the caller's arrays, with the shapes that each plan was made for.
        unsafe {
            let mut spectrum = packed(device, to, shape);
            match &self.last_axis {
                LastAxis::Fused(passes) => {
                    passes.run_between(forward, End::half_spectrum(to, &self.roots), End::plain(from))
                }
                LastAxis::Even(plan) => {
                    let mut pairs = Array::unwritten(device, [self.lines, self.len / 2])?;
                    plan.run(forward, pairs.as_mut_ptr(), from)?;
                    device.run(fft_split::<T>, shape, (&mut spectrum, &pairs, &self.roots))
                }
                LastAxis::Odd(plan) => {
                    let mut whole = Array::zeros(device, [self.lines, self.len])?;
                    real_parts(&mut whole)?.copy_from(&packed(
                        device,
                        from.cast(),
                        [self.lines * self.len],
                    ))?;
                    plan.run(forward, whole.as_mut_ptr(), whole.as_mut_ptr())?;
                    spectrum.copy_from(&whole.view().slice([0..shape[0], 0..shape[1]])?)
                }
            }
        }
    }

    /// Along the last axis.
    ///
    /// # Safety
    /// As for [`Transform::run`].
    unsafe fn inverse(&self, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let (device, inverse) = (self.roots.device(), Direction::Inverse);
        // SAFETY: the caller's arrays, with the shapes that each plan was made for.
        unsafe {
            let join_and_run = |plan: &dyn Transform<T>, joined, len| {
                let (shape, spectrum) = ([self.lines, len], packed(device, from, self.spectrum_shape()));
                let arguments = (&mut packed(device, joined, shape), &spectrum, &self.roots, self.len);
                device.run(fft_join::<T>, shape, arguments)?;
                plan.run(inverse, joined, joined)
            };
            match &self.last_axis {
                LastAxis::Fused(passes) => {
                    passes.run_between(inverse, End::plain(to), End::half_spectrum(from, &self.roots))
                }
                LastAxis::Even(plan) => join_and_run(&**plan, to, self.len / 2),
                LastAxis::Odd(plan) => {
                    let mut whole = Array::unwritten(device, [self.lines, self.len])?;
                    join_and_run(&**plan, whole.as_mut_ptr(), self.len)?;
                    packed(device, to.cast(), [whole.len()]).copy_from(&real_parts(&mut whole)?)
                }
            }
        }
    }
}

fn real_parts<T: Real>(array: &mut Array<Complex<T>, 2>) -> Result<ArrayViewMut<'_, T, 1, Strided>> {
    let first = array.as_mut_ptr().cast();
    // SAFETY: each element is two `T`, and the array is borrowed exclusively.
    unsafe { packed(array.device(), first, [array.len(), 2]) }.index_axis(1, 0)
}

impl<T: Real + FftNum> Transform<T> for RealTransform<T> {
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        // SAFETY: the caller's promise, and `partial` has the spectrum's shape.
        unsafe {
            match (direction, &self.other_axes) {
                (Direction::Forward, others) => {
                    self.forward(to, from)?;
                    others.as_ref().map_or(Ok(()), |others| others.run(direction, to, to))
                }
                (Direction::Inverse, None) => self.inverse(to, from),
                (Direction::Inverse, Some(others)) => {
                    let mut partial = Array::unwritten(self.roots.device(), self.spectrum_shape())?;
                    others.run(direction, partial.as_mut_ptr(), from)?;
                    self.inverse(to, partial.as_mut_ptr())
                }
            }
        }
    }
}
