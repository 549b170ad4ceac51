//! A = Q R.

use super::block::{Aligned, Block, Change, unwritten};
use super::householder::Reflections;
use super::triangular::{Diagonal, Triangle};
use super::{checks, determinant};
use crate::launch::real::for_real;
use crate::storage::Storage;
use crate::{Array, Dense, Error, Layout, Result};
use warpweft_kernels::__private::linalg::{Part, ROWS_PER_MAXIMUM, column_maxima};
use warpweft_kernels::Real;

/// The factorisation A = Q R of an m × n matrix, by Householder reflections.
///
/// ```
/// use warpweft::{Array, Device, linalg::Qr};
///
/// // The line nearest to (0, 1), (1, 2) and (2, 6).
/// let device = Device::cpu();
/// let a = Array::from_slice(&device, [3, 2], &[1.0, 0.0, 1.0, 1.0, 1.0, 2.0])?;
/// let b = Array::from_slice(&device, 3, &[1.0, 2.0, 6.0])?;
/// let line: Vec<f64> = Qr::new(&a)?.solve(&b)?.to_vec()?;
/// assert!((line[0] - 0.5).abs() < 1e-14 && (line[1] - 2.5).abs() < 1e-14);
/// # Ok::<(), warpweft::Error>(())
/// ```
#[derive(Debug)]
pub struct Qr<T> {
    /// Of A with its columns multiplied by `scales`, so that no square overflows or underflows.
    reflections: Reflections<T>,
    /// Powers of two, which change no digit.
    scales: Array<T, 1>,
    inverse_scales: Vec<T>,
    diagonal: Vec<T>,
}

impl<T: Real> Qr<T> {
    /// Factors a copy of `a`, which may have any shape and rank, and waits for the result.
    ///
    /// # Errors
    /// [`Error::NotFinite`], with the first column that is not.
    pub fn new(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<Self> {
        let a = Block::of(a);
        let largest = largest_in_columns(a)?;
        if let Some(pivot) = largest.iter().position(|largest| !largest.to_f64().is_finite()) {
            return Err(Error::NotFinite { pivot });
        }
        let inverse_scales: Vec<T> = largest.into_iter().map(power_of_two_near).collect();
        let scales = Array::from_fn(a.device, inverse_scales.len(), |j| T::ONE / inverse_scales[j])?;
        let reflections = Reflections::new(Aligned::copy_of(a, Part::WHOLE, Change::ScaleColumns(&scales))?)?;
        Ok(Self { diagonal: reflections.factors.block().diagonal()?, reflections, scales, inverse_scales })
    }

    /// The first min(m, n) columns of Q, which are orthonormal.
    pub fn q(&self) -> Result<Array<T, 2>> {
        let leading = self.factors().columns(..self.diagonal.len());
        let q = leading.to_array(leading.shape(), Part::IDENTITY, Change::None)?;
        // SAFETY: `q` is ours.
        unsafe { self.reflections.apply(Block::of(&q), false) }?;
        Ok(q)
    }

    /// The first min(m, n) rows of R, with zeros below the diagonal.
    pub fn r(&self) -> Result<Array<T, 2>> {
        let r = self.factors().rows(..self.diagonal.len());
        let scales = Array::from_slice(r.device, self.inverse_scales.len(), &self.inverse_scales)?;
        r.to_array(r.shape(), Part::UPPER, Change::ScaleColumns(&scales))
    }

    /// The x that makes ‖A x − b‖ least, where `b` is a vector or has a column for each right-hand
    /// side. It needs m ≥ n; [`least_squares`](super::least_squares) takes wide matrices too.
    ///
    /// # Errors
    /// [`Error::Singular`], with the first column that the earlier ones make up to within rounding.
    pub fn solve<const R: usize>(&self, b: &Dense<impl Storage, T, R, impl Layout>) -> Result<Array<T, R>> {
        let rhs = checks::right_hand_side("Qr::solve", self.factors(), b)?;
        let (r, n) = (self.invertible_r()?, self.diagonal.len());
        let work = Aligned::copy_of(rhs, Part::WHOLE, Change::None)?;
        let x = unwritten(rhs.device, with_rows(b.shape(), n))?;
        // SAFETY: both arrays are ours.
        unsafe {
            self.reflections.apply(work.block(), true)?;
            r.solve(work.block().rows(..n))?;
            self.scale_rows(Block::of(&x), work.block().rows(..n))?;
        }
        Ok(x)
    }

    /// A⁻¹, or the pseudo-inverse if m > n. It fails as [`solve`](Self::solve) does.
    pub fn inverse(&self) -> Result<Array<T, 2>> {
        let (r, q) = (self.invertible_r()?, self.q()?);
        let work = Block::of(&q).transposed();
        let inverse = unwritten(work.device, work.shape())?;
        // SAFETY: both arrays are ours.
        unsafe {
            r.solve(work)?;
            self.scale_rows(Block::of(&inverse), work)?;
        }
        Ok(inverse)
    }

    /// det A, if A is square. It overflows or underflows only if the result does.
    pub fn determinant(&self) -> Result<T> {
        checks::square("Qr::determinant", &self.factors().view())?;
        // Each reflection changes the sign.
        let pivots = self.diagonal.iter().map(|&pivot| -pivot);
        Ok(determinant::product(pivots.chain(self.inverse_scales.iter().copied())))
    }

    /// The shortest x with Aᵀ x = b, whose device and shape have been checked.
    pub(super) fn solve_transposed<const R: usize>(
        &self,
        b: &Dense<impl Storage, T, R, impl Layout>,
    ) -> Result<Array<T, R>> {
        let (r, [m, n]) = (self.invertible_r()?, self.factors().shape());
        let x = Array::zeros(b.device(), with_rows(b.shape(), m))?;
        // SAFETY: `x` is ours.
        unsafe {
            self.scale_rows(Block::of(&x).rows(..n), Block::of(b))?;
            r.transposed().solve(Block::of(&x).rows(..n))?;
            self.reflections.apply(Block::of(&x), false)?;
        }
        Ok(x)
    }

    fn factors(&self) -> Block<'_, T> {
        self.reflections.factors.block()
    }

