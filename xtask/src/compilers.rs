//! Getting a kernel compiler ready.

use warpweft_build::compiler::Compiler;
use warpweft_build::error::Result;
use warpweft_build::{llvm, nvvm};

/// The `forced` compiler, else the default one, set up if it was not.
pub fn prepare(forced: Option<Compiler>) -> Result<Compiler> {
    let has_nvvm = nvvm::Toolchain::find().is_some();
    let compiler = forced.unwrap_or(Compiler::preferred(has_nvvm, None));
    match compiler {
        Compiler::Llvm => llvm::setup()?,
        Compiler::Nvvm if has_nvvm => {}
        Compiler::Nvvm => drop(nvvm::setup(&nvvm::SetupOptions::default())?),
    }
    Ok(compiler)
}

/// The `forced` compiler, else the default one followed by the other if that needs no long set-up.
pub fn prepare_all(forced: Option<Compiler>) -> Result<Vec<Compiler>> {
    let first = prepare(forced)?;
    Ok(match (forced, first) {
        (None, Compiler::Nvvm) => vec![first, prepare(Some(Compiler::Llvm))?],
        _ => vec![first],
    })
}
