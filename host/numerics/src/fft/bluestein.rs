//! An axis whose length has a large prime factor, on a GPU or the emulator.
//!
//! With the chirp c(j) = e^(−πi j²/n), the transform is X(k) = c(k) Σ x(j) c(j) c̄(k − j): a
//! convolution, which two transforms of a longer and easier length compute. The products and the
//! padding are part of their loads and stores.

use super::launch::{End, Ends, most_lines};
use super::passes::Passes;
use super::tables::{Table, root, table};
use super::transform::{Axis, Direction, Transform, elements_of};
use rustfft::num_complex::Complex64;
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::library::require_room;
use warpweft_runtime::{Array, Device, Error, Result};

pub struct Bluestein<T> {
    padded: Passes<T>,
    chirp: Table<T>,
    /// The conjugate of the transform of c̄, over the padded length.
    filter: Table<T>,
}

/// At least 2n − 2: the chirp is even, so its two ends may share a place. A power of two while one
/// pass holds that, and then within a fifth of what is needed.
fn padded_len<T>(device: &Device, len: usize) -> usize {
    let least = 2 * len - 2;
    match least.next_power_of_two() {
        power if most_lines::<T>(device, power) > 0 => power,
        power => [9, 10, 12, 14]
            .map(|parts| power / 16 * parts)
            .into_iter()
            .find(|&len| len >= least)
            .unwrap_or(power),
    }
}

impl<T: Real> Bluestein<T> {
    pub fn new(device: &Device, axis: Axis) -> Result<Self> {
        let (n, len) = (axis.len, padded_len::<T>(device, axis.len));
        // rustfft aborts if it cannot allocate.
        require_room(len.saturating_mul(4 * size_of::<Complex64>()))?;
        elements_of::<T>(&[axis.outer, len, axis.inner])?;
        let padded = Passes::new(device, Axis { len, ..axis })?.ok_or_else(|| {
            Error::invalid("fft", format!("the padded length {len} has a large prime factor"))
        })?;
        let chirp: Vec<_> = (0..n as u128).map(|j| root((j * j % (2 * n as u128)) as usize, 2 * n)).collect();
        let filter = filter(&chirp, len);
        Ok(Self {
            padded,
            chirp: table(device, n, &|j| chirp[j])?,
            filter: table(device, len, &|k| Complex::new(filter[k].re, -filter[k].im) / len as f64)?,
        })
    }
}

/// In `f64` whatever the precision, so that it adds no error of its own.
fn filter(chirp: &[Complex<f64>], len: usize) -> Vec<Complex64> {
    let wrapped =
        |j: usize| chirp.get(j.min(len - j)).map_or(Complex64::ZERO, |c| Complex64::new(c.re, -c.im));
    let mut filter: Vec<_> = (0..len).map(wrapped).collect();
    rustfft::FftPlanner::new().plan_fft_forward(len).process(&mut filter);
    filter
}

impl<T: Real> Transform<T> for Bluestein<T> {
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let sign = direction.sign::<T>();
        let scale = Complex::new(T::ONE, -sign) * direction.scale::<T>(self.chirp.len());
        let (from, to) = (End::weighted(from, &self.chirp), End::weighted(to, &self.chirp));
        // SAFETY: the caller's arrays have an axis as long as the chirp, and `work` as the filter.
        unsafe {
            if let Some(launch) = self.padded.single().filter(|launch| launch.convolves()) {
                return launch.run(&Ends { from, sign, to, scale }, Some(&self.filter));
            }
            let mut work = Array::unwritten(self.chirp.device(), [self.padded.axis.elements()])?;
            // The product is stored conjugated, which makes the second forward transform an inverse one.
            let (filtered, conjugate) =
                (End::weighted(work.as_mut_ptr(), &self.filter), Complex::new(T::ONE, -T::ONE));
            self.padded.forward(Ends { from, sign, to: filtered, scale: conjugate })?;
            self.padded.forward(Ends { from: End::plain(work.as_mut_ptr()), sign: T::ONE, to, scale })
        }
    }
}