    fn invertible_r(&self) -> Result<Triangle<'_, T>> {
        let [m, n] = self.factors().shape();
        if m < n {
            let reason = format!("a matrix of shape {:?} has too few rows; `least_squares` takes it", [m, n]);
            return Err(Error::invalid("Qr", reason));
        }
        // A scaled column is at most 2√m long, and rounding leaves a few ε of that.
        let negligible = 16.0 * T::EPSILON.to_f64() * (m as f64).sqrt();
        match self.diagonal.iter().position(|pivot| pivot.to_f64().abs() <= negligible) {
            Some(pivot) => Err(Error::Singular { pivot }),
            None => Ok(Triangle::upper(self.factors().rows(..n), Diagonal::Stored)),
        }
    }

    unsafe fn scale_rows(&self, to: Block<T>, from: Block<T>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { to.transposed().assign(from.transposed(), Part::WHOLE, Change::ScaleColumns(&self.scales)) }
    }
}

fn with_rows<const R: usize>(mut shape: [usize; R], rows: usize) -> [usize; R] {
    shape[0] = rows;
    shape
}

fn largest_in_columns<T: Real>(a: Block<T>) -> Result<Vec<T>> {
    let shape = [a.shape()[0].div_ceil(ROWS_PER_MAXIMUM).max(1), a.shape()[1]];
    let mut maxima = unwritten::<T, 2>(a.device, shape)?;
    a.device.run(for_real!(column_maxima::<T>), shape, (&mut maxima, &a.view()))?;
    if shape[0] == 1 { maxima.to_vec() } else { largest_in_columns(Block::of(&maxima)) }
}

/// The largest power of two up to `value` that is a normal number, as its inverse is.
fn power_of_two_near<T: Real>(value: T) -> T {
    let least = if size_of::<T>() == 4 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let clamped = value.to_f64().clamp(least, 1.0 / least);
    T::from_f64(f64::from_bits(clamped.to_bits() & f64::INFINITY.to_bits()))
}
