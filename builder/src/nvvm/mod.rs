//! Rust-CUDA's `rustc_codegen_nvvm`: setting it up, and compiling kernels with it.
//!
//! The back end is a plug-in of Rust 1.63's compiler. [`setup`] builds it from the published crates
//! and the files of `patches/`. Everything lives under `nvvm/` in the cache folder:
//!
//! | Folder | Holds |
//! |---|---|
//! | `rust`, `llvm`, `cuda-12`, `cuda-13` | Rust 1.63, LLVM 7 and libNVVM, as fetched |
//! | `rustc-dev` | The compiler's crates, built from source |
//! | `published`, `backend` | The Rust-CUDA crates as published, and their patched build |
//! | `toolchain-<digest>` | The back end, and `core` and `cuda_std` built for the GPU |

mod backend;
mod compile;
mod cuda;
mod gpu_libraries;
mod patch;
mod rust;
mod vendor;

pub use cuda::Cuda;

use crate::error::{Error, Result};
use crate::{cache, fetch, files, process};
use rust::Rust;
use std::path::{Path, PathBuf};

/// The only host that the pinned packages exist for.
const HOST: &str = "x86_64-unknown-linux-gnu";

/// Choices for [`setup`].
#[derive(Clone, Debug, Default)]
pub struct SetupOptions {
    /// The libNVVM to use. By default, the one chosen before if the driver can load its PTX,
    /// and otherwise the newest that it can.
    pub cuda: Option<Cuda>,
    /// A Rust 1.63 toolchain with `rustc-dev` and `rust-src`, which saves building the compiler.
    /// By default, rustup's if it has one.
    pub rust: Option<PathBuf>,
}

/// A back end that is set up and has the current patches.
#[derive(Clone, Debug)]
pub struct Toolchain {
    folder: PathBuf,
    cuda: Cuda,
}

impl Toolchain {
    /// The toolchain, if [`setup`] has finished it for this version of the patches.
    pub fn find() -> Option<Self> {
        let cuda: Cuda = files::read(&Self::stamp_path().ok()?).ok()?.parse().ok()?;
        let folder = toolchain_folder().ok()?;
        let whole = backend::is_installed(&folder) && cuda.is_installed();
        whole.then_some(Self { folder, cuda })
    }

    /// Like [`find`](Self::find), with an error that says how to set it up.
    pub fn require() -> Result<Self> {
        let remedy = "run `warpweft-build setup nvvm` (from `cargo install warpweft-build \
                      --features tools`), or `cargo xtask setup nvvm` in warpweft's own repository";
        Self::find().ok_or_else(|| Error::missing("an up-to-date nvvm compiler", remedy))
    }

    /// The file that [`setup`] changes whenever [`find`](Self::find) will answer differently.
    pub fn stamp_path() -> Result<PathBuf> {
        Ok(files::with_suffix(&toolchain_folder()?, ".stamp"))
    }

    /// The libNVVM that it compiles with.
    pub fn cuda(&self) -> Cuda {
        self.cuda
    }
}

/// Builds whatever the toolchain lacks, with progress on standard error.
///
/// Finished steps are kept, so it resumes after an interruption and is silent when up to date.
pub fn setup(options: &SetupOptions) -> Result<Toolchain> {
    let _lock = files::lock(&folder("setup.lock")?)?;
    let current = Toolchain::find();
    let cuda = Cuda::choose(options.cuda, current.as_ref().map(Toolchain::cuda))?;
    let given = options.rust.as_deref().map(Rust::given).transpose()?;
    let toolchain = Toolchain { folder: toolchain_folder()?, cuda };
    let has_backend = backend::is_installed(&toolchain.folder)
        && given.as_ref().is_none_or(|rust| backend::uses(&toolchain.folder, rust));

    if has_backend {
        cuda.install()?;
    } else {
        let at_hand = given.or_else(Rust::find);
        require_all(prerequisites(at_hand.is_some()))?;
        files::write(&Toolchain::stamp_path()?, "")?;
        step(1, &format!("libNVVM {cuda}"));
        cuda.install()?;
        step(2, "LLVM 7");
        let llvm = backend::fetch_llvm()?;
        step(3, "Rust 1.63 with its compiler crates");
        let rust = at_hand.map_or_else(Rust::build, Ok)?;
        step(4, "rustc_codegen_nvvm, and core and cuda_std for the GPU");
        backend::install(&toolchain, &rust, &llvm)?;
    }
    files::write(&Toolchain::stamp_path()?, cuda.to_string())?;
    cache::remove_others(&toolchain.folder)?;
    Ok(toolchain)
}

/// What [`setup`] needs and this machine lacks, each with its remedy.
pub fn missing_prerequisites() -> Vec<Error> {
    prerequisites(Rust::find().is_some())
}

fn prerequisites(has_rustc_dev: bool) -> Vec<Error> {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        let why = format!("the nvvm compiler runs only on {HOST}: use the llvm compiler here");
        return vec![Error::Invalid(why)];
    }
    let compiler = "install GCC (build-essential on Debian and Ubuntu)";
    let mut checks = vec![
        fetch::conda_client(),
        fetch::pip(),
        process::require("cc", compiler),
        process::require("c++", compiler),
    ];
    if !has_rustc_dev {
        checks.extend(rust::tools_to_build());
    }
    checks.into_iter().filter_map(Result::err).collect()
}

fn require_all(missing: Vec<Error>) -> Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let lines: String = missing.iter().map(|error| format!("\n- {error}")).collect();
    Err(Error::Invalid(format!("the nvvm compiler cannot be set up yet:{lines}")))
}

fn step(number: u32, what: &str) {
    note!("Setting up the nvvm compiler, step {number} of 4: {what}");
}

/// An entry of this compiler's part of the cache.
fn folder(name: impl AsRef<Path>) -> Result<PathBuf> {
    Ok(cache::root()?.join("nvvm").join(name))
}

/// Named by the patches, so that a project on another version of warpweft does not take it for its own.
fn toolchain_folder() -> Result<PathBuf> {
    folder(format!("toolchain-{}", backend::digest()))
}

/// Calls `visit` with every file under `root`, as a path relative to it.
fn for_each_file(root: &Path, visit: &mut dyn FnMut(&Path) -> Result<()>) -> Result<()> {
    for path in files::list(root)? {
        let name = Path::new(path.file_name().unwrap_or_default());
        if path.is_dir() {
            for_each_file(&path, &mut |inner| visit(&name.join(inner)))?;
        } else {
            visit(name)?;
        }
    }
    Ok(())
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for_each_file(from, &mut |file| files::copy(&from.join(file), &to.join(file)))
}
