//! Installing pinned packages from conda-forge and PyPI with their ordinary clients.

use crate::error::{Error, Result};
use crate::{cache, process};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Whether a conda package brings the packages that it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependencies {
    /// Install them too.
    With,
    /// Install only the named packages.
    Without,
}

/// Makes `prefix` a conda environment of `packages` (`name=version`), unless it already is.
pub fn conda(prefix: &Path, packages: &[&str], dependencies: Dependencies) -> Result<()> {
    let recipe = format!("conda {packages:?} {dependencies:?}");
    cache::ensure(prefix, &recipe, || {
        let mut create = Command::new(conda_client()?);
        note!("Fetching {} from conda-forge", packages.join(", "));
        if std::env::var_os("MAMBA_ROOT_PREFIX").is_none() {
            create.env("MAMBA_ROOT_PREFIX", cache::root()?.join("mamba"));
        }
        create.args(["create", "--quiet", "--yes", "--override-channels"]);
        create.args(["--channel", "conda-forge", "--prefix"]).arg(prefix);
        if dependencies == Dependencies::Without {
            create.arg("--no-deps");
        }
        process::output(create.args(packages)).map(drop)
    })
}

/// Unpacks the wheels of `packages` (`name==version`), without their dependencies, into `folder`,
/// unless they are already there.
pub fn pypi(folder: &Path, packages: &[&str]) -> Result<()> {
    cache::ensure(folder, &format!("pypi {packages:?}"), || {
        let mut install = Command::new(pip()?);
        note!("Fetching {} from PyPI", packages.join(", "));
        install.args(["install", "--quiet", "--no-deps", "--no-compile"]);
        install.args(["--only-binary", ":all:", "--target"]).arg(folder);
        process::output(install.args(packages)).map(drop)
    })
}

/// micromamba, mamba or conda, whichever is on `PATH`.
pub fn conda_client() -> Result<PathBuf> {
    let found = ["micromamba", "mamba", "conda"].into_iter().find_map(process::which);
    found.ok_or_else(|| {
        Error::missing(
            "a conda client",
            "put micromamba (a single file that needs no root), mamba or conda on PATH",
        )
    })
}

/// pip, if it is on `PATH`.
pub fn pip() -> Result<PathBuf> {
    let found = ["pip3", "pip"].into_iter().find_map(process::which);
    found.ok_or_else(|| Error::missing("pip", "install it (python3-pip on Debian and Ubuntu)"))
}
