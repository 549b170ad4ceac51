//! Real transforms, on any device, by way of complex ones.
//!
//! Lines of even length are read as complex lines of half that. Odd ones are given imaginary parts.

use super::launch::End;
use super::passes::Passes;
use super::tables::{Table, root, table};
use super::transform::{Axis, Direction, Planner, Transform, packed, scratch};
use crate::launch::real::for_real;
use crate::{Array, ArrayViewMut, Device, Result, Strided};
use warpweft_kernels::__private::fft::{fft_join, fft_split};
use warpweft_kernels::{Complex, Real};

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

impl<T: Real + Planner> LastAxis<T> {
    fn new(device: &Device, lines: usize, len: usize) -> Result<Self> {
        if !len.is_multiple_of(2) {
            return T::complex(device, &[lines, len], &[1]).map(Self::Odd);
        }
        match Passes::new(device, Axis { outer: lines, len: len / 2, inner: 1 })? {
            Some(passes) if passes.single().is_some() => Ok(Self::Fused(Box::new(passes))),
            Some(passes) => Ok(Self::Even(Box::new(passes))),
            None => T::complex(device, &[lines, len / 2], &[1]).map(Self::Even),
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

impl<T: Real + Planner> RealTransform<T> {
    pub fn new(device: &Device, shape: &[usize], axes: &[usize]) -> Result<Self> {
        let last = shape.len() - 1;
        let (lines, len) = (shape[..last].iter().product(), shape[last]);
        let spectrum = [&shape[..last], &[frequencies(len)]].concat();
        let others: Vec<_> = axes.iter().copied().filter(|&axis| axis != last).collect();
        Ok(Self {
            lines,
            len,
            last_axis: LastAxis::new(device, lines, len)?,
            other_axes: (!others.is_empty()).then(|| T::complex(device, &spectrum, &others)).transpose()?,
            roots: table(device, if len.is_multiple_of(2) { frequencies(len) } else { 0 }, &|k| {
                root(k, len)
            })?,
        })
    }

    fn spectrum_shape(&self) -> [usize; 2] {
        [self.lines, frequencies(self.len)]
    }

    /// Along the last axis.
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
                    let pairs = scratch(device, [self.lines, self.len / 2])?;
                    plan.run(forward, pairs.first, from)?;
                    device.run(for_real!(fft_split::<T>), shape, (&mut spectrum, &pairs, &self.roots))
                }
                LastAxis::Odd(plan) => {
                    let mut whole = Array::zeros(device, [self.lines, self.len])?;
                    real_parts(&mut whole)?.copy_from(&packed(
                        device,
                        from.cast(),
                        [self.lines * self.len],
                    ))?;
                    plan.run(forward, whole.first, whole.first)?;
                    spectrum.copy_from(&whole.view().slice([0..shape[0], 0..shape[1]])?)
                }
            }
        }
    }

    /// Along the last axis.
    unsafe fn inverse(&self, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let (device, inverse) = (self.roots.device(), Direction::Inverse);
        // SAFETY: the caller's arrays, with the shapes that each plan was made for.
        unsafe {
            let join_and_run = |plan: &dyn Transform<T>, joined, len| {
                let (shape, spectrum) = ([self.lines, len], packed(device, from, self.spectrum_shape()));
                let arguments = (&mut packed(device, joined, shape), &spectrum, &self.roots, self.len);
                device.run(for_real!(fft_join::<T>), shape, arguments)?;
                plan.run(inverse, joined, joined)
            };
            match &self.last_axis {
                LastAxis::Fused(passes) => {
                    passes.run_between(inverse, End::plain(to), End::half_spectrum(from, &self.roots))
                }
                LastAxis::Even(plan) => join_and_run(&**plan, to, self.len / 2),
                LastAxis::Odd(plan) => {
                    let mut whole = scratch(device, [self.lines, self.len])?;
                    join_and_run(&**plan, whole.first, self.len)?;
                    packed(device, to.cast(), [whole.len()]).copy_from(&real_parts(&mut whole)?)
                }
            }
        }
    }
}

fn real_parts<T: Real>(array: &mut Array<Complex<T>, 2>) -> Result<ArrayViewMut<'_, T, 1, Strided>> {
    // SAFETY: each element is two `T`, and the array is borrowed exclusively.
    unsafe { packed(array.device(), array.first.cast(), [array.len(), 2]) }.index_axis(1, 0)
}

impl<T: Real + Planner> Transform<T> for RealTransform<T> {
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
                    let partial = scratch(self.roots.device(), self.spectrum_shape())?;
                    others.run(direction, partial.first, from)?;
                    self.inverse(to, partial.first)
                }
            }
        }
    }
}
