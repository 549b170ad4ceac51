//! A = Q R.

use super::block::{Aligned, Block, Change};
use super::condition::{Condition, norm_of, require_regular};
use super::householder::Reflections;
use super::scales::{Scales, sizes};
use super::solution::{Work, finite, with_rows};
use super::triangular::{Diagonal, Triangle};
use super::weighted::Weighted;
use super::{checks, determinant};
use numerics_kernels::linalg::{Part, size_range};
use warpweft_kernels::Real;
use warpweft_runtime::storage::Storage;
use warpweft_runtime::{Array, Dense, Error, Layout, Result};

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
    scales: Scales,
    diagonal: Vec<T>,
    condition: Condition,
    /// Solves in place of the reflections, if those would lose the light rows among the heavy ones.
    weighted: Option<Box<Weighted<T>>>,
}

impl<T: Real> Qr<T> {
    /// Factors a copy of `a`, which may have any shape and rank, and waits for the result.
    ///
    /// # Errors
    /// [`Error::NotFinite`], with the first column that is not.
    pub fn new(a: &Dense<impl Storage, T, 2, impl Layout>) -> Result<Self> {
        a.device().require_not_recording("Qr")?;
        let (a, bearable) = (Block::of(a), T::EPSILON.to_f64().powf(-0.25));
        let (mut qr, [m, n]) = (Self::unweighted(a)?, a.shape());
        if m >= n {
            // Reflections lose a factor of the rows' spread or of A's own condition, whichever is less.
            let (lightest, heaviest) = a.device.run(size_range, m, (&sizes(a.transposed(), None)?,))?;
            if heaviest > bearable * lightest && qr.scales.spread() > bearable * qr.reciprocal_condition()? {
                qr.weighted = Weighted::new(a)?.map(Box::new);
            }
        }
        Ok(qr)
    }

    pub(super) fn unweighted(a: Block<T>) -> Result<Self> {
        let scales = Scales::levelling(a.device, &checks::finite_columns(a)?)?;
        let reflections =
            Reflections::new(Aligned::copy_of(a, Part::WHOLE, Change::scaling(None, &scales))?)?;
        let diagonal = reflections.factors.block().diagonal().to_vec()?;
        Ok(Self { diagonal, reflections, scales, condition: Condition::default(), weighted: None })
    }

    /// The first min(m, n) columns of Q, which are orthonormal.
    pub fn q(&self) -> Result<Array<T, 2>> {
        let leading = self.factors().columns(..self.diagonal.len());
        leading.device.require_not_recording("Qr::q")?;
        let q = leading.to_array(leading.shape(), Part::IDENTITY, Change::NONE)?;
        // SAFETY: `q` is ours.
        unsafe { self.reflections.apply(Block::of(&q), false) }?;
        Ok(q)
    }

    /// The first min(m, n) rows of R, with zeros below the diagonal.
    pub fn r(&self) -> Result<Array<T, 2>> {
        let r = self.factors().rows(..self.diagonal.len());
        r.device.require_not_recording("Qr::r")?;
        r.to_array(r.shape(), Part::UPPER, Change::scaling(None, &self.scales.inverse()?))
    }

    /// As [`Lu::reciprocal_condition`](super::Lu::reciprocal_condition), of R with its columns scaled. It needs m ≥ n.
    pub fn reciprocal_condition(&self) -> Result<f64> {
        if let Some(weighted) = &self.weighted {
            return weighted.pivot_rows.reciprocal_condition();
        }
        self.condition.get(|| {
            let r = Aligned::copy_of(self.square_r()?, Part::UPPER, Change::NONE)?;
            let (device, n) = (r.block().device, self.diagonal.len());
            let levelling = Scales::levelling(device, &sizes(r.block(), None)?.to_vec()?)?;
            let r = Aligned::copy_of(r.block(), Part::WHOLE, Change::scaling(None, &levelling))?;
            let norm = sizes(r.block().transposed(), None)?
                .to_vec()?
                .iter()
                .fold(0.0, |norm, row| row.sum.max(norm));
            let r = Triangle::upper(r.block(), Diagonal::Stored);
            // SAFETY: the vectors are the estimate's own.
            let apply =
                |x: Block<T>, transposed| unsafe { if transposed { r.transposed() } else { r }.solve(x) };
            Ok(norm * norm_of(device, n, apply)?)
        })
    }

    /// The x that makes ‖A x − b‖ least, where `b` is a vector or has a column for each right-hand
    /// side. It needs m ≥ n; [`least_squares`](super::least_squares) takes wide matrices too. It waits
    /// for the result.
    ///
    /// # Errors
    /// [`Error::Singular`] if A does not have full rank to within rounding, with a column that the others
    /// make up; [`Error::NotFinite`] if x is not.
    pub fn solve<const R: usize>(&self, b: &Dense<impl Storage, T, R, impl Layout>) -> Result<Array<T, R>> {
        checks::right_hand_side("Qr::solve", self.factors(), b)?;
        self.require_full_rank()?;
        self.solve_regardless(b)
    }

