//! The devices, arrays and launches of [warpweft](https://docs.rs/warpweft), which re-exports all of this.
//! A library of routines may depend on this crate alone; see [`library`].

#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]

pub mod algorithms;
mod array;
mod backend;
mod buffer;
mod device;
pub mod distributed;
mod dual;
mod engine;
mod error;
mod fault;
#[cfg(feature = "files")]
mod files;
mod host_memory;
mod interop;
mod launch;
mod pinned;
mod profile;
mod ragged;
mod scalar;
mod sparse;

pub use array::{Array, ArrayView, ArrayViewMut, Dense, Fortran, IntoShape, storage};
#[cfg(feature = "cuda")]
pub use backend::cust;
pub use device::{Device, DeviceKind};
pub use dual::{Copies, Dual};
pub use error::{Error, Result};
pub use fault::{Fault, FaultCause};
#[cfg(feature = "files")]
pub use files::{MtxElement, NpyElement, replace_file};
pub use launch::{
    Argument, Arguments, AxisRange, Black, Destination, Graph, Grid, IntoRange, Recorder, Red, Step,
};
pub use pinned::{InFlight, Pinned};
pub use ragged::{DynamicRagged, Growable, Ragged};
pub use scalar::Scalar;
pub use sparse::{Csc, Csr, SPARSE_LIMIT, Sparse, SparseParts};
pub use warpweft_kernels::{ColumnMajor, Layout, Major, Pod, Real, RowMajor, Strided};

/// For those who write a library on warpweft, as its own numerics are written. `docs/libraries.md` shows how.
pub mod library {
    pub use crate::backend::Hardware;
    pub use crate::engine::{Engine, Native};
    pub use crate::error::Breakdown;
    pub use crate::host_memory::require_room;
    pub use crate::launch::operands::{In, Operands, Out};
}

/// Tells the user something on standard error, which may be a pipe that has closed.
fn announce(text: std::fmt::Arguments) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "warpweft: {text}");
}

mod sealed {
    pub trait Sealed {}
}
