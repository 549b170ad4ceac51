//! The fallback compiler: the NVPTX back end of the rustc that builds the host code.

use crate::error::{At, Error, Result};
use crate::fetch::{self, Dependencies};
use crate::passes::Pass;
use crate::project::Project;
use crate::ptx::BASE_ARCHITECTURE;
use crate::workspace::Workspace;
use crate::{GPU_TARGET, cache, files, process};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARY: &str = "lib/rustlib/src/rust/library";
/// The release profile. Fat LTO gathers all crates into one module, so no linker is needed.
const PROFILE: [(&str, &str); 9] = [
    ("OPT_LEVEL", "3"),
    ("LTO", "fat"),
    ("CODEGEN_UNITS", "1"),
    ("PANIC", "abort"),
    ("DEBUG", "false"),
    ("DEBUG_ASSERTIONS", "false"),
    ("OVERFLOW_CHECKS", "false"),
    ("INCREMENTAL", "false"),
    ("STRIP", "none"),
];

/// The current rustc.
#[derive(Debug)]
pub struct Toolchain {
    rustc: OsString,
    sysroot: PathBuf,
    release: String,
    commit: String,
}

/// Fetches `rust-src` if rustc has none, and compiles `core` for the GPU. Does nothing twice.
pub fn setup() -> Result<()> {
    let toolchain = Toolchain::current()?;
    if toolchain.rust_src().is_none() {
        let package = format!("rust-src={}", toolchain.release);
        fetch::conda(&toolchain.fetched_source()?, &[&package], Dependencies::Without).map_err(|error| {
            Error::missing(
                "rust-src",
                format!("run `rustup component add rust-src`. Fetching it failed: {error}"),
            )
        })?;
    }
    toolchain.gpu_sysroot().map(drop)
}

impl Toolchain {
    /// The rustc of this build, else the one on `PATH`.
    pub fn current() -> Result<Self> {
        let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
        let ask = |question: &str| process::output(process::isolated(&rustc).arg(question));
        let version = ask("-vV")?;
        let field =
            |name| version.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("unknown").to_owned();
        Ok(Self {
            sysroot: ask("--print=sysroot")?.trim_end_matches('\n').into(),
            release: field("release: "),
            commit: field("commit-hash: "),
            rustc,
        })
    }

    /// Its version, such as `1.95.0`.
    pub fn release(&self) -> &str {
        &self.release
    }

    /// The standard library's sources: rustc's own, else those that [`setup`] fetched.
    pub fn rust_src(&self) -> Option<PathBuf> {
        let roots = [Some(self.sysroot.clone()), self.fetched_source().ok()];
        let mut libraries = roots.into_iter().flatten().map(|root| root.join(LIBRARY));
        libraries.find(|library| library.join("core/src/lib.rs").is_file())
    }

    /// Compiles the workspace's root crate and returns its PTX.
    pub(crate) fn compile(
        &self,
        project: &Project,
        workspace: &Workspace,
        target_dir: &Path,
        pass: &Pass,
    ) -> Result<String> {
        let mut rustflags = workspace.rustflags.clone();
        rustflags.push(format!("--sysroot={}", self.gpu_sysroot()?.display()));

        let mut cargo = project.cargo("rustc", &workspace.folder);
        self.configure(&mut cargo, target_dir, rustflags);
        cargo.args(["--lib", "--crate-type=staticlib"]).args(&pass.cargo).arg("--").args(&pass.rustc);
        if pass.is_for_loops {
            // These would move arithmetic past the checks, away from the loads whose registers it frees.
            cargo.args(["-Cllvm-args=-disable-machine-sink", "-Cllvm-args=-instcombine-code-sinking=0"]);
        }
        for gate in workspace.missing_gates(["abi_ptx", "asm_experimental_arch"])? {
            cargo.arg(format!("-Zcrate-attr=feature({gate})"));
        }
        process::output(cargo.arg("--emit=asm,llvm-ir"))?;
        let assembly = assembly_file(&workspace.crate_name, target_dir)?;
        refuse_float_remainder(&files::read(&assembly.with_extension("ll"))?)?;
        files::read(&assembly)
    }