    /// [`solve`](Self::solve), however near A is to a lower rank.
    pub fn solve_regardless<const R: usize>(
        &self,
        b: &Dense<impl Storage, T, R, impl Layout>,
    ) -> Result<Array<T, R>> {
        let rhs = checks::right_hand_side("Qr::solve", self.factors(), b)?;
        let x = self.weighted.as_ref().map_or_else(|| self.fit(rhs, None), |weighted| weighted.fit(rhs))?;
        x.reshape(with_rows(b.shape(), self.diagonal.len()))
    }

    /// A⁻¹, or the pseudo-inverse if m > n. It fails as [`solve`](Self::solve) does.
    pub fn inverse(&self) -> Result<Array<T, 2>> {
        self.require_full_rank()?;
        self.weighted.as_ref().map_or_else(|| self.pseudo_inverse(), |weighted| weighted.pseudo_inverse())
    }

    /// det A, if A is square. It overflows or underflows only if the result does.
    pub fn determinant(&self) -> Result<T> {
        checks::square("Qr::determinant", &self.factors().view())?;
        if let Some(weighted) = &self.weighted {
            return Ok(weighted.pivot_rows.determinant());
        }
        // Each reflection changes the sign.
        let pivots = self.diagonal.iter().map(|pivot| -pivot.to_f64());
        Ok(determinant::product(pivots.chain(self.scales.values.iter().map(|scale| scale.recip()))))
    }

    /// The shortest x with Aᵀ x = b, whose device and shape have been checked.
    pub(super) fn solve_transposed<const R: usize>(
        &self,
        b: &Dense<impl Storage, T, R, impl Layout>,
    ) -> Result<Array<T, R>> {
        self.require_full_rank()?;
        let rhs = Block::of(b);
        let x = self
            .weighted
            .as_ref()
            .map_or_else(|| self.shortest(rhs, None), |weighted| weighted.shortest(rhs))?;
        x.reshape(with_rows(b.shape(), self.factors().shape()[0]))
    }

    /// The least squares solution by the reflections, with the rows of `b` taken in `order`.
    pub(super) fn fit(&self, b: Block<T>, order: Option<&Array<u32, 1>>) -> Result<Array<T, 2>> {
        let (r, [m, n]) = (Triangle::upper(self.square_r()?, Diagonal::Stored), self.factors().shape());
        let work = Work::new(b, m, order, None)?;
        // SAFETY: the work is ours.
        unsafe {
            self.reflections.apply(work.columns.block(), true)?;
            r.solve(work.columns.block().rows(..n))?;
        }
        work.finish(with_rows(b.shape(), n), None, Some(&self.scales))
    }

    /// The shortest x with Aᵀ x = b by the reflections, with its rows taken in `order`.
    pub(super) fn shortest(&self, b: Block<T>, order: Option<&Array<u32, 1>>) -> Result<Array<T, 2>> {
        let (r, [m, n]) = (Triangle::upper(self.square_r()?, Diagonal::Stored), self.factors().shape());
        let work = Work::new(b, m, None, Some(&self.scales))?;
        // SAFETY: the work is ours.
        unsafe {
            r.transposed().solve(work.columns.block().rows(..n))?;
            self.reflections.apply(work.columns.block(), false)?;
        }
        work.finish(with_rows(b.shape(), m), order, None)
    }

    pub(super) fn pseudo_inverse(&self) -> Result<Array<T, 2>> {
        let (r, q) = (Triangle::upper(self.square_r()?, Diagonal::Stored), self.q()?);
        let work = Block::of(&q).transposed();
        // SAFETY: `q` is ours.
        unsafe { r.solve(work) }?;
        finite(work.to_array(work.shape(), Part::WHOLE, Change::scaling(&self.scales, None))?)
    }

    fn factors(&self) -> Block<'_, T> {
        self.reflections.factors.block()
    }

    fn square_r(&self) -> Result<Block<'_, T>> {
        let [m, n] = self.factors().shape();
        self.factors().device.require_not_recording("Qr")?;
        if m < n {
            let reason = format!("a matrix of shape {:?} has too few rows; `least_squares` takes it", [m, n]);
            return Err(Error::invalid("Qr", reason));
        }
        Ok(self.factors().rows(..n))
    }

    fn require_full_rank(&self) -> Result<()> {
        if let Some(weighted) = &self.weighted {
            return weighted.pivot_rows.require_regular();
        }
        // The rounding that a dependent column leaves grows with the length of the sums.
        let ([m, n], pivots) = (self.factors().shape(), self.diagonal.iter().map(|pivot| pivot.to_f64()));
        require_regular::<T>(
            self.reciprocal_condition()?,
            (m.saturating_sub(n) as f64).sqrt().max(4.0),
            pivots,
        )
    }
}
