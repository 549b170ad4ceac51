//! Loops over the rows, or columns, of sparse and ragged arrays.

use super::args::Binding;
use crate::{Result, RowMajor};
use warpweft_kernels::__runtime::Geometry;

impl Binding<'_> {
    /// Checks that every index of a loop of rank 1 is one of `lines`.
    pub(crate) fn require_lines(&self, lines: usize) -> Result<()> {
        self.range.locate(&Geometry::packed::<RowMajor>([lines]), self.place).map(drop)
    }
}
