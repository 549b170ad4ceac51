//! Sparse matrices as kernels see them.

use crate::arch::hints;
use crate::launch::{At, Bind, EachThread, Param};
use crate::major::{check, check_line};
use crate::{ColumnMajor, Coordinate, Index, Major, RowMajor};
use bytemuck::Pod;
use core::marker::PhantomData;
use core::slice;

/// A matrix in compressed sparse rows that a kernel reads.
///
/// ```
/// use warpweft_kernels::{for_all, CsrView, View};
///
/// #[for_all]
/// pub fn multiply(i: usize, y: &mut f64, a: CsrView<f64>, x: View<f64, 1>) {
///     *y = a.row(i).iter().fold(0.0, |sum, (j, value)| sum + value * x[j]);
/// }
/// ```
pub type CsrView<'a, T> = SparseView<'a, T, RowMajor>;

/// A matrix in compressed sparse columns that a kernel reads.
pub type CscView<'a, T> = SparseView<'a, T, ColumnMajor>;

/// The iteration's own row of a `&mut Csr`, in a loop over rows.
pub type CsrRowMut<'a, T> = SparseLineMut<'a, T, RowMajor>;

/// The iteration's own column of a `&mut Csc`, in a loop over columns.
pub type CscColumnMut<'a, T> = SparseLineMut<'a, T, ColumnMajor>;

/// A sparse matrix that a kernel reads: a [`CsrView`] or a [`CscView`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SparseView<'a, T, L> {
    offsets: *mut u32,
    indices: *mut u32,
    values: *mut T,
    /// How many lines there are, and how long each would be if it were full.
    extents: [usize; 2],
    borrow: PhantomData<(&'a T, L)>,
}

// SAFETY: a view is a shared borrow of its entries.
unsafe impl<T: Sync, L> Sync for SparseView<'_, T, L> {}

impl<'a, T: Pod, L: Major> SparseView<'a, T, L> {
    /// # Safety
    /// The arrays are a valid matrix of this shape, and can be read for `'a`.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw(shape: [usize; 2], offsets: *mut u32, indices: *mut u32, values: *mut T) -> Self {
        Self { offsets, indices, values, extents: L::orient(shape), borrow: PhantomData }
    }

    /// The numbers of rows and columns.
    #[inline(always)]
    pub fn shape(&self) -> [usize; 2] {
        L::orient(self.extents)
    }

    /// The number of stored entries.
    #[inline(always)]
    pub fn nnz(&self) -> usize {
        // SAFETY: there is one more offset than there are lines.
        unsafe { *self.offsets.add(self.extents[0]) as usize }
    }

    /// The entry at `[row, column]`, found by bisection, or `None` if none is stored there. An
    /// index outside the shape is a fault.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, index: impl Index<Axes = [usize; 2]>) -> Option<T> {
        let [line, position] = L::orient(index.to_axes());
        check::<L>([line, position], self.extents);
        self.line(line).get(position)
    }

    /// The transpose: the same arrays, read the other way.
    #[inline(always)]
    pub fn transposed(&self) -> SparseView<'a, T, L::Other> {
        let [rows, columns] = self.shape();
        // SAFETY: the lines are the same.
        unsafe { SparseView::from_raw([columns, rows], self.offsets, self.indices, self.values) }
    }

    #[inline(always)]
    #[track_caller]
    fn line(&self, line: usize) -> SparseLine<'a, T> {
        check_line(line, self.extents[0]);
        // SAFETY: the line exists.
        unsafe {
            let (indices, values) = self.locate(line);
            SparseLine { indices, values: slice::from_raw_parts(values, indices.len()) }
        }
    }

    /// # Safety
    /// The line exists.
    #[inline(always)]
    unsafe fn locate(&self, line: usize) -> (&'a [u32], *mut T) {
        let (start, end) = (*self.offsets.add(line), *self.offsets.add(line + 1));
        (
            slice::from_raw_parts(self.indices.add(start as usize), (end - start) as usize),
            self.values.add(start as usize),
        )
    }
}

impl<'a, T: Pod> CsrView<'a, T> {
    /// The entries of row `i`, checked once.
    #[inline(always)]
    #[track_caller]
    pub fn row(&self, i: impl Coordinate) -> SparseLine<'a, T> {
        self.line(i.to_axis())
    }
}

impl<'a, T: Pod> CscView<'a, T> {
    /// The entries of column `j`, checked once.
    #[inline(always)]
    #[track_caller]
    pub fn column(&self, j: impl Coordinate) -> SparseLine<'a, T> {
        self.line(j.to_axis())
    }
}

