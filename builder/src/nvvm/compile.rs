//! Compiling a kernel crate to PTX through `cuda_builder`.

use super::{Toolchain, rust, vendor};
use crate::error::{Error, Result};
use crate::passes::Pass;
use crate::project::Project;
use crate::workspace::Workspace;
use crate::{files, process};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const PTX: &str = "latest.ptx";

impl Toolchain {
    /// Gives a new workspace its dependencies, and returns the flags for all of its crates.
    pub(crate) fn prepare(
        &self,
        project: &Project,
        workspace: &Workspace,
        target_dir: &Path,
    ) -> Result<Vec<String>> {
        let cuda_std = self.folder.join("cuda_std");
        let mut rustflags = workspace.rustflags.clone();
        rustflags.extend(vendor::prepare(project, &workspace.folder, &cuda_std, target_dir)?);
        Ok(rustflags)
    }

    /// Compiles the root crate of a workspace that is prepared, and returns its PTX.
    pub(crate) fn compile(
        &self,
        workspace: &Workspace,
        target_dir: &Path,
        rustflags: &[String],
        pass: &Pass,
    ) -> Result<String> {
        let mut build = self.cuda_build(&workspace.folder, target_dir, target_dir, rustflags)?;
        build.arg(format!("all=-L{}", self.folder.join("gpu").display()));
        build.args(["all=--cfg=warpweft_nvvm", "cargo=--quiet"]);
        build.args(pass.cargo.iter().map(|argument| format!("cargo={argument}")));
        build.args(pass.rustc.iter().map(|flag| format!("root={flag}")));
        // By default a checked loop of over 8 iterations stays rolled.
        build.args((!pass.is_for_loops).then_some("root=-Cllvm-args=-unroll-max-upperbound=16"));
        for gate in workspace.missing_gates(["asm_experimental_arch", "register_attr"])? {
            build.arg(format!("root=-Zcrate-attr=feature({gate})"));
            if gate == "register_attr" {
                // What `cuda_std`'s `#[kernel]` expands to.
                build.arg("root=-Zcrate-attr=register_attr(nvvm_internal)");
            }
        }
        process::output(&mut build).map_err(name_the_compiler)?;
        files::read(&target_dir.join(PTX))
    }

    /// The command that runs `CudaBuilder` on `package`, with the packages in `root/vendor`.
    ///
    /// `unseen_flags` reach every GPU crate, but a change to them rebuilds nothing.
    pub(super) fn cuda_build(
        &self,
        package: &Path,
        root: &Path,
        target_dir: &Path,
        unseen_flags: &[String],
    ) -> Result<Command> {
        let bin = self.folder.join("bin");
        let libraries =
            [self.folder.join("lib"), self.folder.join("sysroot/lib"), self.cuda.library_folder()?];
        let outer_path = env::var_os("PATH").unwrap_or_default();
        let programs = [bin.clone()].into_iter().chain(env::split_paths(&outer_path));
        let mut build = rust::offline_command(&bin.join("cuda-build"), root)?;
        build
            .env("PATH", join(programs)?)
            .env("LD_LIBRARY_PATH", join(libraries)?)
            .env("RUSTC", bin.join("rustc-switch"))
            .env("CUDA_PATH", self.cuda.root()?)
            .env("CARGO_TARGET_DIR", target_dir)
            // With more than one unit, loops stay rolled and spill.
            .env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1")
            .env("CARGO_PROFILE_RELEASE_PANIC", "abort")
            .env("WARPWEFT_UNSEEN_FLAGS", unseen_flags.join("\x1f"))
            // Internal to cargo, but its version is pinned. It gives each set of features its own
            // PTX file, and rebuilds that for another libNVVM.
            .env("__CARGO_DEFAULT_LIB_METADATA", self.cuda.to_string());

        let mut manifest = OsString::from("cargo=--manifest-path=");
        manifest.push(package.join("Cargo.toml"));
        build.arg(target_dir.join(PTX)).arg(manifest);
        build.args(["cargo=-Zunstable-options", "cargo=--crate-type=cdylib"]);
        Ok(build)
    }
}

/// The long command line would tell the user nothing.
fn name_the_compiler(mut error: Error) -> Error {
    if let Error::Command { command, .. } = &mut error {
        *command = "rustc 1.63 with rustc_codegen_nvvm".into();
    }
    error
}

fn join(folders: impl IntoIterator<Item = PathBuf>) -> Result<OsString> {
    env::join_paths(folders).map_err(|_| {
        let variable = crate::cache::VARIABLE;
        Error::Invalid(format!("the cache folder's path has a colon: set {variable} to one without"))
    })
}
