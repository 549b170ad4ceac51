//! The fallback compiler: the NVPTX back end of the rustc that builds the host code.
//!
//! All else that it does, cargo and rustc document, but for these:
//!
//! | It leans on | If that changes |
//! |---|---|
//! | `RUSTC_BOOTSTRAP`, `-Zcrate-attr` and the features in `GATES` | rustc names the flag or feature |
//! | Compiling `core` with rustc alone, in `sysroot` | The error says that, and to use nvvm or an older Rust |
//! | The names of LLVM's options, here and in `passes` | LLVM names the option |

mod refusals;
mod sysroot;

use crate::error::Result;
use crate::passes::Pass;
use crate::project::Project;
use crate::ptx::BASE_ARCHITECTURE;
use crate::workspace::Workspace;
use crate::{GPU_TARGET, cache, files, process};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use sysroot::setup;

const GATES: [&str; 2] = ["abi_ptx", "asm_experimental_arch"];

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

/// The compilations of one workspace's root crate.
pub(crate) struct Build<'a> {
    pub toolchain: Toolchain,
    pub project: &'a Project,
    pub workspace: &'a Workspace,
    pub target_dir: &'a Path,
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
}

impl Build<'_> {
    /// Compiles the root crate and returns its PTX.
    pub fn ptx(&self, pass: &Pass) -> Result<String> {
        let mut flags = pass.rustc.clone();
        if pass.is_for_loops {
            // These would move arithmetic past the checks, away from the loads whose registers it frees.
            flags.extend(
                ["-disable-machine-sink", "-instcombine-code-sinking=0"].map(|f| format!("-Cllvm-args={f}")),
            );
        }
        let [assembly, llvm_ir] = self.emit(["asm", "llvm-ir"], &pass.cargo, flags)?;
        refusals::float_remainder(&llvm_ir)?;
        if pass.is_for_loops {
            refusals::core_atomics(&llvm_ir)?;
        }
        Ok(assembly)
    }

    /// The optimiser makes plain values of many atomics, so a crate whose `sources` name any is compiled
    /// without it too, to find those.
    pub fn refuse_hidden_atomics(&self, sources: &[PathBuf]) -> Result<()> {
        let is_users =
            |path: &&PathBuf| !self.workspace.library_folders.iter().any(|own| path.starts_with(own));
        let names_atomics = |path: &PathBuf| files::read(path).is_ok_and(|text| text.contains("atomic::"));
        if !sources.iter().filter(is_users).any(names_atomics) {
            return Ok(());
        }
        let flags = ["--cfg=warpweft_entries", "-Cno-prepopulate-passes", "-Cpasses=globaldce"];
        let [llvm_ir] = self.emit(["llvm-ir"], &[], flags.map(String::from).into())?;
        refusals::core_atomics(&llvm_ir)
    }

    /// Returns what rustc's `--emit` gives for each of `kinds`.
    fn emit<const N: usize>(
        &self,
        kinds: [&str; N],
        cargo_arguments: &[String],
        mut root_flags: Vec<String>,
    ) -> Result<[String; N]> {
        let Self { toolchain, project, workspace, target_dir } = self;
        let mut rustflags = workspace.rustflags.clone();
        rustflags.push(format!("--sysroot={}", toolchain.gpu_sysroot()?.display()));
        rustflags.push(format!("-Ctarget-cpu=sm_{BASE_ARCHITECTURE}"));
        let gates = workspace.missing_gates(GATES)?;
        root_flags.extend(gates.iter().map(|gate| format!("-Zcrate-attr=feature({gate})")));

        // Cargo keeps a build for each of these, and does not run rustc again for one that is fresh.
        let build = format!("{:?}", (&workspace.recipe, &rustflags, cargo_arguments, &root_flags));
        let folder = workspace.folder.join(".emitted").join(cache::digest(build));
        files::create_dir(&folder)?;
        // `--emit` would split a path at its commas. Cargo runs rustc in the workspace.
        let relative = folder.strip_prefix(&workspace.folder).unwrap_or(&folder);
        root_flags.extend(kinds.map(|kind| format!("--emit={kind}={}", relative.join(kind).display())));

        // Settings go in the environment, which overrides the user's `.cargo/config.toml`.
        let mut cargo = project.cargo("rustc", &workspace.folder);
        cargo.args(["--release", "--target", GPU_TARGET, "--lib", "--crate-type=staticlib"]);
        cargo.arg("--target-dir").arg(target_dir).env("CARGO_BUILD_BUILD_DIR", target_dir);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
        cargo.env("RUSTC", &toolchain.rustc).env("RUSTC_BOOTSTRAP", "1");
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo.envs(PROFILE.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
        process::output(cargo.args(cargo_arguments).arg("--").args(root_flags))?;

        let mut texts = [const { String::new() }; N];
        for (text, kind) in texts.iter_mut().zip(kinds) {
            *text = files::read(&folder.join(kind))?;
        }
        Ok(texts)
    }
}
