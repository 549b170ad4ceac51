//! Write a parallel loop once, in safe Rust; it runs on CPU threads or on an NVIDIA GPU at CUDA
//! C++ speed, with the same bits on both.
//!
//! Kernels are written with [`warpweft_kernels`], in a `no_std` crate of their own. This crate
//! holds the devices and arrays, and runs them. GPUs need the `cuda` feature.
//!
//! ```
//! use warpweft::{Array, Device};
//! use warpweft_kernels::{Sum, View, for_all};
//!
//! #[for_all(reduce = Sum)]
//! fn scale(i: usize, y: &mut f64, x: View<f64, 1>, factor: f64) -> f64 {
//!     *y = factor * x[i];
//!     *y
//! }
//!
//! let device = Device::cpu();
//! let x = Array::from_slice(&device, 3, &[1.0, 2.0, 3.0])?;
//! let mut y = Array::zeros(&device, 3)?;
//! assert_eq!(device.run(scale, 0..3, (&mut y, &x, 2.0))?, 12.0);
//! assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//! # Ok::<(), warpweft::Error>(())
//! ```

#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]

pub mod algorithms;
mod array;
mod backend;
pub mod blas;
mod buffer;
mod device;
pub mod distributed;
mod dual;
mod error;
mod fault;
pub mod fft;
mod files;
mod host_memory;
mod interop;
mod launch;
pub mod linalg;
pub mod paths;
mod pinned;
mod profile;
mod ragged;
mod scalar;
pub mod solvers;
mod sparse;

pub use array::{Array, ArrayView, ArrayViewMut, Dense, Fortran, IntoShape, storage};
#[cfg(feature = "cuda")]
pub use backend::cust;
pub use device::{Device, DeviceKind};
pub use dual::{Copies, Dual};
pub use error::{Error, Result};
pub use fault::{Fault, FaultCause};
pub use files::{MtxElement, NpyElement, replace_file};
pub use launch::{
    Argument, Arguments, AxisRange, Black, Destination, Graph, Grid, IntoRange, Recorder, Red, Step,
};
pub use pinned::{InFlight, Pinned};
pub use ragged::{DynamicRagged, Growable, Ragged};
pub use scalar::Scalar;
pub use sparse::{Csc, Csr, SPARSE_LIMIT, Sparse, SparseParts};
pub use warpweft_kernels::{ColumnMajor, Layout, Major, Pod, Real, RowMajor, Strided};

/// Tells the user something on standard error, which may be a pipe that has closed.
fn announce(text: std::fmt::Arguments) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "warpweft: {text}");
}

mod sealed {
    pub trait Sealed {}
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/data.md")]
struct DataManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/files.md")]
struct FilesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/loops.md")]
struct LoopsManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/solvers.md")]
struct SolversManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/scans-and-sorting.md")]
struct ScansManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/linear-algebra.md")]
struct LinearAlgebraManual;
