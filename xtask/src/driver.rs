//! The `libcuda` that the `cuda` feature links to: the driver's, or NVIDIA's stub of it.
//!
//! `cust` builds only if `CUDA_LIBRARY_PATH` names a toolkit, yet it needs just this one library.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use warpweft_build::error::{Error, Result};
use warpweft_build::fetch::{self, Dependencies};
use warpweft_build::{cache, files, process};

const LIBRARY: &str = "libcuda.so.1";
const STUB_PACKAGE: &str = "cuda-driver-dev_linux-64=13.2.75";

/// A folder that looks enough like a CUDA toolkit.
pub struct Libcuda {
    folder: PathBuf,
    /// For the stub: the `LD_LIBRARY_PATH` with which programs start.
    loader_path: Option<OsString>,
}

impl Libcuda {
    /// The driver's library if there is one, else the stub, which is fetched if need be.
    pub fn prepare() -> Result<Self> {
        let driver = find_driver();
        let folder = cache::root()?.join(if driver.is_some() { "libcuda/driver" } else { "libcuda/stub" });
        let libraries = folder.join("lib64/stubs");
        let loader_path = match driver {
            Some(driver) => files::symlink(&driver, &libraries.join("libcuda.so")).map(|()| None)?,
            None => {
                let stub = find_stub().map_or_else(fetch_stub, Ok)?;
                files::symlink(&stub, &libraries.join("libcuda.so"))?;
                files::symlink(&stub, &libraries.join(LIBRARY))?;
                let joined = env::join_paths(loader_folders().into_iter().chain([libraries]));
                Some(joined.map_err(|error| Error::Invalid(format!("{}: {error}", folder.display())))?)
            }
        };
        Ok(Self { folder, loader_path })
    }

    pub fn is_stub(&self) -> bool {
        self.loader_path.is_some()
    }

    /// Lets `command` link programs with the `cuda` feature, and start them.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(self.loader_path.iter().map(|path| ("LD_LIBRARY_PATH", path)));
        command.env("CUDA_LIBRARY_PATH", &self.folder)
    }
}

/// The NVIDIA driver's library, where the dynamic loader would find it.
pub fn find_driver() -> Option<PathBuf> {
    let on_path = loader_folders().into_iter().map(|folder| folder.join(LIBRARY));
    on_path.chain(listed(&loader_cache())).find(|library| {
        // Links to a toolkit's stub are common in containers.
        library.canonicalize().is_ok_and(|real| !real.iter().any(|part| part == "stubs"))
    })
}

/// The output of `ldconfig -p`.
pub fn loader_cache() -> String {
    let listing = |ldconfig| process::output(Command::new(ldconfig).arg("-p")).ok();
    ["ldconfig", "/sbin/ldconfig"].into_iter().find_map(listing).unwrap_or_default()
}

/// The stub that was fetched before, or a toolkit's.
pub fn find_stub() -> Option<PathBuf> {
    let toolkits = env::var_os("CUDA_PATH").map(PathBuf::from).into_iter().chain(["/usr/local/cuda".into()]);
    let stubs = toolkits.map(|toolkit| toolkit.join("lib64/stubs/libcuda.so"));
    stub_package().ok().map(|package| stub_in(&package)).into_iter().chain(stubs).find(|stub| stub.is_file())
}

fn fetch_stub() -> Result<PathBuf> {
    let package = stub_package()?;
    fetch::conda(&package, &[STUB_PACKAGE], Dependencies::Without)?;
    Ok(stub_in(&package))
}

fn stub_package() -> Result<PathBuf> {
    Ok(cache::root()?.join("libcuda/package"))
}

fn stub_in(package: &Path) -> PathBuf {
    package.join("targets/x86_64-linux/lib/stubs/libcuda.so")
}

fn loader_folders() -> Vec<PathBuf> {
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

/// The 64-bit driver libraries in the output of `ldconfig -p`.
fn listed(ldconfig: &str) -> Vec<PathBuf> {
    let entries = ldconfig.lines().filter_map(|line| line.trim().strip_prefix(LIBRARY)?.split_once(" => "));
    entries.filter(|(kind, _)| kind.contains("64")).map(|(_, path)| path.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_64_bit_driver_is_taken_from_the_loader_cache() {
        let listing = "3 libs found in cache\n\
            \tlibcudart.so.12 (libc6,x86-64) => /usr/lib/libcudart.so.12\n\
            \tlibcuda.so.1 (libc6) => /lib/i386-linux-gnu/libcuda.so.1\n\
            \tlibcuda.so.1 (libc6,x86-64) => /lib/x86_64-linux-gnu/libcuda.so.1\n";
        assert_eq!(listed(listing), [Path::new("/lib/x86_64-linux-gnu/libcuda.so.1")]);
    }
}
