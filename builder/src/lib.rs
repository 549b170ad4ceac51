//! Compiles a warpweft kernel crate to PTX from its build script.

// The hidden modules serve this package's command and the workspace's xtask. They are not a stable API.
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod cache;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod error;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod fetch;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod files;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod process;

/// Compiles the kernel crate whose build script calls this.
pub fn kernels() {
    println!("cargo::rerun-if-changed=build.rs");
}
