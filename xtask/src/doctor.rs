//! `doctor`: what this machine has, what is missing, and how to get it. It changes nothing.

use crate::arguments::Arguments;
use crate::checkout::Checkout;
use crate::driver;
use crate::mpi::Mpi;
use crate::ptxas::Ptxas;
use std::path::PathBuf;
use std::process::Command;
use warpweft_build::compiler::Compiler;
use warpweft_build::error::Result;
use warpweft_build::{cache, fetch, llvm, nvvm, process};

pub fn run(_: &Checkout, arguments: Arguments) -> Result<()> {
    arguments.finish()?;
    let rust = llvm::Toolchain::current()?;
    let nvvm = nvvm::Toolchain::find();
    let driver = driver::find_driver();
    let from_toolkit = |purpose| format!("it comes with the CUDA toolkit, and only {purpose}");

    say!("Running");
    row("Rust", Some(rust.release().into()), "");
    row("NVIDIA driver", shown(driver), "workloads run on the CPU; a GPU needs driver 525 or newer");
    row("GPU", gpus(), "nvidia-smi lists none");
    let mpi = Mpi::find();
    let remedy = mpi.as_ref().err().map(|reason| format!("only several ranks need it. {reason}"));
    row("MPI", shown(mpi.ok().map(|mpi| mpi.mpirun)), &remedy.unwrap_or_default());

    say!("Compiling kernels");
    let described = nvvm.as_ref().map(|nvvm| format!("with libNVVM {}", nvvm.cuda()));
    row("nvvm compiler", described, "`cargo xtask setup nvvm` builds it, in about 20 minutes on 2 cores");
    if nvvm.is_none() {
        for missing in nvvm::missing_prerequisites() {
            say!("{:30}first: {missing}", "");
        }
    }
    let source = rust.rust_src().map(|source| format!("with rust-src in {}", source.display()));
    row("llvm compiler", source, "`cargo xtask setup llvm` fetches rust-src for it");

    say!("Testing and measuring");
    row("ptxas", shown(Ptxas::find().map(|ptxas| ptxas.0)), "`cargo xtask test` fetches it with pip");
    for (name, client) in [("pip", fetch::pip()), ("conda client", fetch::conda_client())] {
        let remedy = client.as_ref().err().map(ToString::to_string).unwrap_or_default();
        row(name, shown(client.ok()), &remedy);
    }
    row("nvcc", shown(process::which("nvcc")), &from_toolkit("`warpweft bench` needs it"));
    row(
        "compute-sanitizer",
        shown(process::which("compute-sanitizer")),
        &from_toolkit("a bundle's script needs it"),
    );

    let compiler = Compiler::forced()?.unwrap_or(Compiler::preferred(nvvm.is_some(), None));
    say!("\nKernels are compiled by {compiler}. Tools are kept in {}.", cache::root()?.display());
    Ok(())
}

fn row(name: &str, found: Option<String>, otherwise: &str) {
    match found {
        Some(found) => say!("  ok       {name:<19}{found}"),
        None => say!("  missing  {name:<19}{otherwise}"),
    }
}

fn shown(path: Option<PathBuf>) -> Option<String> {
    path.map(|path| path.display().to_string())
}

fn gpus() -> Option<String> {
    let query = ["--query-gpu=name,memory.total,driver_version", "--format=csv,noheader"];
    let listing = process::output(Command::new("nvidia-smi").args(query)).ok()?;
    Some(listing.lines().collect::<Vec<_>>().join("; ")).filter(|gpus| !gpus.is_empty())
}
