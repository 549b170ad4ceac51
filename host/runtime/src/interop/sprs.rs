//! Sparse matrices to and from those of sprs.

use crate::{Device, Error, Major, Pod, Result, Sparse, SparseParts};
use sprs::{CsMatI, CsMatViewI, SpIndex};

impl<T: Pod, L: Major> Sparse<T, L> {
    /// A copy of an sprs matrix of either order. In this matrix's order, its values are copied once.
    ///
    /// ```
    /// # use warpweft::{Csr, Device};
    /// let identity = sprs::CsMat::<f64>::eye(3);
    /// let a = Csr::from_sprs(&Device::cpu(), identity.view())?;
    /// assert_eq!(a.to_sprs()?.to_other_types(), identity);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn from_sprs<I: SpIndex, P: SpIndex>(device: &Device, source: CsMatViewI<T, I, P>) -> Result<Self> {
        let shape = [source.rows(), source.cols()];
        if source.is_csc() != L::BY_COLUMN {
            let triplets = source.iter().map(|(&value, (row, column))| (row.index(), column.index(), value));
            return Self::from_triplets_with(device, shape, triplets, |only, _| only);
        }
        let (offsets, indices) = (narrowed(&source.proper_indptr()), narrowed(source.indices()));
        Self::from_parts(device, shape, &offsets, &indices, source.data())
    }

    /// Waits for queued work and copies the matrix into one of sprs, in the same order.
    pub fn to_sprs(&self) -> Result<CsMatI<T, u32>> {
        let SparseParts { offsets, indices, values } = self.to_parts()?;
        let make = if L::BY_COLUMN { CsMatI::try_new_csc } else { CsMatI::try_new };
        make(self.shape().into(), offsets, indices, values)
            .map_err(|(.., error)| Error::invalid("to_sprs", error))
    }
}

/// An index that does not fit becomes one that no matrix has, and so is refused.
fn narrowed(indices: &[impl SpIndex]) -> Vec<u32> {
    indices.iter().map(|index| u32::try_from(index.index()).unwrap_or(u32::MAX)).collect()
}
