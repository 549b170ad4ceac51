//! The product of two matrices.

use crate::backend::Hardware;
use crate::linalg::block::Block;
use crate::linalg::product::Product;
use crate::storage::{Storage, StorageMut};
use crate::{Dense, Error, Layout, Result};
use warpweft_kernels::Real;

/// C = α A B + β C. Pass `&a.view().transposed()` for Aᵀ; no layout is copied first.
///
/// With β = 0 the old C is not read, and with α = 0 neither are A and B. `f32` is never rounded to
/// TF32. Results repeat exactly on one model of GPU, or one CPU with one number of threads.
///
/// ```
/// use warpweft::{Array, Device, blas};
///
/// let device = Device::cpu();
/// let a = Array::from_slice(&device, [2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// let mut c = Array::filled(&device, [2, 2], f64::NAN)?;
/// blas::gemm(1.0, &a, &a.view().transposed(), 0.0, &mut c)?;
/// assert_eq!(c.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn gemm<T: Real>(
    alpha: T,
    a: &Dense<impl Storage, T, 2, impl Layout>,
    b: &Dense<impl Storage, T, 2, impl Layout>,
    beta: T,
    c: &mut Dense<impl StorageMut, T, 2, impl Layout>,
) -> Result<()> {
    gemm_up_to(u32::MAX, alpha, a, b, beta, c)
}

/// [`gemm`] with no kernel for an architecture after `newest`, so that tests reach the older ones.
#[doc(hidden)]
pub fn gemm_up_to<T: Real>(
    newest: u32,
    alpha: T,
    a: &Dense<impl Storage, T, 2, impl Layout>,
    b: &Dense<impl Storage, T, 2, impl Layout>,
    beta: T,
    c: &mut Dense<impl StorageMut, T, 2, impl Layout>,
) -> Result<()> {
    c.device().require_same(a.device(), "gemm")?;
    c.device().require_same(b.device(), "gemm")?;
    let ([m, depth], [rows, n]) = (a.shape(), b.shape());
    if depth != rows {
        return Err(Error::shape_mismatch("gemm, A times B", &a.shape(), &b.shape()));
    }
    if c.shape() != [m, n] {
        return Err(Error::shape_mismatch("gemm, A B into C", &[m, n], &c.shape()));
    }
    let hardware = c.device().backend().hardware().map(|all| Hardware { arch: all.arch.min(newest), ..all });
    let (device, buffers) = (c.device(), [a.storage.buffer(), b.storage.buffer(), c.storage.buffer()]);
    let matrices = [Block::of(c).matrix, Block::of(a).matrix, Block::of(b).matrix];
    device.routine("gemm", &buffers, move |device| {
        let [c, a, b] = matrices.map(|matrix| Block { device, matrix });
        // SAFETY: they are borrowed or kept, and C exclusively.
        unsafe { Product { alpha, beta, ..Product::assigning(c, a, b) }.run_on(hardware) }
    })
}
