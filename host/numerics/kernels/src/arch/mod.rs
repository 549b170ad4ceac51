//! PTX instructions that only these kernels need, each with a form for the emulator.

#[cfg(feature = "linalg")]
pub mod pivots;
#[cfg(feature = "linalg")]
pub mod staging;
mod streaming;

pub use streaming::load_once;
