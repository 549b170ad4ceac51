//! Whether a sparse or ragged array is stored row by row or column by column. A *line* is a row of
//! the one and a column of the other.

use crate::fault::{self, Cause};
use crate::index::Axes;
use crate::{ColumnMajor, Layout, RowMajor};

/// [`RowMajor`] or [`ColumnMajor`]: stored row by row, or column by column.
pub trait Major: Layout {
    /// The other of the two.
    type Other: Major<Other = Self>;
    /// `"row"` or `"column"`.
    #[doc(hidden)]
    const LINE: &'static str;
    #[doc(hidden)]
    const BY_COLUMN: bool;

    /// Turns `[row, column]` into `[line, position]`, and back.
    #[doc(hidden)]
    #[inline(always)]
    fn orient(pair: [usize; 2]) -> [usize; 2] {
        pair.reversed_if(Self::BY_COLUMN)
    }
}

impl Major for RowMajor {
    type Other = ColumnMajor;
    const LINE: &'static str = "row";
    const BY_COLUMN: bool = false;
}

impl Major for ColumnMajor {
    type Other = RowMajor;
    const LINE: &'static str = "column";
    const BY_COLUMN: bool = true;
}

/// Faults unless `index` is inside `shape`. Both are `[line, position]`.
#[inline(always)]
#[track_caller]
pub(crate) fn check<L: Major>(index: [usize; 2], shape: [usize; 2]) {
    if (index[0] >= shape[0]) | (index[1] >= shape[1]) {
        fault::stop(Cause::OutOfBounds, [L::orient(index), L::orient(shape), [0; 2]]);
    }
}

/// Faults unless `line` is one of `lines`.
#[inline(always)]
#[track_caller]
pub(crate) fn check_line(line: usize, lines: usize) {
    if line >= lines {
        fault::stop(Cause::OutOfBounds, [[line], [lines], [0]]);
    }
}
