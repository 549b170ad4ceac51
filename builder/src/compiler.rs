//! The two kernel compilers, and the choice between them.

use crate::error::{Error, Result};
use std::{env, fmt, str::FromStr};

/// The environment variable that forces a compiler.
pub const VARIABLE: &str = "WARPWEFT_COMPILER";
/// The Rust version of the nvvm compiler.
pub const NVVM_RUST: &str = "1.63";

/// A compiler from Rust to PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// Rust-CUDA's `rustc_codegen_nvvm`.
    Nvvm,
    /// rustc's own NVPTX back end.
    Llvm,
}

impl Compiler {
    /// The compiler that [`VARIABLE`] forces, if it is set.
    pub fn forced() -> Result<Option<Self>> {
        let value = env::var_os(VARIABLE).filter(|value| !value.is_empty());
        let parsed = value.map(|value| value.to_string_lossy().parse()).transpose();
        parsed.map_err(|error| Error::Invalid(format!("{VARIABLE}: {error}")))
    }

    /// The compiler for a crate that declares `rust_version`, when none is forced.
    pub fn preferred(nvvm_is_set_up: bool, rust_version: Option<&str>) -> Self {
        if nvvm_is_set_up && Self::Nvvm.accepts(rust_version) { Self::Nvvm } else { Self::Llvm }
    }

    /// Whether it is new enough for a crate that declares `rust_version`.
    pub fn accepts(self, rust_version: Option<&str>) -> bool {
        let major_minor = |version: &str| -> Vec<u32> {
            version.split('.').take(2).filter_map(|number| number.parse().ok()).collect()
        };
        self == Self::Llvm
            || rust_version.is_none_or(|version| major_minor(version) <= major_minor(NVVM_RUST))
    }
}

impl FromStr for Compiler {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "nvvm" => Ok(Self::Nvvm),
            "llvm" => Ok(Self::Llvm),
            _ => Err(Error::Invalid(format!("`{name}` is not a compiler: use `nvvm` or `llvm`"))),
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nvvm => "nvvm",
            Self::Llvm => "llvm",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nvvm_is_preferred_once_set_up_unless_the_crate_needs_newer_rust() {
        for version in [None, Some("1"), Some("1.9"), Some("1.63"), Some("1.63.1")] {
            assert_eq!(Compiler::preferred(true, version), Compiler::Nvvm, "{version:?}");
            assert_eq!(Compiler::preferred(false, version), Compiler::Llvm, "{version:?}");
        }
        for version in ["1.64", "1.95.0", "1.100", "2.0"] {
            assert_eq!(Compiler::preferred(true, Some(version)), Compiler::Llvm, "{version}");
        }
    }
}
