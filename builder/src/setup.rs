//! The `setup` command, which `warpweft-build` and the workspace's xtask share.

use crate::compiler::Compiler;
use crate::error::{Error, Result};
use crate::{llvm, nvvm};

/// The help text for the arguments of [`run`].
pub const USAGE: &str = "  nvvm    Rust-CUDA's rustc_codegen_nvvm, the default once it is set up
      --cuda 12|13    the libNVVM to use, instead of the newest that the driver can load
      --rust FOLDER   a Rust 1.63 with rustc-dev and rust-src, which saves building the compiler
  llvm    rustc's own back end: fetches rust-src if it is missing, and compiles core";

/// Sets up the compiler that `arguments` name.
pub fn run(arguments: &[String]) -> Result<()> {
    let refuse = |why: String| Error::Invalid(format!("{why}. The choices are:\n{USAGE}"));
    let (name, options) = arguments.split_first().ok_or_else(|| refuse("name a compiler".into()))?;
    match (name.parse()?, options) {
        (Compiler::Llvm, []) => llvm::setup()?,
        (Compiler::Nvvm, options) => drop(nvvm::setup(&nvvm_options(options)?)?),
        _ => {
            return Err(refuse(format!("`{}` cannot be set up", arguments.join(" "))));
        }
    }
    note!("The {name} compiler is set up.");
    Ok(())
}

fn nvvm_options(arguments: &[String]) -> Result<nvvm::SetupOptions> {
    let mut options = nvvm::SetupOptions::default();
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        let joined = argument.split_once('=');
        match joined.or_else(|| Some((argument, arguments.next()?))) {
            Some(("--cuda", version)) => options.cuda = Some(version.parse()?),
            Some(("--rust", folder)) => options.rust = Some(folder.into()),
            _ => {
                return Err(Error::Invalid(format!(
                    "`{argument}` is not an option with its value. The choices are:\n{USAGE}"
                )));
            }
        }
    }
    Ok(options)
}
