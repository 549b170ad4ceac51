//! The one module that knows which target and compiler it is built for. Each form offers the same
//! names; `gpu` holds what the two GPU compilers share. An `unsafe fn` that has a namesake in [`raw`](crate::raw)
//! has that one's contract.

#![allow(clippy::missing_safety_doc)]

pub mod approximate;
pub mod atomic;
pub mod float;
pub mod hints;
pub mod mailbox;
pub mod print;
pub mod team;
pub mod tensor;
mod unrolled;

#[cfg(not(target_os = "cuda"))]
mod cpu;
#[cfg(not(target_os = "cuda"))]
pub use cpu::*;

#[cfg(target_os = "cuda")]
mod gpu;
#[cfg(target_os = "cuda")]
pub use gpu::*;

#[cfg(all(target_os = "cuda", not(warpweft_nvvm)))]
mod llvm;
#[cfg(all(target_os = "cuda", not(warpweft_nvvm)))]
pub use llvm::*;

#[cfg(warpweft_nvvm)]
mod nvvm;
#[cfg(warpweft_nvvm)]
pub use nvvm::*;