    /// A sysroot in the cache with `core` built for the GPU, so that no project builds it again.
    fn gpu_sysroot(&self) -> Result<PathBuf> {
        let sysroot = cache::root()?.join(format!("llvm/core-{}-{:.9}", self.release, self.commit));
        let recipe = format!("sm_{BASE_ARCHITECTURE} {PROFILE:?}");
        cache::ensure(&sysroot, &recipe, || self.build_core(&sysroot))?;
        Ok(sysroot)
    }

    fn build_core(&self, sysroot: &Path) -> Result<()> {
        let library = self.rust_src().ok_or_else(|| {
            Error::missing(
                "rust-src, which compiling kernels needs,",
                "run `rustup component add rust-src`, or without rustup `warpweft-build setup llvm` \
                 (from `cargo install warpweft-build --features tools`)",
            )
        })?;
        eprintln!("Compiling Rust {}'s core library for the GPU", self.release);
        let scratch = sysroot.join("scratch");
        let manifest = "[package]\nname = \"empty\"\nedition = \"2021\"\n[workspace]\n";
        files::write(&scratch.join("Cargo.toml"), manifest)?;
        files::write(&scratch.join("src/lib.rs"), "#![no_std]\n")?;

        let mut cargo = Project::new(&scratch, &scratch).cargo("build", &scratch);
        // As in the standard library that the host build links.
        let remap = format!("--remap-path-prefix={}=/rustc/{}/library", library.display(), self.commit);
        self.configure(&mut cargo, &scratch.join("target"), vec![remap]);
        cargo.arg("-Zbuild-std=core").env("__CARGO_TESTS_ONLY_SRC_ROOT", &library);
        process::output(&mut cargo)?;

        let libraries = sysroot.join("lib/rustlib").join(GPU_TARGET).join("lib");
        for built in files::list(&scratch.join("target").join(GPU_TARGET).join("release/deps"))? {
            let name = built.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with("libcore-") || name.starts_with("libcompiler_builtins-") {
                files::copy(&built, &libraries.join(&*name))?;
            }
        }
        files::remove(&scratch)
    }

    /// Settings go in the environment, which overrides the user's `.cargo/config.toml`.
    fn configure(&self, cargo: &mut Command, target_dir: &Path, mut rustflags: Vec<String>) {
        rustflags.push(format!("-Ctarget-cpu=sm_{BASE_ARCHITECTURE}"));
        cargo.args(["--release", "--target", GPU_TARGET]);
        cargo.arg("--target-dir").arg(target_dir).env("CARGO_BUILD_BUILD_DIR", target_dir);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
        cargo.env("RUSTC", &self.rustc).env("RUSTC_BOOTSTRAP", "1");
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo.envs(PROFILE.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
    }

    fn fetched_source(&self) -> Result<PathBuf> {
        Ok(cache::root()?.join(format!("llvm/rust-src-{}", self.release)))
    }
}

/// The PTX of the last build. Cargo does not report that file, but it lies beside the original of
/// the library that cargo hands out, among those of builds with other features or dependencies.
fn assembly_file(crate_name: &str, target_dir: &Path) -> Result<PathBuf> {
    let products = target_dir.join(GPU_TARGET).join("release");
    let library = products.join(format!("lib{crate_name}.a"));
    let contents = fs::read(&library).at(&library)?;
    let found = files::list(&products.join("deps"))?.into_iter().find_map(|path| {
        let stem = path.file_name()?.to_str()?.strip_prefix("lib")?.strip_suffix(".a")?;
        let is_original = stem.rsplit_once('-')?.0 == crate_name && fs::read(&path).ok()? == contents;
        is_original.then(|| path.with_file_name(format!("{stem}.s")))
    });
    found.ok_or_else(|| Error::Invalid(format!("rustc left no PTX in {}", products.display())))
}

/// This back end computes `x % y` as `x - trunc(x / y) * y`, which is not the CPU's exact result.
fn refuse_float_remainder(llvm_ir: &str) -> Result<()> {
    let Some((before, _)) = llvm_ir.split_once(" = frem ") else {
        return Ok(());
    };
    let definition = before.rsplit("\ndefine ").next().unwrap_or_default();
    let function = definition.split('@').nth(1).and_then(|rest| rest.split('(').next());
    let function = function.unwrap_or("a kernel");
    Err(Error::Invalid(format!(
        "`{function}` uses `%` on floats, which the GPU would not compute exactly: call `math::rem`"
    )))
}
