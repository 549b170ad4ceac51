//! Compiles a warpweft kernel crate to PTX from its build script.
//!
//! A kernel crate lists this one under `[build-dependencies]`, and its whole `build.rs` is:
//!
//! ```no_run
//! fn main() {
//!     warpweft_build::kernels();
//! }
//! ```
//!
//! | Variable | Meaning |
//! |---|---|
//! | `WARPWEFT_COMPILER` | `nvvm` or `llvm`. Unset: `nvvm` if it is set up and the crate's `rust-version` is not above 1.63 |
//! | `WARPWEFT_CACHE` | Where compilers are set up. Unset: `warpweft` in `$XDG_CACHE_HOME` or `~/.cache` |
//!
//! `cargo install warpweft-build --features tools` installs the command that sets up the compilers.
#![allow(clippy::needless_doctest_main)]

/// `eprintln!`, except that a reader such as `head` may stop early.
#[cfg(feature = "tools")]
#[doc(hidden)]
#[macro_export]
macro_rules! note {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($format)*);
    }};
}

/// The same for `println!`.
#[cfg(feature = "tools")]
#[doc(hidden)]
#[macro_export]
macro_rules! say {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stdout(), $($format)*);
    }};
}

#[cfg(feature = "cuda")]
mod build_script;
#[cfg(feature = "tools")]
mod passes;

// The hidden modules serve this package's command and the workspace's xtask. They are not a stable API.
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod cache;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod compile;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod compiler;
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
pub mod llvm;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod nvvm;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod process;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod project;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod ptx;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod setup;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod workspace;

#[cfg(feature = "tools")]
const GPU_TARGET: &str = "nvptx64-nvidia-cuda";

/// Compiles the kernel crate whose build script calls this, for GPUs from sm_75 on.
///
/// It compiles nothing unless the `cuda` feature is on, which warpweft's own `cuda` feature sees to.
///
/// The GPU build has the host build's dependency versions and this crate's features, except one named
/// `std`. It is always optimised, and does not run the build scripts of kernel crates. If this crate's
/// profile has debug assertions, it and its path and git dependencies have those and overflow checks.
///
/// If the kernels do not compile, this prints rustc's errors and ends the build script.
pub fn kernels() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-check-cfg=cfg(warpweft_entries, warpweft_nvvm, warpweft_raw)");
    println!("cargo:rustc-check-cfg=cfg(warpweft_ptx, values(\"nvvm\", \"llvm\"))");
    #[cfg(feature = "cuda")]
    build_script::run();
}
