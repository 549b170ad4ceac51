//! P A = L U.

use super::block::{Aligned, Block, Change, halve};
use super::panel::Panels;
use super::product::Product;
use super::triangular::{Diagonal, Triangle};
use super::{checks, determinant, native};
use crate::launch::real::for_real;
use crate::storage::Storage;
use crate::{Array, Dense, Error, Grid, Layout, Result};
use std::ops::Range;
use warpweft_kernels::__private::linalg::{
    PANEL, Part, SWAP_SHARED_BYTES, SWAP_THREADS, TRIANGLE, lu_panel, swap_rows,
};
use warpweft_kernels::Real;

/// The factorisation P A = L U of a square matrix, with partial pivoting.
///
/// ```
/// use warpweft::{Array, Device, Error, linalg::Lu};
///
/// let device = Device::cpu();
/// let lu = Lu::new(&Array::from_slice(&device, [2, 2], &[1.0, 3.0, 2.0, 2.0])?)?;
/// assert_eq!(lu.solve(&Array::from_slice(&device, 2, &[7.0, 6.0])?)?.to_vec()?, [1.0, 2.0]);
/// assert_eq!(lu.determinant(), -4.0);
///
/// let singular = Array::from_slice(&device, [2, 2], &[1.0, 2.0, 2.0, 4.0])?;
/// assert!(matches!(Lu::new(&singular), Err(Error::Singular { pivot: 1, .. })));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Lu<T> {
    factors: Aligned<T>,
    order: Array<u32, 1>,
    diagonal: Vec<T>,
    swaps: usize,
}

impl<T: Real> Lu<T> {
    /// Factors a copy of `a`, and waits for the result.
    ///
    /// # Errors
    /// [`Error::Singular`] for a pivot that is exactly 0, as in LAPACK, and [`Error::NotFinite`].
    pub fn new(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<Self> {
        let a = checks::square("Lu", a)?;
        let factors = Aligned::copy_of(a, Part::WHOLE, Change::None)?;
        // SAFETY: the copy is ours.
        let (order, swaps) = unsafe {
            match Panels::new(a.device)? {
                None => a.device.profiled("lu", || native::lu(factors.block())),
                Some(panels) => factor_on_gpu(factors.block(), panels)?,
            }
        };
        // Elimination carries whatever is not finite to the diagonal.
        let diagonal = factors.block().diagonal()?;
        match diagonal.iter().position(|&pivot| pivot == T::ZERO || !pivot.to_f64().is_finite()) {
            Some(pivot) if diagonal[pivot] == T::ZERO => Err(Error::Singular { pivot }),
            Some(pivot) => Err(Error::NotFinite { pivot }),
            None => Ok(Self {
                order: Array::from_slice(a.device, order.len(), &order)?,
                factors,
                diagonal,
                swaps,
            }),
        }
    }

    /// The lower triangular factor, which has ones on its diagonal.
    pub fn l(&self) -> Result<Array<T, 2>> {
        self.part(Part::UNIT_LOWER)
    }

    /// The upper triangular factor.
    pub fn u(&self) -> Result<Array<T, 2>> {
        self.part(Part::UPPER)
    }

    /// P: row `i` of L U is row `row_order()[i]` of A.
    pub fn row_order(&self) -> &Array<u32, 1> {
        &self.order
    }

    /// The x with A x = b, where `b` is a vector or has a column for each right-hand side.
    pub fn solve<const R: usize>(&self, b: &Dense<impl Storage, T, R, impl Layout>) -> Result<Array<T, R>> {
        let factors = self.factors.block();
        let x = checks::right_hand_side("Lu::solve", factors, b)?.to_array(
            b.shape(),
            Part::WHOLE,
            Change::OrderRows(&self.order),
        )?;
        // SAFETY: `x` is ours.
        unsafe {
            Triangle::lower(factors, Diagonal::Ones).solve(Block::of(&x))?;
            Triangle::upper(factors, Diagonal::Stored).solve(Block::of(&x))?;
        }
        Ok(x)
    }

    /// A⁻¹.
    pub fn inverse(&self) -> Result<Array<T, 2>> {
        self.solve(&self.part(Part::IDENTITY)?)
    }

    /// det A. It overflows or underflows only if the result does.
    pub fn determinant(&self) -> T {
        let product = determinant::product(self.diagonal.iter().copied());
        if self.swaps.is_multiple_of(2) { product } else { -product }
    }

    /// ln |det A|, for a determinant that is out of range; that still has the right sign.
    pub fn ln_abs_determinant(&self) -> T {
        determinant::ln_abs_product(self.diagonal.iter().copied())
    }

    fn part(&self, part: Part) -> Result<Array<T, 2>> {
        self.factors.block().to_array(self.factors.block().shape(), part, Change::None)
    }
}

/// Returns the order of the rows and the number of swaps.
unsafe fn factor_on_gpu<T: Real>(a: Block<T>, panels: Panels) -> Result<(Vec<u32>, usize)> {
    let n = a.shape()[0];
    let mut elimination = Elimination { a, panels, pivots: Array::zeros(a.device, n)? };
    if n > 0 {
        // SAFETY: the caller's promise.
        unsafe { elimination.factor(0..n) }?;
    }
    let (mut order, mut swaps): (Vec<u32>, _) = ((0..n as u32).collect(), 0);
    for (row, pivot) in elimination.pivots.to_vec()?.into_iter().enumerate() {
        let partner = row - row % PANEL + pivot as usize;
        order.swap(row, partner);
        swaps += usize::from(partner != row);
    }
    Ok((order, swaps))
}

struct Elimination<'a, T> {
    a: Block<'a, T>,
    panels: Panels,
    /// Each counts from the top of its panel.
    pivots: Array<u32, 1>,
}

impl<T: Real> Elimination<'_, T> {
    /// Factors some columns from their diagonal down, by halves. Rows are always swapped whole.
    unsafe fn factor(&mut self, Range { start, end }: Range<usize>) -> Result<()> {
        let (a, device) = (self.a, self.a.device);
        // SAFETY: the caller's promise; the blocks that are written are apart from those read.
        unsafe {
            if end - start <= PANEL {
                let panel = a.rows(start..).columns(start..end);
                self.panels.factor(panel, start, |grid, plan, mailbox| {
                    device.launch(for_real!(lu_panel::<T>), grid, (panel, plan, mailbox, &mut self.pivots))
                })?;
                let grid = Grid::new(a.shape()[1].div_ceil(PANEL) as u32, SWAP_THREADS)
                    .shared_bytes(SWAP_SHARED_BYTES);
                return device.launch(for_real!(swap_rows::<T>), grid, (a, start, &self.pivots));
            }
            let middle = start + halve(end - start, if end - start > TRIANGLE { TRIANGLE } else { PANEL });
            self.factor(start..middle)?;
            let (left, right) = (a.columns(start..middle), a.columns(middle..end));
            Triangle::lower(left.rows(start..middle), Diagonal::Ones).solve(right.rows(start..middle))?;
            Product::subtracting(right.rows(middle..), left.rows(middle..), right.rows(start..middle))
                .run()?;
            self.factor(middle..end)
        }
    }
}
