//! `run` and `cargo`: the two commands that hand over to another program.

use crate::arguments::Arguments;
use crate::checkout::{Checkout, WORKLOADS};
use crate::mpi::{self, Mpi};
use crate::{cargo, compilers, driver, ensure};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use warpweft_build::compiler::{self, Compiler};
use warpweft_build::error::{At, Error, Result};

pub fn run(checkout: &Checkout, mut arguments: Arguments) -> Result<()> {
    let forced = arguments.compiler()?;
    let ranks: Option<usize> = arguments.option("--ranks")?;
    ensure(ranks != Some(0), "--ranks must be at least 1")?;
    let mut arguments = arguments.rest();
    if arguments.is_empty() {
        arguments.push(if ranks.is_some() { "laplace" } else { "all" }.into());
    }
    let Some(ranks) = ranks else {
        return hand_over(Command::new(build_command(checkout, forced, None)?).args(arguments));
    };
    let found = Mpi::find()?;
    let mut mpirun = Command::new(&found.mpirun);
    mpirun.args(["-n", &ranks.to_string()]).arg(build_command(checkout, forced, Some(&found))?);
    hand_over(mpi::on_this_machine(mpirun.args(arguments)))
}

pub fn cargo(_: &Checkout, arguments: Arguments) -> Result<()> {
    compilers::prepare(Compiler::forced()?)?;
    hand_over(cargo::at(Path::new(".")).args(arguments.rest()))
}

/// Builds the `warpweft` command for this machine.
pub fn build_command(checkout: &Checkout, forced: Option<Compiler>, mpi: Option<&Mpi>) -> Result<PathBuf> {
    let mut build = cargo::at(&checkout.root);
    build
        .args(["build", "--release", "--package", WORKLOADS, "--bin", "warpweft"])
        .args(mpi.map(|_| "--features=mpi"));
    if driver::find_driver().is_some() {
        build.env(compiler::VARIABLE, compilers::prepare(forced)?.to_string());
        build.arg("--features=cuda");
    } else {
        let note = if forced.is_some() { ", so no kernel compiler is used" } else { "" };
        note!("There is no NVIDIA driver here: building for the CPU only{note}.");
    }
    let built = cargo::executables(&mut build)?.pop();
    built
        .map(|command| command.path)
        .ok_or_else(|| Error::Invalid("cargo built no `warpweft` command".into()))
}

/// Replaces this process, so that signals and the exit status are the program's own.
fn hand_over(command: &mut Command) -> Result<()> {
    Err(command.exec()).at(command.get_program())
}
