//! From a kernel crate to one PTX module for each of its entry points.

use crate::compiler::Compiler;
use crate::error::Result;
use crate::project::Project;
use crate::ptx::{self, Kernel};
use crate::workspace::{KernelCrate, Workspace};
use crate::{GPU_TARGET, files, llvm, nvvm, passes};
use std::path::{Path, PathBuf};

/// A compiled kernel crate.
#[derive(Debug)]
pub struct Compiled {
    /// Its entry points.
    pub kernels: Vec<Kernel>,
    /// The files and folders whose change makes the kernels stale.
    pub inputs: Vec<PathBuf>,
}

/// Compiles `kernel_crate` as a part of `project`. What has not changed is not compiled again.
pub fn compile(project: &Project, kernel_crate: &KernelCrate, compiler: Compiler) -> Result<Compiled> {
    let folder = project.build_folder.join(compiler.to_string());
    let _lock = files::lock(&files::with_suffix(&folder, ".lock"))?;
    let target_dir = folder.join("target");
    let workspace = Workspace::generate(project, kernel_crate, compiler, &folder)?;
    let sources =
        || files_read(&workspace.crate_name, &target_dir).unwrap_or(workspace.source_folders.clone());
    let mut kernels = match compiler {
        Compiler::Llvm => {
            let toolchain = llvm::Toolchain::current()?;
            let build = llvm::Build { toolchain, project, workspace: &workspace, target_dir: &target_dir };
            let kernels = passes::run(|pass| build.ptx(pass))?;
            build.refuse_hidden_atomics(&sources()).map(|()| kernels)
        }
        Compiler::Nvvm => {
            let toolchain = nvvm::Toolchain::require()?;
            let rustflags = toolchain.prepare(project, &workspace, &target_dir)?;
            passes::run(|pass| toolchain.compile(&workspace, &target_dir, &rustflags, pass))
        }
    }?;

    let mut inputs = sources();
    inputs.extend(workspace.inputs);
    for kernel in &mut kernels {
        kernel.ptx.insert_str(0, &ptx::origin(&kernel_crate.name, compiler));
    }
    Ok(Compiled { kernels, inputs })
}

/// The files that the last build of a crate read, from the dep-info file that cargo puts beside the product.
fn files_read(crate_name: &str, target_dir: &Path) -> Option<Vec<PathBuf>> {
    let products = target_dir.join(GPU_TARGET).join("release");
    let mut candidates =
        ["lib", ""].into_iter().map(|prefix| products.join(format!("{prefix}{crate_name}.d")));
    let mut paths = prerequisites(&candidates.find_map(|path| files::read(&path).ok())?)?;
    // Generated files are newer than the start of the build script, which would then always rerun.
    paths.retain(|path| path.is_absolute() && path.exists() && !path.starts_with(target_dir));
    Some(paths)
}

fn prerequisites(rule: &str) -> Option<Vec<PathBuf>> {
    let escaped = rule.lines().next()?.replace("\\ ", "\0");
    let paths = escaped.split_once(": ")?.1.split(' ');
    Some(paths.map(|path| path.replace('\0', " ").into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dep_info_paths_may_hold_spaces() {
        let paths = prerequisites("/a:\\ b/libk.a: /a:\\ b/lib.rs /c.rs\n").unwrap();
        assert_eq!(paths, [Path::new("/a: b/lib.rs"), Path::new("/c.rs")]);
    }
}
