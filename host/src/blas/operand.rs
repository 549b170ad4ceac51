//! Arrays of any storage, layout and lower bounds, brought to one form.

use crate::backend::{Backend, Contents, Cpu};
use crate::storage::{Storage, StorageMut};
use crate::{Array, ArrayView, ArrayViewMut, Dense, Device, Error, Layout, Pod, Result, RowMajor, Strided};
use warpweft_kernels::__private::Geometry;

/// An input that starts at index 0.
pub(crate) type In<'a, T, const R: usize> = ArrayView<'a, T, R, Strided>;

/// An output that starts at index 0.
pub(crate) type Out<'a, T, const R: usize> = ArrayViewMut<'a, T, R, Strided>;

pub(crate) fn input<T: Pod, const R: usize>(array: &Dense<impl Storage, T, R, impl Layout>) -> In<'_, T, R> {
    from_zero(array.view())
}

pub(crate) fn output<T: Pod, const R: usize>(
    array: &mut Dense<impl StorageMut, T, R, impl Layout>,
) -> Out<'_, T, R> {
    from_zero(array.view_mut())
}

/// An operand without its borrow, for a [routine](Device::routine).
#[derive(Clone, Copy)]
pub(crate) struct Unbound<T, const R: usize>(*mut T, Geometry<R>);

impl<T: Pod, const R: usize> Unbound<T, R> {
    pub fn of(array: &Dense<impl Storage, T, R, impl Layout>) -> Self {
        Self(array.first, Geometry { lower: [0; R], ..array.geometry })
    }

    /// # Safety
    /// The array is still there, on `device`, and is written only if it may be.
    pub unsafe fn on(self, device: &Device) -> Out<'_, T, R> {
        // SAFETY: the caller's promise.
        unsafe { Out::at_address(device, self.0, self.1) }
    }
}

fn from_zero<S: Storage, T: Pod, const R: usize>(
    array: Dense<S, T, R, impl Layout>,
) -> Dense<S, T, R, Strided> {
    let geometry = Geometry { lower: [0; R], ..array.geometry };
    // SAFETY: the same elements.
    unsafe { Dense::from_parts(array.storage, array.first, geometry) }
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

/// Pooled memory that is written before it is read, no larger than an array that exists.
pub(crate) fn scratch<T: Pod, const R: usize>(device: &Device, shape: [usize; R]) -> Result<Array<T, R>> {
    Array::allocate(device, Geometry::packed::<RowMajor>(shape), Contents::Any)
}

/// The CPU, if this device runs native code in place of the GPU's kernels.
pub(crate) fn native(device: &Device) -> Option<&Cpu> {
    match device.backend() {
        Backend::Cpu(cpu) if !cpu.emulates() => Some(cpu),
        _ => None,
    }
}
