//! Pieces of a matrix. The blocked algorithms cut one array into many, which borrows cannot follow.

use super::scales::Scales;
use numerics_kernels::linalg::{Matrix, Part, arrange};
use std::ops::RangeBounds;
use warpweft_kernels::Real;
use warpweft_runtime::library::{In, Out};
use warpweft_runtime::storage::Storage;
use warpweft_runtime::{Array, Dense, Device, Layout, Result};

/// Part of a live array. Whatever writes to one is `unsafe`: the caller sees to it that the array is
/// its own to write, and that the block overlaps none that is read.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, T> {
    pub device: &'a Device,
    pub matrix: Matrix<T>,
}

// SAFETY: only addresses, and whatever uses them is `unsafe`.
unsafe impl<T> Send for Block<'_, T> {}

impl<'a, T: Real> Block<'a, T> {
    /// A vector is taken as one column.
    pub fn of<const R: usize>(array: &'a Dense<impl Storage, T, R, impl Layout>) -> Self {
        const { assert!(R <= 2, "this takes a vector or a matrix") };
        let (shape, strides) = (array.shape(), array.strides());
        let (columns, column_stride) = if R == 1 { (1, 1) } else { (shape[R - 1], strides[R - 1]) };
        let matrix = Matrix {
            first: array.as_ptr().cast_mut(),
            rows: shape[0],
            columns,
            row_stride: strides[0].cast_signed(),
            column_stride: column_stride.cast_signed(),
        };
        Self { device: array.device(), matrix }
    }

    pub fn shape(self) -> [usize; 2] {
        [self.matrix.rows, self.matrix.columns]
    }

    pub fn is_empty(self) -> bool {
        self.shape().contains(&0)
    }

    pub fn transposed(self) -> Self {
        Self { matrix: self.matrix.transposed(), ..self }
    }

    pub fn rows(self, range: impl RangeBounds<usize>) -> Self {
        use std::ops::Bound::{Excluded, Included, Unbounded};
        let bound = |bound, open| match bound {
            Included(&row) | Excluded(&row) => row,
            Unbounded => open,
        };
        let (start, end) = (bound(range.start_bound(), 0), bound(range.end_bound(), self.matrix.rows));
        assert!(start <= end && end <= self.matrix.rows, "rows outside a block");
        Self { matrix: Matrix { first: self.matrix.at(start, 0), rows: end - start, ..self.matrix }, ..self }
    }

    pub fn columns(self, range: impl RangeBounds<usize>) -> Self {
        self.transposed().rows(range).transposed()
    }

    /// The rows and the columns in `range`.
    pub fn square(self, range: impl RangeBounds<usize> + Clone) -> Self {
        self.rows(range.clone()).columns(range)
    }

    /// The last row first. Only [`substitute`](numerics_kernels::linalg::substitute) and
    /// its native form take the result.
    pub fn upside_down(self) -> Self {
        let first = self.matrix.at(self.matrix.rows.saturating_sub(1), 0);
        Self { matrix: Matrix { first, row_stride: -self.matrix.row_stride, ..self.matrix }, ..self }
    }

    /// The same block, if `U` is `T`.
    pub fn as_type<U: Real>(self) -> Option<Block<'a, U>> {
        let Matrix { first, rows, columns, row_stride, column_stride } = self.matrix;
        let matrix = Matrix { first: first.cast(), rows, columns, row_stride, column_stride };
        (size_of::<U>() == size_of::<T>()).then_some(Block { device: self.device, matrix })
    }

    pub fn view(self) -> In<'a, T, 2> {
        // SAFETY: it is only read.
        unsafe { self.view_mut() }.into_view()
    }

    /// # Safety
    /// See [`Block`].
    pub unsafe fn view_mut(self) -> Out<'a, T, 2> {
        let strides = [self.matrix.row_stride, self.matrix.column_stride]
            .map(|stride| usize::try_from(stride).expect("an upside-down block is no array"));
        // SAFETY: these are distinct elements of an array that lives for `'a`; the rest is the caller's promise.
        unsafe { Out::from_raw_parts(self.device, self.matrix.first, self.shape(), strides) }
    }

    /// The diagonal, as one column.
    pub fn diagonal(self) -> Self {
        let Matrix { rows, columns, row_stride, column_stride, .. } = self.matrix;
        let matrix = Matrix {
            rows: rows.min(columns),
            columns: 1,
            row_stride: row_stride + column_stride,
            ..self.matrix
        };
        Self { matrix, ..self }
    }

    /// Waits for the device and reads the elements.
    pub fn to_vec(self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    /// Copies a part of `source`, which has this shape.
    ///
    /// # Safety
    /// See [`Block`].
    pub unsafe fn assign(self, source: Self, part: Part, change: Change) -> Result<()> {
        let (no_order, no_scales) = (Array::zeros(self.device, 0)?, Array::zeros(self.device, 0)?);
        let [rows, columns] =
            [change.rows, change.columns].map(|scales| scales.map_or(&no_scales, Scales::on_device));
        // SAFETY: the caller's promise.
        let mut target = unsafe { self.view_mut() };
        let arguments = (&mut target, &source.view(), part, change.order.unwrap_or(&no_order), rows, columns);
        self.device.run(arrange::<T>, self.shape(), arguments)
    }

    /// A part of this block as a new array of `shape`, which is its own or that of its one column.
    pub fn to_array<const R: usize>(
        self,
        shape: [usize; R],
        part: Part,
        change: Change,
    ) -> Result<Array<T, R>> {
        let copy = Array::unwritten(self.device, shape)?;
        // SAFETY: the array is new.
        unsafe { Block::of(&copy).assign(self, part, change) }?;
        Ok(copy)
    }
}

/// What happens to a matrix as it is copied.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    /// Row `i` comes from row `order[i]`.
    pub order: Option<&'a Array<u32, 1>>,
    /// Those of the source.
    pub rows: Option<&'a Scales>,
    pub columns: Option<&'a Scales>,
}

impl<'a> Change<'a> {
    pub const NONE: Self = Self { order: None, rows: None, columns: None };

    pub fn scaling(rows: impl Into<Option<&'a Scales>>, columns: impl Into<Option<&'a Scales>>) -> Self {
        Self { order: None, rows: rows.into(), columns: columns.into() }
    }
}

/// A matrix in C order whose rows are aligned for the fastest products.
#[derive(Debug)]
pub(crate) struct Aligned<T> {
    padded: Array<T, 2>,
    columns: usize,
}

impl<T: Real> Aligned<T> {
    pub fn unwritten(device: &Device, [rows, columns]: [usize; 2]) -> Result<Self> {
        let multiple = if columns > 64 { 16 } else { 16 / size_of::<T>() };
        Ok(Self { padded: Array::unwritten(device, [rows, columns.next_multiple_of(multiple)])?, columns })
    }

    pub fn copy_of(source: Block<T>, part: Part, change: Change) -> Result<Self> {
        let copy = Self::unwritten(source.device, source.shape())?;
        // SAFETY: the array is new.
        unsafe { copy.block().assign(source, part, change) }?;
        Ok(copy)
    }

    pub fn block(&self) -> Block<'_, T> {
        Block::of(&self.padded).columns(..self.columns)
    }
}

/// Where to cut `n > leaf` so that the halves are even and the first is whole leaves.
pub(crate) fn halve(n: usize, leaf: usize) -> usize {
    n.div_ceil(leaf).div_ceil(2) * leaf
}
