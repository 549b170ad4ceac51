//! Passing sparse matrices to kernels.

use super::Sparse;
use crate::launch::args::Binding;
use crate::{Argument, Major, Pod, Result};
use warpweft_kernels::{Index, SparseLineMut, SparseView};

impl<T: Pod, L: Major> Sparse<T, L> {
    fn admitted(&self, binding: &mut Binding) -> Result<SparseView<'static, T, L>> {
        binding.admit(&self.offsets.storage)?;
        binding.admit(&self.indices.storage)?;
        binding.admit(&self.values.storage)?;
        // SAFETY: the pattern was checked. A kernel gets the view only for an iteration, and the
        // memory is freed in queue order.
        Ok(unsafe {
            SparseView::from_raw(self.shape, self.offsets.first, self.indices.first, self.values.first)
        })
    }
}

// SAFETY: a shared borrow, read.
unsafe impl<T: Pod, L: Major, I> Argument<SparseView<'static, T, L>, I> for &Sparse<T, L> {
    type Raw = SparseView<'static, T, L>;

    fn bind(self, binding: &mut Binding) -> Result<Self::Raw> {
        self.admitted(binding)
    }
}

// SAFETY: an exclusive borrow, and every index of the range is one of its lines.
unsafe impl<T: Pod, L: Major, I: Index<Axes = [usize; 1]>> Argument<SparseLineMut<'static, T, L>, I>
    for &mut Sparse<T, L>
{
    type Raw = SparseView<'static, T, L>;

    fn bind(self, binding: &mut Binding) -> Result<Self::Raw> {
        binding.require_lines(self.lines())?;
        self.admitted(binding)
    }
}
