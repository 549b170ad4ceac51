//! Least squares for rows of very different sizes, after Peters and Wilkinson (1970).
//!
//! Elimination with complete pivoting gives A = L U, where L spans the columns of A and is well conditioned,
//! with its heavy rows first. Fitting b by L gives the values that A x must have in the pivot rows, and x
//! follows from those rows alone.

use super::block::{Block, Change};
use super::lu::inverse_order;
use super::product::Product;
use super::{Lu, Qr};
use numerics_kernels::linalg::{Part, Pivot, eliminate};
use warpweft_kernels::Real;
use warpweft_runtime::library::require_room;
use warpweft_runtime::{Array, Error, Result};

#[derive(Debug)]
pub(super) struct Weighted<T> {
    pub pivot_rows: Lu<T>,
    /// `None` for a square matrix, all of whose rows are pivot rows.
    span: Option<Span<T>>,
}

#[derive(Debug)]
struct Span<T> {
    /// The pivot rows, and then the others.
    order: Array<u32, 1>,
    /// Of L in that order.
    qr: Qr<T>,
    top: Array<T, 2>,
}

impl<T: Real> Weighted<T> {
    /// `a` is finite and not wide. `None` if its rank is not full.
    pub fn new(a: Block<T>) -> Result<Option<Self>> {
        let [m, n] = a.shape();
        let (span, pivot_rows) = if m == n {
            (None, Lu::of(a))
        } else {
            let Some((l, order)) = eliminated(a)? else { return Ok(None) };
            let ordered = Change { order: Some(&order), ..Change::NONE };
            let (l, rows) =
                (Block::of(&l).to_array([m, n], Part::WHOLE, ordered)?, Array::unwritten(a.device, [n, n])?);
            // SAFETY: the array is new.
            unsafe { Block::of(&rows).assign(a, Part::WHOLE, ordered) }?;
            let top = Block::of(&l).rows(..n).to_array([n, n], Part::WHOLE, Change::NONE)?;
            (Some(Span { order, qr: Qr::unweighted(Block::of(&l))?, top }), Lu::of(Block::of(&rows)))
        };
        match pivot_rows {
            Err(Error::Singular { .. }) => Ok(None),
            other => other.map(|pivot_rows| Some(Self { pivot_rows, span })),
        }
    }

    pub fn fit(&self, b: Block<T>) -> Result<Array<T, 2>> {
        match &self.span {
            None => self.pivot_rows.solve_regardless(&b.view()),
            Some(span) => self.solution_for(span, &span.qr.fit(b, Some(&span.order))?),
        }
    }

    pub fn pseudo_inverse(&self) -> Result<Array<T, 2>> {
        let Some(span) = &self.span else { return self.pivot_rows.inverse() };
        let ordered = self.solution_for(span, &span.qr.pseudo_inverse()?)?;
        let (inverse, order) =
            (Array::unwritten(ordered.device(), ordered.shape())?, inverse_order(&span.order)?);
        let change = Change { order: Some(&order), ..Change::NONE };
        // SAFETY: the array is new.
        unsafe {
            Block::of(&inverse).transposed().assign(Block::of(&ordered).transposed(), Part::WHOLE, change)
        }?;
        Ok(inverse)
    }

    /// The shortest x with Aᵀ x = b.
    pub fn shortest(&self, b: Block<T>) -> Result<Array<T, 2>> {
        let by_pivot_rows = self.pivot_rows.solve_transposed(b)?;
        let Some(span) = &self.span else { return Ok(by_pivot_rows) };
        let wanted = product(Block::of(&span.top).transposed(), &by_pivot_rows)?;
        span.qr.shortest(Block::of(&wanted), Some(&inverse_order(&span.order)?))
    }

    /// The x with A x = L y.
    fn solution_for(&self, span: &Span<T>, y: &Array<T, 2>) -> Result<Array<T, 2>> {
        self.pivot_rows.solve_regardless(&product(Block::of(&span.top), y)?)
    }
}

fn product<T: Real>(square: Block<T>, b: &Array<T, 2>) -> Result<Array<T, 2>> {
    let c = Array::unwritten(b.device(), b.shape())?;
    // SAFETY: the array is new.
    unsafe { Product::assigning(Block::of(&c), square, Block::of(b)).run() }.map(|()| c)
}

type Eliminated<T> = (Array<T, 2>, Array<u32, 1>);

/// L, each column times its pivot, and the order of the rows. `None` if the pivots run out.
fn eliminated<T: Real>(a: Block<T>) -> Result<Option<Eliminated<T>>> {
    let (device, [m, n]) = (a.device, a.shape());
    let too_tall = |_| Error::invalid("Qr", format!("a weighted fit has fewer than 2³² rows, not {m}"));
    let all_rows = 0..u32::try_from(m).map_err(too_tall)?;
    let (mut rest, mut worn) =
        (a.to_array([m, n], Part::WHOLE, Change::NONE)?, Array::zeros(device, [m, n])?);
    let (mut l, mut pivot_row) = (Array::zeros(device, [m, n])?, Array::zeros(device, n)?);
    let (mut pivot, mut order, mut first) = (Pivot { row: usize::MAX, value: 1.0 }, Vec::new(), None);
    for k in 0..n {
        // The first step takes away a column of zeros, and only finds a pivot.
        let column = l.view().index_axis::<1>(1, k.saturating_sub(1).cast_signed())?;
        let arguments = (&mut rest, &mut worn, &column, &pivot_row, pivot);
        let found = device.run(eliminate::<T>, [m, n], arguments)?;
        let Some(([i, j], size)) = found.filter(|&(_, size)| size > T::ZERO) else { return Ok(None) };
        if !(*first.get_or_insert(size) / size / T::EPSILON).to_f64().is_finite() {
            return Err(Error::NotFinite {
                pivot: j,
                cause: "the rows differ in size by more than the type holds",
            });
        }
        pivot_row.copy_from(&rest.view().part::<_, 1>(i)?)?;
        l.view_mut()
            .index_axis::<1>(1, k.cast_signed())?
            .copy_from(&rest.view().index_axis::<1>(1, j.cast_signed())?)?;
        pivot = Pivot { row: i, value: pivot_row.get(j)?.to_f64() };
        order.push(i as u32);
    }
    let mut taken = order.clone();
    taken.sort_unstable();
    require_room(2 * size_of::<u32>() * m)?;
    order.extend(all_rows.filter(|row| taken.binary_search(row).is_err()));
    Ok(Some((l, Array::from_slice(device, m, &order)?)))
}
