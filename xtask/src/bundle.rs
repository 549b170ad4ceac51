//! `bundle`: a folder that tests and measures warpweft on a GPU node that has no Rust.

use crate::arguments::Arguments;
use crate::checkout::{Checkout, WORKLOADS};
use crate::mpi::Mpi;
use crate::{cargo, compilers, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use warpweft_build::compiler::{self, Compiler};
use warpweft_build::error::{At, Result};
use warpweft_build::{files, process};

const SCRIPT: &str = include_str!("../templates/bundle.sh");
/// Names the compiler of the kernels, and marks a folder as a bundle that may be replaced.
const LABEL: &str = "warpweft-bundle.txt";
/// Its tests are named by device, so the sanitizers can pick those of the GPU.
const CONFORMANCE: &str = "warpweft-conformance";
const MOST_BYTES: u64 = 50_000_000;

pub fn run(checkout: &Checkout, mut arguments: Arguments) -> Result<()> {
    let forced = arguments.compiler()?;
    let out: Option<PathBuf> = arguments.option("--out")?;
    arguments.finish()?;
    bundle(checkout, forced, &out.unwrap_or(checkout.target_dir.join("bundle")))
}

fn bundle(checkout: &Checkout, forced: Option<Compiler>, out: &Path) -> Result<()> {
    let replaceable = !out.exists() || out.join(LABEL).exists() || files::list(out)?.is_empty();
    ensure(replaceable, format!("{} is not empty and is not a bundle, so it is left alone", out.display()))?;
    let strip = process::require("strip", "install binutils")?;
    let gzip = process::require("gzip", "install gzip")?;
    let compiler = compilers::prepare(forced)?;
    let programs = build(checkout, compiler, false)?;

    files::write(&out.join(LABEL), format!("Kernels compiled by {compiler}\n"))?;
    for stale in ["conformance", "tests", "examples", "peers", "mpi"] {
        files::remove(&out.join(stale))?;
    }
    let conformance = checkout.members.iter().filter(|member| member.name == CONFORMANCE);
    let conformance_tests: Vec<_> = conformance.flat_map(|member| &member.tests).collect();
    let add = |program: &cargo::Executable, folder: &Path| -> Result<u64> {
        let mut copy = folder.join(&program.name);
        files::create_dir(folder)?;
        process::output(Command::new(&strip).arg("-o").arg(&copy).arg(&program.path))?;
        // Only the script runs the tests, and it unpacks them.
        if program.kind == "test" {
            process::output(Command::new(&gzip).arg(&copy))?;
            copy.add_extension("gz");
        }
        Ok(copy.metadata().at(&copy)?.len())
    };
    let mut bytes = 0;
    for program in programs {
        let folder = match program.kind.as_str() {
            "test" if conformance_tests.contains(&&program.name) => out.join("conformance"),
            "test" => out.join("tests"),
            _ if program.name == "warpweft" => out.to_owned(),
            _ => out.join("examples"),
        };
        bytes += add(&program, &folder)?;
    }
    // A build of their own, so that the other programs start on a node that has no MPI.
    match Mpi::find() {
        Ok(_) => {
            for program in build(checkout, compiler, true)? {
                bytes += add(&program, &out.join("mpi"))?;
            }
        }
        Err(reason) => note!("The programs for several ranks are left out. {reason}"),
    }
    bytes += copy_folder(&checkout.root.join("workloads/peers"), &out.join("peers"))?;
    files::write_executable(&out.join("run.sh"), SCRIPT)?;

    let size = format!("{:.1} MB", bytes as f64 / 1e6);
    ensure(bytes < MOST_BYTES, format!("the bundle takes {size}, which is over its limit of 50 MB"))?;
    note!("Bundled {size} with kernels by {compiler}. On the GPU node, run {}", out.join("run.sh").display());
    Ok(())
}

/// Builds the command, and the programs and tests of the unpublished packages that use the GPU.
/// With `mpi`, the tests are only those that need it.
fn build(checkout: &Checkout, compiler: Compiler, mpi: bool) -> Result<Vec<cargo::Executable>> {
    let mut build = cargo::at(&checkout.root);
    build.args(["build", "--release", "--bins"]).env(compiler::VARIABLE, compiler.to_string());
    for member in &checkout.members {
        let name = &member.name;
        let is_gpu_test = member.has_cuda_feature && !member.is_published && member.builds_with(compiler);
        let tests = if mpi { &member.mpi_tests } else { &member.tests };
        if name == WORKLOADS || (is_gpu_test && !(mpi && tests.is_empty())) {
            build.arg(format!("--package={name}")).arg(format!("--features={name}/cuda"));
            build.args(mpi.then(|| format!("--features={name}/mpi")));
        }
        if is_gpu_test {
            build.args(tests.iter().map(|test| format!("--test={test}")));
        }
    }
    cargo::executables(&mut build)
}

/// Returns the bytes copied.
fn copy_folder(from: &Path, to: &Path) -> Result<u64> {
    let copy = |path: &PathBuf| {
        let to = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() {
            return copy_folder(path, &to);
        }
        files::copy(path, &to)?;
        Ok(to.metadata().at(&to)?.len())
    };
    files::list(from)?.iter().map(copy).sum()
}
