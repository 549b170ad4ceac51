//! A kernel as a Rust-CUDA user writes it. Only the nvvm compiler builds `cuda_std`.

#![no_std]

// It has the panic handler, which reports a bad index to the host.
use warpweft_kernels as _;

#[cfg(warpweft_nvvm)]
mod dot;

/// The threads in a block of `dot`.
pub const THREADS: usize = 256;

/// The PTX of `dot`, if the nvvm compiler built this crate's kernels.
#[cfg(warpweft_ptx = "nvvm")]
pub const DOT: Option<&str> = Some(include_str!(concat!(env!("WARPWEFT_PTX_DIR"), "/dot.ptx")));
/// The PTX of `dot`, if the nvvm compiler built this crate's kernels.
#[cfg(not(warpweft_ptx = "nvvm"))]
pub const DOT: Option<&str> = None;
