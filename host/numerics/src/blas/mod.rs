//! Products of vectors and of dense and sparse matrices, in `f32` and `f64`.
//!
//! Every function takes arrays or views of any layout and strides. Elements are paired by position,
//! whatever the lower bounds. Results repeat exactly on one kind of device; those of [`axpy`],
//! [`dot`] and the norms are also the same on every device.
//!
//! ```
//! use warpweft::{Array, Device, blas};
//!
//! let device = Device::cpu();
//! let a = Array::from_slice(&device, [2, 3], &[1.0, 0.0, 2.0, 0.0, 4.0, 0.0])?;
//! let x = Array::filled(&device, 3, 1.0)?;
//! let mut y = Array::zeros(&device, 2)?;
//! blas::gemv(1.0, &a, &x, 0.0, &mut y)?;
//! assert_eq!(blas::norm2(&y)?, 5.0);
//! # Ok::<(), warpweft::Error>(())
//! ```

#[cfg(feature = "linalg")]
mod gemm;
mod gemv;
pub(crate) mod operand;
mod spmv;
mod tiling;
mod transpose;
mod vector;

#[cfg(feature = "linalg")]
pub use gemm::{gemm, gemm_up_to};
pub use gemv::gemv;
pub use spmv::spmv;
pub(crate) use spmv::spmv_with_dots;
pub use transpose::transpose;
pub use vector::{axpy, dot, norm_max, norm1, norm2};
