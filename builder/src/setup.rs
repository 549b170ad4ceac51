//! The `setup` command, which `warpweft-build` and the workspace's xtask share.

use crate::compiler::Compiler;
use crate::error::{Error, Result};
use crate::llvm;

/// The help text for the arguments of [`run`].
pub const USAGE: &str =
    "  llvm    rustc's own back end: fetches rust-src if it is missing, and compiles core";

/// Sets up the compiler that `arguments` name.
pub fn run(arguments: &[String]) -> Result<()> {
    let refuse = |why: String| Error::Invalid(format!("{why}. The choices are:\n{USAGE}"));
    let (name, options) = arguments
        .split_first()
        .ok_or_else(|| refuse("name a compiler".into()))?;
    match (name.parse()?, options) {
        (Compiler::Llvm, []) => llvm::setup()?,
        _ => {
            return Err(refuse(format!(
                "`{}` cannot be set up",
                arguments.join(" ")
            )));
        }
    }
    eprintln!("The {name} compiler is set up.");
    Ok(())
}
