//! What every solve does around its substitutions.

use super::block::{Aligned, Block, Change};
use super::scales::{Scales, inverse_power, sizes};
use numerics_kernels::linalg::{Part, first_not_finite};
use warpweft_kernels::Real;
use warpweft_runtime::{Array, Error, Result};

/// Right-hand sides, while they are turned into solutions by factors whose elements are near 1.
pub(super) struct Work<T> {
    pub columns: Aligned<T>,
    /// What each has been multiplied by.
    lifts: Scales,
}

impl<T: Real> Work<T> {
    /// Copies `b` to the top of so many `rows`, with its own in `order` and multiplied by `scales`.
    pub fn new(
        b: Block<T>,
        rows: usize,
        order: Option<&Array<u32, 1>>,
        scales: Option<&Scales>,
    ) -> Result<Self> {
        // Small elements are lifted out of the range in which they would lose digits.
        let lift = |largest: f64| inverse_power(largest * T::EPSILON.to_f64().powi(2)).max(1.0);
        let lifts = sizes(b, scales)?.to_vec()?.iter().map(|size| lift(size.largest)).collect();
        let (columns, lifts) =
            (Aligned::unwritten(b.device, [rows, b.shape()[1]])?, Scales::new(b.device, lifts)?);
        // SAFETY: the array is new.
        unsafe {
            let change = Change { order, rows: scales, columns: Some(&lifts) };
            columns.block().rows(..b.shape()[0]).assign(b, Part::WHOLE, change)?;
            columns.block().rows(b.shape()[0]..).view_mut().fill(T::ZERO)?;
        }
        Ok(Self { columns, lifts })
    }

    /// The leading rows as an array of this `shape`, in `order` and multiplied by `scales`.
    pub fn finish<const R: usize>(
        self,
        shape: [usize; R],
        order: Option<&Array<u32, 1>>,
        scales: Option<&Scales>,
    ) -> Result<Array<T, R>> {
        let change = Change { order, rows: scales, columns: Some(&self.lifts.inverse()?) };
        finite(self.columns.block().rows(..shape[0]).to_array(shape, Part::WHOLE, change)?)
    }
}

pub(super) fn finite<T: Real, const R: usize>(x: Array<T, R>) -> Result<Array<T, R>> {
    let block = Block::of(&x);
    match block.device.run(first_not_finite::<T>, block.shape(), (&block.view(),))? {
        usize::MAX => Ok(x),
        pivot => {
            Err(Error::NotFinite { pivot, cause: "the solution overflows, or b holds a NaN or an infinity" })
        }
    }
}

pub(super) fn with_rows<const R: usize>(mut shape: [usize; R], rows: usize) -> [usize; R] {
    shape[0] = rows;
    shape
}
