//! A = L Lᵀ.

use super::block::{Aligned, Block, Change, halve};
use super::product::Product;
use super::triangular::{Diagonal, Triangle};
use super::{checks, determinant, native};
use crate::launch::real::for_real;
use crate::storage::Storage;
use crate::{Array, Dense, Error, Grid, Layout, Result};
use warpweft_kernels::__private::linalg::{
    CHOLESKY_SHARED, Part, TRIANGLE, TRIANGLE_THREADS, cholesky_panel, place_triangles,
};
use warpweft_kernels::Real;

/// The factorisation A = L Lᵀ of a symmetric positive definite matrix.
///
/// ```
/// use warpweft::{Array, Device, Error, linalg::Cholesky};
///
/// let device = Device::cpu();
/// let a = Array::from_slice(&device, [2, 2], &[4.0, 2.0, 2.0, 17.0])?;
/// assert_eq!(Cholesky::new(&a)?.l()?.to_vec()?, [2.0, 0.0, 1.0, 4.0]);
///
/// let indefinite = Array::from_slice(&device, [2, 2], &[1.0, 2.0, 2.0, 1.0])?;
/// assert!(matches!(Cholesky::new(&indefinite), Err(Error::NotPositiveDefinite { pivot: 1, .. })));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Cholesky<T> {
    /// Lᵀ, so that the columns of L are contiguous. Its other triangle is unspecified.
    transposed: Aligned<T>,
    diagonal: Vec<T>,
}

impl<T: Real> Cholesky<T> {
    /// Factors a copy of `a`, of which only the lower triangle is read, and waits for the result.
    ///
    /// # Errors
    /// [`Error::NotPositiveDefinite`], with the first pivot that is not a positive number.
    pub fn new(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<Self> {
        let a = checks::square("Cholesky", a)?;
        let transposed = Aligned::copy_of(a.transposed(), Part::UPPER, Change::None)?;
        let l = transposed.block().transposed();
        // SAFETY: the copy is ours.
        let stopped_at = unsafe {
            match a.device.backend().hardware() {
                None => a.device.profiled("cholesky", || native::cholesky(l)),
                Some(_) => factor_on_gpu(l).map(|()| None)?,
            }
        };
        let diagonal = l.diagonal()?;
        let unusable = diagonal.iter().position(|&root| !(root > T::ZERO && root < T::GREATEST));
        match stopped_at.or(unusable) {
            Some(pivot) => Err(Error::NotPositiveDefinite { pivot }),
            None => Ok(Self { transposed, diagonal }),
        }
    }

    /// The lower triangular factor, with zeros above its diagonal.
    pub fn l(&self) -> Result<Array<T, 2>> {
        let l = self.transposed.block().transposed();
        l.to_array(l.shape(), Part::LOWER, Change::None)
    }

    /// The x with A x = b, where `b` is a vector or has a column for each right-hand side.
    pub fn solve<const R: usize>(&self, b: &Dense<impl Storage, T, R, impl Layout>) -> Result<Array<T, R>> {
        let rhs = checks::right_hand_side("Cholesky::solve", self.transposed.block(), b)?;
        self.solved(rhs.to_array(b.shape(), Part::WHOLE, Change::None)?)
    }

    /// A⁻¹.
    pub fn inverse(&self) -> Result<Array<T, 2>> {
        let factor = self.transposed.block();
        self.solved(factor.to_array(factor.shape(), Part::IDENTITY, Change::None)?)
    }

    /// det A. It overflows or underflows only if the result does.
    pub fn determinant(&self) -> T {
        determinant::product(self.diagonal.iter().flat_map(|&root| [root; 2]))
    }

    /// ln det A, for a determinant that is out of range.
    pub fn ln_determinant(&self) -> T {
        determinant::ln_abs_product(self.diagonal.iter().flat_map(|&root| [root; 2]))
    }

    fn solved<const R: usize>(&self, x: Array<T, R>) -> Result<Array<T, R>> {
        let upper = Triangle::upper(self.transposed.block(), Diagonal::Stored);
        // SAFETY: `x` is ours.
        unsafe {
            upper.transposed().solve(Block::of(&x))?;
            upper.solve(Block::of(&x))?;
        }
        Ok(x)
    }
}

/// A pivot that is not positive leaves 0 or NaN on the diagonal.
unsafe fn factor_on_gpu<T: Real>(a: Block<T>) -> Result<()> {
    let n = a.shape()[0];
    let tops = Aligned::unwritten(a.device, [TRIANGLE, n])?;
    let tops = tops.block().transposed();
    // SAFETY: the caller's promise, and `tops` is new.
    unsafe {
        factor_columns(a, tops)?;
        a.device.launch(for_real!(place_triangles::<T>), Grid::new(n as u32, TRIANGLE as u32), (a, tops))
    }
}

/// Factors the leading columns of a matrix from their diagonal down, by halves.
unsafe fn factor_columns<T: Real>(a: Block<T>, tops: Block<T>) -> Result<()> {
    let [rows, columns] = a.shape();
    // SAFETY: the caller's promise, and the halves are apart.
    unsafe {
        if columns <= TRIANGLE {
            let blocks = (rows - columns).div_ceil(TRIANGLE).max(1) as u32;
            let grid =
                Grid::new(blocks, TRIANGLE_THREADS as u32).shared_bytes(CHOLESKY_SHARED * size_of::<T>());
            return a.device.launch(for_real!(cholesky_panel::<T>), grid, (a, tops));
        }
        let half = halve(columns, TRIANGLE);
        factor_columns(a.columns(..half), tops)?;
        let (done, rest) = (a.rows(half..).columns(..half), a.rows(half..).columns(half..));
        let update = Product::subtracting(rest, done, done.rows(..columns - half).transposed());
        Product { part: Part::LOWER, ..update }.run()?;
        factor_columns(rest, tops.rows(half..))
    }
}
