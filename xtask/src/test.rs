//! `test`: everything that can be tested on this machine.

use crate::arguments::Arguments;
use crate::checkout::Checkout;
use crate::mpi::Mpi;
use crate::ptxas::Ptxas;
use crate::{cargo, compilers, driver, heading, ptx};
use warpweft_build::compiler::{self, Compiler};
use warpweft_build::error::Result;
use warpweft_build::process;

pub fn run(checkout: &Checkout, mut arguments: Arguments) -> Result<()> {
    let forced = arguments.compiler()?;
    arguments.finish()?;
    test(checkout, forced)
}

pub fn test(checkout: &Checkout, forced: Option<Compiler>) -> Result<()> {
    let compilers = compilers::prepare_all(forced)?;
    let (has_driver, mpi) = (driver::find_driver().is_some(), Mpi::find());
    for &compiler in &compilers {
        heading(format!("All kernels, compiled by {compiler} and assembled"));
        ptx::check(checkout, compiler)?;
    }

    // Without a GPU no kernel runs, so one compiler's are enough to test with.
    let tested = if has_driver { &compilers } else { &compilers[..1] };
    for &compiler in tested {
        let but = if mpi.is_ok() { "" } else { " but mpi," };
        heading(format!("All tests, with all features{but} and kernels compiled by {compiler}"));
        let mut tests = cargo::at(&checkout.root);
        tests
            .args(["test", &checkout.all_features(compiler, mpi.is_ok()), "--no-fail-fast"])
            .args(checkout.selection(compiler));
        process::run(tests.env(compiler::VARIABLE, compiler.to_string()))?;
    }

    if compilers.contains(&Compiler::Nvvm) {
        heading("The tests that need the nvvm compiler");
        let mut tests = cargo::at(&checkout.root);
        tests.args([
            "test",
            "--package=warpweft-build",
            "--features=tools",
            "--test=nvvm",
            "--",
            "--ignored",
        ]);
        process::run(tests.env("PTXAS", Ptxas::prepare()?.0))?;
    }

    heading("The library's tests, with no features");
    process::run(cargo::at(&checkout.root).args([
        "test",
        "--package=warpweft",
        "--no-default-features",
        "--tests",
    ]))?;

    heading(match has_driver {
        true => "Passed",
        false => "Passed. There is no NVIDIA driver here, so the GPU tests were built but skipped",
    });
    if let Err(reason) = mpi {
        note!("The tests with several ranks were skipped. {reason}");
    }
    Ok(())
}
