//! `core` for the GPU, built once for each rustc.
//!
//! rustc compiles it directly, since cargo's `-Zbuild-std` would fetch the dependencies of all of `std`.

use super::Toolchain;
use crate::error::{Error, Result};
use crate::fetch::{self, Dependencies};
use crate::ptx::BASE_ARCHITECTURE;
use crate::{GPU_TARGET, cache, files, process};
use std::path::{Path, PathBuf};

const LIBRARY: &str = "lib/rustlib/src/rust/library";
/// In each rustc's folder of the cache, a link to that rustc.
const OWNER: &str = "rustc";

/// What cargo's release profile gives a library under fat LTO.
const FLAGS: [&str; 7] = [
    "--crate-type=rlib",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Clinker-plugin-lto",
    "-Zforce-unstable-if-unmarked",
];

/// rustc asks for this crate, but LTO leaves it out, so nothing in it could reach the PTX.
const NO_BUILTINS: &str = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_builtins] #![no_std]";

/// Fetches `rust-src` if rustc has none, and compiles `core` for the GPU. Does nothing twice.
pub fn setup() -> Result<()> {
    let toolchain = Toolchain::current()?;
    if toolchain.rust_src().is_none() {
        let (folder, package) = (toolchain.fetched_source()?, format!("rust-src={}", toolchain.release));
        toolchain.claim_folder()?;
        fetch::conda(&folder, &[&package], Dependencies::Without).map_err(|error| {
            Error::missing(
                "rust-src",
                format!("run `rustup component add rust-src`. Fetching it failed: {error}"),
            )
        })?;
        cache::remove_others(&folder)?;
    }
    toolchain.gpu_sysroot().map(drop)
}

impl Toolchain {
    /// The standard library's sources: rustc's own, else those that [`setup`] fetched.
    pub fn rust_src(&self) -> Option<PathBuf> {
        let roots = [Some(self.sysroot.clone()), self.fetched_source().ok()];
        let mut libraries = roots.into_iter().flatten().map(|root| root.join(LIBRARY));
        libraries.find(|library| library.join("core/src/lib.rs").is_file())
    }

    /// A sysroot in the cache with `core` built for the GPU.
    pub(super) fn gpu_sysroot(&self) -> Result<PathBuf> {
        let recipe = format!("{} {} sm_{BASE_ARCHITECTURE} {FLAGS:?}", self.release, self.commit);
        let sysroot = self.folder()?.join(format!("core-{}", cache::digest(&recipe)));
        if !cache::is_ready(&sysroot, &recipe) {
            self.claim_folder()?;
            cache::ensure(&sysroot, &recipe, || self.build_core(&sysroot))?;
            cache::remove_others(&sysroot)?;
        }
        Ok(sysroot)
    }

    /// An update of this rustc keeps the folder, and replaces what is in it.
    fn folder(&self) -> Result<PathBuf> {
        Ok(cache::root()?.join("llvm").join(cache::digest(self.sysroot.as_os_str().as_encoded_bytes())))
    }

    fn fetched_source(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(format!("source-{}", self.release)))
    }

    /// Makes this rustc's folder, and removes those of any that is no longer installed.
    fn claim_folder(&self) -> Result<()> {
        let (folder, all) = (self.folder()?, cache::root()?.join("llvm"));
        let _lock = files::lock(&files::with_suffix(&all, ".lock"))?;
        files::symlink(&self.sysroot, &folder.join(OWNER))?;
        files::list(&all)?
            .iter()
            .filter(|other| !other.join(OWNER).exists())
            .try_for_each(|other| files::remove(other))
    }

    fn build_core(&self, sysroot: &Path) -> Result<()> {
        let library = self.rust_src().ok_or_else(|| {
            Error::missing(
                "rust-src, which compiling kernels needs,",
                "run `rustup component add rust-src`, or without rustup `warpweft-build setup llvm` \
                 (from `cargo install warpweft-build --features tools`)",
            )
        })?;
        note!("Compiling Rust {}'s core library for the GPU", self.release);
        let manifest: Option<toml::Table> = files::read(&library.join("core/Cargo.toml"))?.parse().ok();
        let edition =
            manifest.as_ref().and_then(|manifest| manifest.get("package")?.get("edition")?.as_str());
        let builtins = sysroot.join("compiler_builtins.rs");
        files::write(&builtins, NO_BUILTINS)?;

        for (name, source) in [("core", library.join("core/src/lib.rs")), ("compiler_builtins", builtins)] {
            let mut rustc = process::isolated(&self.rustc);
            rustc.env("RUSTC_BOOTSTRAP", "1").arg(source).args(FLAGS);
            rustc.args([
                "--crate-name",
                name,
                "--target",
                GPU_TARGET,
                "--edition",
                edition.unwrap_or("2024"),
            ]);
            rustc.arg(format!("-Ctarget-cpu=sm_{BASE_ARCHITECTURE}")).arg("--sysroot").arg(sysroot);
            // As in the standard library that the host build links.
            rustc.arg(format!("--remap-path-prefix={}=/rustc/{}/library", library.display(), self.commit));
            rustc.arg("--out-dir").arg(sysroot.join("lib/rustlib").join(GPU_TARGET).join("lib"));
            process::output(&mut rustc).map_err(|error| {
                Error::Invalid(format!(
                    "the `{name}` of Rust {} does not build for the GPU as that of Rust 1.95 does. Use the nvvm \
                     compiler or an older Rust, and report this: {error}",
                    self.release
                ))
            })?;
        }
        Ok(())
    }
}