/// The stored entries of one row or column, by rising index.
#[derive(Clone, Copy)]
pub struct SparseLine<'a, T> {
    indices: &'a [u32],
    values: &'a [T],
}

impl<'a, T: Pod> SparseLine<'a, T> {
    /// The number of entries.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are no entries.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The entries' columns in a row, or their rows in a column.
    #[inline(always)]
    pub fn indices(&self) -> &'a [u32] {
        self.indices
    }

    /// The entries' values.
    #[inline(always)]
    pub fn values(&self) -> &'a [T] {
        self.values
    }

    /// Each entry's index and value, without checks.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, T)> + DoubleEndedIterator + 'a {
        let entries = self.indices.iter().zip(self.values);
        entries.map(|(&index, &value)| (index as usize, value))
    }

    /// The entry with this index, found by bisection, if one is stored.
    #[inline(always)]
    pub fn get(&self, index: impl Coordinate) -> Option<T> {
        self.values.get(self.find(index)?).copied()
    }

    #[inline(always)]
    fn find(&self, index: impl Coordinate) -> Option<usize> {
        let index = u32::try_from(index.to_axis()).ok()?;
        self.indices.binary_search(&index).ok()
    }
}

/// A line whose values one iteration alone may change: a [`CsrRowMut`] or a [`CscColumnMut`].
///
/// ```
/// use warpweft_kernels::{for_all, CsrRowMut};
///
/// #[for_all]
/// pub fn scale_by_diagonal(i: usize, mut row: CsrRowMut<f64>) {
///     let diagonal = row.view().get(i).unwrap_or(1.0);
///     row.iter_mut().for_each(|(_, value)| *value /= diagonal);
/// }
/// ```
pub struct SparseLineMut<'a, T, L> {
    indices: &'a [u32],
    values: &'a mut [T],
    major: PhantomData<L>,
}

impl<T: Pod, L> SparseLineMut<'_, T, L> {
    /// The same entries, to read.
    #[inline(always)]
    pub fn view(&self) -> SparseLine<'_, T> {
        SparseLine { indices: self.indices, values: self.values }
    }

    /// The entries' values.
    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [T] {
        self.values
    }

    /// Each entry's index and value, without checks.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (usize, &mut T)> {
        let indices = self.indices.iter().map(|&index| index as usize);
        indices.zip(self.values.iter_mut())
    }

    /// The entry with this index, found by bisection, if one is stored.
    #[inline(always)]
    pub fn get_mut(&mut self, index: impl Coordinate) -> Option<&mut T> {
        let position = self.view().find(index)?;
        self.values.get_mut(position)
    }
}

// SAFETY: `#[repr(C)]`, and only read through.
unsafe impl<T: Pod, L: Major, I: Index, M> Param<I, M> for SparseView<'static, T, L> {
    type Raw = Self;
    type State = ();

    #[inline(always)]
    unsafe fn begin(_: &Self, _: &At<I>) {}
}

impl<'a, T: Pod, L: Major, I: Index, M> Bind<'a, I, M> for SparseView<'static, T, L> {
    type Bound = SparseView<'a, T, L>;

    #[inline(always)]
    unsafe fn bind(raw: &'a Self, _: &'a mut ()) -> Self::Bound {
        let (offsets, indices) = (hints::read_only(raw.offsets), hints::read_only(raw.indices));
        SparseView { offsets, indices, values: hints::read_only(raw.values), ..*raw }
    }
}

// SAFETY: a view is `#[repr(C)]`. Offsets never fall, so lines are apart.
unsafe impl<T: Pod, L: Major, I: Index<Axes = [usize; 1]>> Param<I, EachThread>
    for SparseLineMut<'static, T, L>
{
    type Raw = SparseView<'static, T, L>;
    type State = usize;

    #[inline(always)]
    unsafe fn begin(_: &Self::Raw, at: &At<I>) -> usize {
        at.index[0]
    }
}

impl<'a, T: Pod, L: Major, I: Index<Axes = [usize; 1]>> Bind<'a, I, EachThread>
    for SparseLineMut<'static, T, L>
{
    type Bound = SparseLineMut<'a, T, L>;

    #[inline(always)]
    unsafe fn bind(raw: &'a Self::Raw, line: &'a mut usize) -> Self::Bound {
        let (indices, values) = raw.locate(*line);
        SparseLineMut {
            indices,
            values: slice::from_raw_parts_mut(values, indices.len()),
            major: PhantomData,
        }
    }
}
