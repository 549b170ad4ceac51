//! Patching and building the Rust-CUDA crates, and gathering what a kernel build needs of them.

use super::patch::{self, PATCHES, Tree};
use super::rust::Rust;
use super::{Toolchain, folder, for_each_file, gpu_libraries};
use crate::error::{At, Result};
use crate::fetch::{self, Dependencies};
use crate::{cache, files, process};
use std::fs;
use std::path::{Path, PathBuf};

const LLVM: &str = "llvmdev=7.0.1";

const PATCHED_CRATES: [(&str, &str); 4] =
    [("cuda_builder", "0.3.0"), ("cuda_std", "0.2.2"), ("nvvm", "0.1.1"), ("rustc_codegen_nvvm", "0.3.0")];
/// The version that Rust 1.63 was released with.
const COMPILER_BUILTINS: (&str, &str) = ("compiler_builtins", "0.1.73");

macro_rules! tool {
    ($name:literal) => {
        include_str!(concat!("../../nvvm-tools/", $name))
    };
}

/// The package whose build also builds the back end. `cargo package` would leave out a folder that
/// held a `Cargo.toml`, hence the `.in`.
const TOOLS: [(&str, &str); 6] = [
    ("libraries/Cargo.toml", tool!("libraries.toml.in")),
    ("libraries/libraries.rs", tool!("libraries.rs")),
    ("Cargo.toml", tool!("Cargo.toml.in")),
    ("Cargo.lock", tool!("Cargo.lock.in")),
    ("cuda_build.rs", tool!("cuda_build.rs")),
    ("rustc_switch.rs", tool!("rustc_switch.rs")),
];

/// Identifies everything that goes into a toolchain folder.
pub fn digest() -> String {
    let texts = PATCHES.iter().chain(&TOOLS);
    let texts = texts
        .chain(&gpu_libraries::PACKAGES)
        .chain(&gpu_libraries::CUDA_STD)
        .chain(&PATCHED_CRATES)
        .chain([&COMPILER_BUILTINS]);
    cache::digest(
        texts.map(|(_, text)| *text).collect::<String>() + LLVM + &super::gpu_libraries::CORE_FIX.concat(),
    )
}

/// Whether `toolchain` is complete, and the Rust that it links to is still there.
pub fn is_installed(toolchain: &Path) -> bool {
    let has = |link: &&str| toolchain.join(link).exists();
    cache::is_ready(toolchain, LLVM) && ["bin/host-rustc", "bin/gpu-rustc"].iter().all(has)
}

/// Whether the back end in `toolchain` was linked to `rust`.
pub fn uses(toolchain: &Path, rust: &Rust) -> bool {
    fs::read_link(toolchain.join("sysroot")).is_ok_and(|sysroot| sysroot == rust.dev)
}

/// Fetches LLVM 7, whose bitcode libNVVM reads. It is linked statically.
pub fn fetch_llvm() -> Result<PathBuf> {
    let llvm = folder("llvm")?;
    fetch::conda(&llvm, &[LLVM], Dependencies::Without)?;
    Ok(llvm)
}

/// Builds the back end, and fills `toolchain` anew.
pub fn install(toolchain: &Toolchain, rust: &Rust, llvm: &Path) -> Result<()> {
    let published = fetch_published()?;
    let workspace = folder("backend")?;
    write_patched(&published, &workspace.join("patched"))?;
    for (name, text) in TOOLS {
        files::write(&workspace.join(name), text)?;
    }
    let vendor = workspace.join("vendor");
    cache::ensure(&vendor, &cache::digest(tool!("Cargo.lock.in")), || {
        cargo_vendor(&workspace, &["--locked"])
    })?;
    let sysroot = format!("--sysroot={}", rust.dev.display());
    let mut build = rust.cargo(&workspace, &[&sysroot, "--cap-lints=allow"])?;
    build.env("LLVM_CONFIG", llvm.join("bin/llvm-config"));
    process::run(build.env("CUDA_PATH", toolchain.cuda.root()?))?;

    files::remove(&toolchain.folder)?;
    cache::ensure(&toolchain.folder, LLVM, || {
        for (built, installed) in [
            ("cuda-build", "bin/cuda-build"),
            ("rustc-switch", "bin/rustc-switch"),
            ("deps/librustc_codegen_nvvm.so", "lib/librustc_codegen_nvvm.so"),
        ] {
            let built = workspace.join("target/debug").join(built);
            files::copy(&built, &toolchain.folder.join(installed))?;
        }
        for (target, link) in [
            (rust.stock.join("bin/cargo"), "bin/cargo"),
            (rust.stock.join("bin/rustc"), "bin/host-rustc"),
            (rust.dev.join("bin/rustc"), "bin/gpu-rustc"),
            (rust.dev.clone(), "sysroot"),
        ] {
            files::symlink(&target, &toolchain.folder.join(link))?;
        }
        let builtins = crate_folder(&published, COMPILER_BUILTINS);
        gpu_libraries::install(toolchain, &workspace, &rust.library_sources(), &builtins)
    })
}

/// Has the current cargo fetch the crates, as the dependencies of an empty package.
fn fetch_published() -> Result<PathBuf> {
    let mut manifest = "[package]\nname = 'published'\n[workspace]\n[dependencies]\n".to_owned();
    for (name, version) in PATCHED_CRATES.into_iter().chain([COMPILER_BUILTINS]) {
        manifest += &format!("{name} = '={version}'\n");
    }
    let published = folder("published")?;
    cache::ensure(&published, &manifest, || {
        files::write(&published.join("Cargo.toml"), &manifest)?;
        files::write(&published.join("src/lib.rs"), "")?;
        cargo_vendor(&published, &[])
    })?;
    Ok(published)
}

fn crate_folder(published: &Path, (name, version): (&str, &str)) -> PathBuf {
    published.join(format!("vendor/{name}-{version}"))
}

/// Copies the dependencies of `workspace` into its `vendor` folder.
fn cargo_vendor(workspace: &Path, options: &[&str]) -> Result<()> {
    let mut vendor = process::cargo();
    vendor.args(["vendor", "--versioned-dirs", "--respect-source-config"]);
    vendor.args(options).arg("--manifest-path");
    vendor.args([workspace.join("Cargo.toml"), workspace.join("vendor")]);
    process::output(&mut vendor).map(drop)
}

/// Files that come out as they were keep their time stamps, so cargo rebuilds only what changed.
fn write_patched(published: &Path, patched: &Path) -> Result<()> {
    let mut tree = Tree::new();
    for package @ (name, _) in PATCHED_CRATES {
        let source = crate_folder(published, package);
        for_each_file(&source, &mut |file| {
            let path = source.join(file);
            tree.insert(Path::new(name).join(file), fs::read(&path).at(&path)?);
            Ok(())
        })?;
    }
    for (name, text) in PATCHES {
        patch::apply(&mut tree, name, text)?;
    }
    tree.iter().try_for_each(|(file, contents)| files::write(&patched.join(file), contents))
}
