//! Arrays of any storage, layout and lower bounds, brought to one form.

pub(crate) use warpweft_runtime::library::{In, Out};
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Dense, Device, Error, Layout, Pod, Result, Strided};

pub(crate) fn input<T: Pod, const R: usize>(array: &Dense<impl Storage, T, R, impl Layout>) -> In<'_, T, R> {
    array.view().by_position()
}

pub(crate) fn output<T: Pod, const R: usize>(
    array: &mut Dense<impl StorageMut, T, R, impl Layout>,
) -> Out<'_, T, R> {
    array.view_mut().by_position()
}

/// Checks the vectors of y = A x, for an A of this `shape` on `device`.
pub(crate) fn require_product<T: Pod>(
    operation: &'static str,
    device: &Device,
    shape: [usize; 2],
    x: &Dense<impl Storage, T, 1, impl Layout>,
    y: &Dense<impl Storage, T, 1, impl Layout>,
) -> Result<()> {
    for (length, vector) in [(shape[1], input(x)), (shape[0], input(y))] {
        device.require_same(vector.device(), operation)?;
        if vector.len() != length {
            return Err(Error::shape_mismatch(operation, &shape, &vector.shape()));
        }
    }
    Ok(())
}

/// Whether neighbours in a row are closer in memory than neighbours in a column.
pub(crate) fn rows_are_dense<T: Pod>(matrix: &Dense<impl Storage, T, 2, Strided>) -> bool {
    let ([rows, columns], [row_stride, column_stride]) = (matrix.shape(), matrix.strides());
    rows == 1 || (columns > 1 && column_stride <= row_stride)
}
