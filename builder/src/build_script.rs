//! The conversation with cargo: its environment in, `cargo:` lines out.

use crate::compile::compile;
use crate::compiler::{self, Compiler};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::workspace::{KernelCrate, OWN_KERNELS};
use crate::{cache, files, nvvm, ptx};
use std::env;
use std::path::PathBuf;

/// Compiles the crate of the running build script, or ends the script with the reason.
pub fn run() {
    // docs.rs lets a build neither fetch nor write outside its folder.
    println!("cargo:rerun-if-env-changed=DOCS_RS");
    if env::var_os("DOCS_RS").is_some() {
        return;
    }
    match compile_this_crate() {
        Ok(()) => return,
        Err(Error::Command { output, .. }) if !output.trim().is_empty() => {
            eprintln!("The kernels do not compile for the GPU:\n\n{output}");
        }
        Err(error) => eprintln!("error: {error}"),
    }
    std::process::exit(1);
}

fn compile_this_crate() -> Result<()> {
    let kernel_crate = this_crate()?;
    let out_dir = PathBuf::from(from_cargo("OUT_DIR")?);
    let compiler = choose_compiler(&kernel_crate)?;
    let project = Project::of_build_script(&kernel_crate.folder, &out_dir)?;
    let compiled = compile(&project, &kernel_crate, compiler)?;

    let ptx_folder = out_dir.join("ptx");
    ptx::write_all(&compiled.kernels, &ptx_folder)?;
    for input in &compiled.inputs {
        println!("cargo:rerun-if-changed={}", input.display());
    }
    println!("cargo:rustc-env=WARPWEFT_PTX_DIR={}", ptx_folder.display());
    println!("cargo:rustc-env=WARPWEFT_PTX_COMPILER={compiler}");
    println!("cargo:rustc-cfg=warpweft_ptx=\"{compiler}\"");
    Ok(())
}

fn this_crate() -> Result<KernelCrate> {
    let features = from_cargo("CARGO_CFG_FEATURE").unwrap_or_default();
    let name = from_cargo("CARGO_PKG_NAME")?;
    Ok(KernelCrate {
        is_checked: from_cargo("CARGO_CFG_DEBUG_ASSERTIONS").is_ok() && !OWN_KERNELS.contains(&&*name),
        name,
        folder: from_cargo("CARGO_MANIFEST_DIR")?.into(),
        features: KernelCrate::gpu_features(features.split(',')),
        rust_version: from_cargo("CARGO_PKG_RUST_VERSION").ok().filter(|version| !version.is_empty()),
    })
}

fn choose_compiler(kernel_crate: &KernelCrate) -> Result<Compiler> {
    println!("cargo:rerun-if-env-changed={}", compiler::VARIABLE);
    println!("cargo:rerun-if-env-changed={}", cache::VARIABLE);
    // Cargo would run the script every time if this file were missing. An empty one means nothing.
    let stamp = nvvm::Toolchain::stamp_path()?;
    if stamp.exists() || files::write(&stamp, "").is_ok() {
        println!("cargo:rerun-if-changed={}", stamp.display());
    }
    let nvvm_is_set_up = nvvm::Toolchain::find().is_some();
    let preferred = Compiler::preferred(nvvm_is_set_up, kernel_crate.rust_version.as_deref());
    Ok(Compiler::forced()?.unwrap_or(preferred))
}

fn from_cargo(name: &str) -> Result<String> {
    env::var(name).map_err(|error| {
        Error::Invalid(format!("{name}: {error}; call `warpweft_build::kernels()` from a build script"))
    })
}
