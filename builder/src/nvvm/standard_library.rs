//! The source tree from which cargo's `-Zbuild-std` builds `core` and `alloc` for the GPU.
//!
//! Cargo resolves all of `std` and `test` even to build only those two. Here these are empty
//! packages, so that none of their dependencies has to be fetched. `cuda_builder` always asks `test`
//! for `panic_immediate_abort`; here that reaches nothing, so panics get to warpweft's handler.

use super::copy_tree;
use crate::error::Result;
use crate::files;
use std::path::Path;

/// Each package's name, and its manifest after the name.
pub const PACKAGES: [(&str, &str); 8] = [
    ("core", "edition = '2021'"),
    (
        "compiler_builtins",
        "[dependencies]\ncore.path = '../core'\n\
         [features]\ndefault = ['compiler-builtins']\ncompiler-builtins = []",
    ),
    (
        "alloc",
        "edition = '2021'\n[dependencies]\ncore.path = '../core'\n\
         compiler_builtins.path = '../compiler_builtins'",
    ),
    (
        "std",
        "[dependencies]\nalloc.path = '../alloc'\nrustc-std-workspace-core = '0'\n\
         rustc-std-workspace-alloc = '0'\nrustc-std-workspace-std = '0'",
    ),
    ("test", "[dependencies]\nstd.path = '../std'\n[features]\npanic_immediate_abort = []"),
    ("rustc-std-workspace-core", ""),
    ("rustc-std-workspace-alloc", ""),
    ("rustc-std-workspace-std", ""),
];

/// Makes the tree in `root`, from Rust's `library` folder and the published `compiler_builtins`.
pub fn install(root: &Path, library: &Path, compiler_builtins: &Path) -> Result<()> {
    for (name, rest) in PACKAGES {
        let package = root.join("library").join(name);
        match name {
            "core" | "alloc" => files::symlink(&library.join(name).join("src"), &package.join("src")),
            "compiler_builtins" => copy_tree(compiler_builtins, &package),
            _ => files::write(&package.join("src/lib.rs"), ""),
        }?;
        let manifest = format!("[package]\nname = '{name}'\nversion = '0.0.0'\n{rest}\n");
        files::write(&package.join("Cargo.toml"), manifest)?;
    }
    files::write(&root.join("Cargo.lock"), "version = 3\n")
}
