//! A matrix without bounds checks or a borrow, so that one array can be cut into many blocks.

use core::mem::size_of;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Matrix<T> {
    pub first: *mut T,
    pub rows: usize,
    pub columns: usize,
    pub row_stride: isize,
    pub column_stride: isize,
}

impl<T> Matrix<T> {
    /// The address of an element, which need not exist.
    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> *mut T {
        let down = (row as isize).wrapping_mul(self.row_stride);
        self.first.wrapping_offset(down.wrapping_add((column as isize).wrapping_mul(self.column_stride)))
    }

    #[inline(always)]
    pub fn transposed(&self) -> Self {
        Self {
            first: self.first,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        }
    }

    /// The block that starts at an element, of at most this shape.
    #[inline(always)]
    pub(crate) fn clipped(&self, [row, column]: [usize; 2], [rows, columns]: [usize; 2]) -> Self {
        Self {
            first: self.at(row, column),
            rows: rows.min(self.rows - row),
            columns: columns.min(self.columns - column),
            ..*self
        }
    }

    /// Whether neighbours in a row are no further apart than those in a column.
    #[inline(always)]
    pub fn runs_along_rows(&self) -> bool {
        self.column_stride.unsigned_abs() <= self.row_stride.unsigned_abs()
    }

    /// Whether each row can be read 16 bytes at a time.
    #[inline(always)]
    pub(crate) fn has_aligned_rows(&self) -> bool {
        (self.column_stride == 1)
            & ((self.first as usize | (self.row_stride as usize).wrapping_mul(size_of::<T>())) % 16 == 0)
    }
}
