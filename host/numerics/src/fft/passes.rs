//! An axis whose length has only small prime factors, on a GPU or the emulator.

use super::factors;
use super::launch::{End, Ends, LEAST_RUN_BYTES, Launch, most_lines};
use super::transform::{Axis, Direction, Transform};
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::{Array, Device, Result};

/// To save a pass, interleaved lines may be read a sector at a time: 0.49 ms for 4096² in `f64` on
/// an H100, and 0.57 with the further pass.
const ONE_PASS_RUN_BYTES: usize = 32;

pub struct Passes<T> {
    pub axis: Axis,
    earlier: Vec<Launch<T>>,
    last: Launch<T>,
}

impl<T: Real> Passes<T> {
    /// `None` if the length is 1 or has a large prime factor, or on the CPU.
    pub fn new(device: &Device, axis: Axis) -> Result<Option<Self>> {
        let holds = |len, lines: usize| most_lines::<T>(device, len) >= lines;
        let lines_in = |bytes: usize| bytes / size_of::<Complex<T>>();
        let fit = |lens: &[usize]| match lens {
            [len] => holds(*len, axis.inner.min(lines_in(ONE_PASS_RUN_BYTES))),
            _ => lens.iter().all(|&len| holds(len, lines_in(LEAST_RUN_BYTES))),
        };
        let lens = factors::split(axis.len, fit).unwrap_or_default();
        let mut earlier = (0..lens.len())
            .map(|at| Launch::new(device, axis, lens[..at].iter().product(), lens[at]))
            .collect::<Result<Vec<_>>>()?;
        Ok(earlier.pop().map(|last| Self { axis, earlier, last }))
    }

    /// The pass, if there is only one.
    pub fn single(&self) -> Option<&Launch<T>> {
        self.earlier.is_empty().then_some(&self.last)
    }

    /// # Safety
    /// As for [`Transform::run`]. Ends whose axes differ in length are apart.
    pub unsafe fn forward(&self, Ends { mut from, mut sign, to, scale }: Ends<T>) -> Result<()> {
        let to_has_room = to.table.is_none_or(|table| table.len() == self.axis.len);
        // Only the last pass can work in place.
        let mut _holds_from = None;
        for launch in &self.earlier {
            let mut spare = (!to_has_room || from.first == to.first)
                .then(|| Array::unwritten(launch.device(), [self.axis.elements()]))
                .transpose()?;
            let next = spare.as_mut().map_or(to.first, Array::as_mut_ptr);
            let ends = Ends { from, sign, to: End::plain(next), scale: Complex::new(T::ONE, T::ONE) };
            // SAFETY: the caller's promise, and `next` has room and is apart from `from`.
            unsafe { launch.run(&ends, None) }?;
            (from, sign, _holds_from) = (ends.to, T::ONE, spare);
        }
        // SAFETY: the caller's promise.
        unsafe { self.last.run(&Ends { from, sign, to, scale }, None) }
    }

    /// [`Transform::run`] with ends of any form.
    ///
    /// # Safety
    /// As for [`Self::forward`].
    pub unsafe fn run_between(&self, direction: Direction, to: End<T>, from: End<T>) -> Result<()> {
        let sign = direction.sign();
        let scale = Complex::new(T::ONE, sign) * direction.scale::<T>(self.axis.len);
        // SAFETY: the caller's promise.
        unsafe { self.forward(Ends { from, sign, to, scale }) }
    }
}

impl<T: Real> Transform<T> for Passes<T> {
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run_between(direction, End::plain(to), End::plain(from)) }
    }
}
