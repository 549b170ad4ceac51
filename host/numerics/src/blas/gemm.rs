//! The product of two matrices.

use crate::linalg::block::Block;
use crate::linalg::product::Product;
use warpweft_kernels::Real;
use warpweft_runtime::library::Engine;
use warpweft_runtime::storage::{Storage, StorageMut};
use warpweft_runtime::{Dense, Error, Layout, Result};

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
    let ([m, depth], [rows, n]) = (a.shape(), b.shape());
    if depth != rows {
        return Err(Error::shape_mismatch("gemm, A times B", &a.shape(), &b.shape()));
    }
    if c.shape() != [m, n] {
        return Err(Error::shape_mismatch("gemm, A B into C", &[m, n], &c.shape()));
    }
    c.device().clone().routine("gemm", (a, b, c), move |(a, b, c)| {
        let mut engine = c.device().engine();
        if let Engine::Gpu(hardware) = &mut engine {
            hardware.arch = hardware.arch.min(newest);
        }
        let product =
            Product { alpha, beta, ..Product::assigning(Block::of(&c), Block::of(&a), Block::of(&b)) };
        // SAFETY: C is borrowed exclusively.
        unsafe { product.run_on(engine) }
    })
}
