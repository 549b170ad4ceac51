//! Building `core`, `alloc` and `cuda_std` for the GPU during set-up, so that no project has to.

use super::{Toolchain, copy_tree};
use crate::error::Result;
use crate::{GPU_TARGET, files, process};
use std::path::Path;

/// What stands for `cuda_std` in a kernel crate's workspace. It hands on the one built here.
pub const CUDA_STD: [(&str, &str); 2] = [
    ("Cargo.toml", "[package]\nname = 'cuda_std'\nversion = '0.2.2'\nedition = '2021'\n"),
    ("src/lib.rs", "#![no_std]\nextern crate cuda_std as built;\npub use built::*;\n"),
];

/// The packages that cargo's `-Zbuild-std` reads: each one's name, and its manifest after the name.
///
/// Cargo resolves all of `std` and `test` even to build only `core` and `alloc`. Here these are empty,
/// so that none of their dependencies has to be fetched. `cuda_builder` always asks `test` for
/// `panic_immediate_abort`; here that reaches nothing, so panics get to warpweft's handler.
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

/// A file of `core`, a piece of it, and its replacement. `Iterator::sum` of floats starts from −0 in
/// current Rust, and must give the same bits here.
pub const CORE_FIX: [&str; 3] = ["iter/traits/accum.rs", " 0.0,", " -0.0,"];

/// Fills the toolchain's `gpu` and `cuda_std` folders, by building in the back end's `workspace`.
pub fn install(
    toolchain: &Toolchain,
    workspace: &Path,
    library: &Path,
    compiler_builtins: &Path,
) -> Result<()> {
    let (sources, target_dir) = (workspace.join("std"), workspace.join("gpu-target"));
    write_sources(&sources, library, compiler_builtins)?;
    let products = target_dir.join(GPU_TARGET);
    files::remove(&products)?;

    // These paths appear in fault reports.
    let flags = [
        "--cap-lints=allow".to_owned(),
        format!("--remap-path-prefix={}=/rust-cuda", workspace.display()),
        format!("--remap-path-prefix={}=/rustc/1.63.0", sources.display()),
    ];
    let mut build = toolchain.cuda_build(&workspace.join("libraries"), workspace, &target_dir, &flags)?;
    build.env("__CARGO_TESTS_ONLY_SRC_ROOT", &sources).arg("build-std");
    process::run(build.stdout(std::process::Stdio::null()))?;

    // The shared objects are the macros that `cuda_std` uses and exports.
    let (gpu, cuda_std) = (toolchain.folder.join("gpu"), toolchain.folder.join("cuda_std"));
    for (folder, extension) in [(&products, "rlib"), (&target_dir, "so")] {
        for built in files::list(&folder.join("release/deps"))? {
            if built.extension().is_some_and(|found| found == extension) {
                files::copy(&built, &gpu.join(built.file_name().unwrap_or_default()))?;
            }
        }
    }
    CUDA_STD.iter().try_for_each(|(name, text)| files::write(&cuda_std.join(name), text))
}

fn write_sources(root: &Path, library: &Path, compiler_builtins: &Path) -> Result<()> {
    files::remove(root)?;
    for (name, rest) in PACKAGES {
        let package = root.join("library").join(name);
        match name {
            "core" => copy_core(library, &root.join("library")),
            "alloc" => files::symlink(&library.join(name).join("src"), &package.join("src")),
            "compiler_builtins" => copy_tree(compiler_builtins, &package),
            _ => files::write(&package.join("src/lib.rs"), ""),
        }?;
        let manifest = format!("[package]\nname = '{name}'\nversion = '0.0.0'\n{rest}\n");
        files::write(&package.join("Cargo.toml"), manifest)?;
    }
    files::write(&root.join("Cargo.lock"), "version = 3\n")
}

fn copy_core(library: &Path, copy: &Path) -> Result<()> {
    let (sources, [file, old, new]) = (copy.join("core/src"), CORE_FIX);
    copy_tree(&library.join("core/src"), &sources)?;
    files::write(&sources.join(file), files::read(&sources.join(file))?.replace(old, new))?;
    let included = ["core/primitive_docs", "stdarch", "portable-simd"];
    included.iter().try_for_each(|folder| files::symlink(&library.join(folder), &copy.join(folder)))
}
