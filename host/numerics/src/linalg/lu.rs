//! P A = L U.

use super::block::{Aligned, Block, Change, halve};
use super::condition::{Condition, norm_of, require_regular};
use super::panel::Panels;
use super::product::Product;
use super::scales::{Balance, Scales};
use super::solution::Work;
use super::triangular::{Diagonal, Triangle};
use super::{checks, determinant, native};
use numerics_kernels::linalg::{PANEL, Part, SWAP_SHARED_BYTES, SWAP_THREADS, TRIANGLE, swap_rows};
use std::ops::Range;
use warpweft_kernels::Real;
use warpweft_runtime::library::{Engine, require_room};
use warpweft_runtime::storage::Storage;
use warpweft_runtime::{Array, Dense, Error, Grid, Layout, Result};

/// The factorisation P A = L U of a square matrix, with partial pivoting.
///
/// Rows whose sizes differ more than 256-fold are scaled before the pivots are chosen.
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
    /// Of the balanced matrix.
    factors: Aligned<T>,
    balance: Balance,
    order: Array<u32, 1>,
    diagonal: Vec<T>,
    swaps: usize,
    condition: Condition,
}

impl<T: Real> Lu<T> {
    /// Factors a copy of `a`, and waits for the result.
    ///
    /// # Errors
    /// [`Error::Singular`] for a pivot that is exactly 0, and [`Error::NotFinite`].
    pub fn new(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<Self> {
        Self::of(checks::square("Lu", a)?)
    }

    pub(super) fn of(a: Block<T>) -> Result<Self> {
        let balance = Balance::new(a, &checks::finite_columns(a)?)?;
        if balance.is_plain() {
            return Self::balanced(a, balance);
        }
        // No one way to scale suits every matrix, and only the factors show whether one does.
        let merit = |attempt: &Result<Self>| match attempt {
            Ok(lu) => lu.reciprocal_condition(),
            Err(_) => Ok(0.0),
        };
        let [first, second] = balance.and_rows_first(a)?;
        let mut best = Self::balanced(a, first);
        for balance in [Some(second), None] {
            let is_settled = !matches!(best, Ok(_) | Err(Error::Singular { .. } | Error::NotFinite { .. }));
            if is_settled || merit(&best)? > T::EPSILON.to_f64().sqrt() {
                break;
            }
            let other = Self::balanced(a, balance.map_or_else(|| Balance::by_logarithms(a), Ok)?);
            // Trying again must not let rounding talk a singular matrix into passing.
            if merit(&other)? > 16.0 * merit(&best)?.max(T::EPSILON.to_f64()) {
                best = other;
            }
        }
        best
    }

    fn balanced(a: Block<T>, balance: Balance) -> Result<Self> {
        let factors = Aligned::copy_of(a, Part::WHOLE, Change::scaling(&balance.rows, &balance.columns))?;
        // SAFETY: the copy is ours.
        let (order, swaps) = unsafe {
            match a.device.engine() {
                Engine::Native(cpu) => native::lu(cpu, factors.block()),
                Engine::Gpu(hardware) => {
                    factor_on_gpu(factors.block(), Panels::for_lu(a.device, hardware, a.shape()[0])?)?
                }
            }
        };
        // Elimination carries whatever is not finite to the diagonal.
        let diagonal = factors.block().diagonal().to_vec()?;
        // A pivot whose reciprocal overflows is as good as 0 beside elements near 1.
        let vanishes = |pivot: T| !(T::ONE / pivot).to_f64().is_finite() && !pivot.is_nan();
        match diagonal.iter().position(|&pivot| vanishes(pivot) || !pivot.to_f64().is_finite()) {
            Some(pivot) if vanishes(diagonal[pivot]) => {
                Err(Error::Singular { pivot, reciprocal_condition: 0.0 })
            }
            Some(pivot) => Err(Error::NotFinite { pivot, cause: "the factors overflow" }),
            None => {
                let order = Array::from_slice(a.device, order.len(), &order)?;
                Ok(Self { order, factors, balance, diagonal, swaps, condition: Condition::default() })
            }
        }
    }

    /// The lower triangular factor, which has ones on its diagonal.
    pub fn l(&self) -> Result<Array<T, 2>> {
        let rows = self.ordered_row_scales()?;
        self.part(Part::UNIT_LOWER, Change::scaling(&rows.inverse()?, &rows))
    }

    /// The upper triangular factor.
    pub fn u(&self) -> Result<Array<T, 2>> {
        self.part(
            Part::UPPER,
            Change::scaling(&self.ordered_row_scales()?.inverse()?, &self.balance.columns.inverse()?),
        )
    }

    /// P: row `i` of L U is row `row_order()[i]` of A.
    pub fn row_order(&self) -> &Array<u32, 1> {
        &self.order
    }

    /// An estimate of 1 / (‖A‖ ‖A⁻¹‖) in the maximum norm, after scaling the rows and columns. A solution
    /// loses about as many digits as this has leading zeros. It is worked out once, in O(n²).
    pub fn reciprocal_condition(&self) -> Result<f64> {
        self.condition.get(|| {
            let factors = self.factors.block();
            factors.device.require_not_recording("Lu::reciprocal_condition")?;
            // SAFETY: the vectors are the estimate's own. The order of the rows does not change the norm.
            let apply = |x: Block<T>, transposed| unsafe { self.substitute(x, transposed) };
            Ok(self.balance.norm * norm_of(factors.device, self.diagonal.len(), apply)?)
        })
    }

    /// The x with A x = b, where `b` is a vector or has a column for each right-hand side. It waits for the result.
    ///
    /// # Errors
    /// [`Error::Singular`] if [`reciprocal_condition`](Self::reciprocal_condition) is below `T::EPSILON`,
    /// and [`Error::NotFinite`] if x is not.
    pub fn solve<const R: usize>(&self, b: &Dense<impl Storage, T, R, impl Layout>) -> Result<Array<T, R>> {
        checks::right_hand_side("Lu::solve", self.factors.block(), b)?;
        self.require_regular()?;
        self.solve_regardless(b)
    }

    /// [`solve`](Self::solve), however near to singular A is: for inverse iteration, say.
    pub fn solve_regardless<const R: usize>(
        &self,
        b: &Dense<impl Storage, T, R, impl Layout>,
    ) -> Result<Array<T, R>> {
        let rhs = checks::right_hand_side("Lu::solve", self.factors.block(), b)?;
        let work = Work::new(rhs, self.diagonal.len(), Some(&self.order), Some(&self.balance.rows))?;
        // SAFETY: the work is ours.
        unsafe { self.substitute(work.columns.block(), false) }?;
        work.finish(b.shape(), None, Some(&self.balance.columns))
    }

    /// A⁻¹. It fails as [`solve`](Self::solve) does.
    pub fn inverse(&self) -> Result<Array<T, 2>> {
        self.solve(&self.part(Part::IDENTITY, Change::NONE)?)
    }

    /// det A. It overflows or underflows only if the result does.
    pub fn determinant(&self) -> T {
        let product: T = determinant::product(self.factors_of_determinant());
        if self.swaps.is_multiple_of(2) { product } else { -product }
    }

    /// ln |det A|, for a determinant that is out of range; that still has the right sign.
    pub fn ln_abs_determinant(&self) -> T {
        determinant::ln_abs_product(self.factors_of_determinant())
    }

    pub(super) fn require_regular(&self) -> Result<()> {
        require_regular::<T>(
            self.reciprocal_condition()?,
            1.0,
            self.diagonal.iter().map(|pivot| pivot.to_f64()),
        )
    }

    /// The x with Aᵀ x = b.
    pub(super) fn solve_transposed(&self, b: Block<T>) -> Result<Array<T, 2>> {
        let work = Work::new(b, self.diagonal.len(), None, Some(&self.balance.columns))?;
        // SAFETY: the work is ours.
        unsafe { self.substitute(work.columns.block(), true) }?;
        work.finish(b.shape(), Some(&inverse_order(&self.order)?), Some(&self.ordered_row_scales()?))
    }

    /// Replaces `x` by (L U)⁻¹ x, or by (L U)⁻ᵀ x.
    ///
    /// # Safety
    /// `x` is written: see [`Block`].
    unsafe fn substitute(&self, x: Block<T>, transposed: bool) -> Result<()> {
        let factors = self.factors.block();
        let (l, u) = (Triangle::lower(factors, Diagonal::Ones), Triangle::upper(factors, Diagonal::Stored));
        let triangles = if transposed { [u.transposed(), l.transposed()] } else { [l, u] };
        // SAFETY: the caller's promise.
        triangles.into_iter().try_for_each(|triangle| unsafe { triangle.solve(x) })
    }

    fn factors_of_determinant(&self) -> impl Iterator<Item = f64> {
        let scales = self.balance.rows.values.iter().chain(&self.balance.columns.values);
        self.diagonal.iter().map(|pivot| pivot.to_f64()).chain(scales.map(|scale| scale.recip()))
    }

    fn ordered_row_scales(&self) -> Result<Scales> {
        let scale = |row: u32| self.balance.rows.values[row as usize];
        Scales::new(self.order.device(), self.order.to_vec()?.into_iter().map(scale).collect())
    }

    fn part(&self, part: Part, change: Change) -> Result<Array<T, 2>> {
        self.order.device().require_not_recording("Lu")?;
        self.factors.block().to_array(self.factors.block().shape(), part, change)
    }
}

/// The order that undoes this one.
pub(super) fn inverse_order(order: &Array<u32, 1>) -> Result<Array<u32, 1>> {
    require_room(2 * size_of::<u32>() * order.len())?;
    let mut inverse = vec![0; order.len()];
    (0..).zip(order.to_vec()?).for_each(|(to, from)| inverse[from as usize] = to);
    Array::from_slice(order.device(), inverse.len(), &inverse)
}

/// Returns the order of the rows and the number of swaps.
///
/// # Safety
/// `a` is written: see [`Block`].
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
    ///
    /// # Safety
    /// As for [`factor_on_gpu`].
    unsafe fn factor(&mut self, Range { start, end }: Range<usize>) -> Result<()> {
        let (a, device) = (self.a, self.a.device);
        // SAFETY: the caller's promise; the blocks that are written are apart from those read.
        unsafe {
            if end - start <= PANEL {
                self.panels.lu(a.rows(start..).columns(start..end), start, &mut self.pivots)?;
                let grid = Grid::new(a.shape()[1].div_ceil(PANEL) as u32, SWAP_THREADS)
                    .shared_bytes(SWAP_SHARED_BYTES);
                return device.launch(swap_rows::<T>, grid, (a.matrix, start, &self.pivots));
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
