//! The MPI library that the `mpi` feature builds with. It is the system's, and is never fetched.

use crate::driver;
use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use warpweft_build::error::{Error, Result};
use warpweft_build::{files, process};

const ONE_NODE: &str = include_str!("../../.ci/one-node.env");
const REMEDY: &str = "on Debian or Ubuntu, install openmpi-bin, libopenmpi-dev and libclang-dev";

pub struct Mpi {
    pub mpirun: PathBuf,
}

impl Mpi {
    pub fn find() -> Result<Self> {
        let mpirun = process::require("mpirun", REMEDY)?;
        process::require("mpicc", REMEDY)?;
        if !has_libclang() {
            return Err(Error::missing("libclang, which reads MPI's header,", REMEDY));
        }
        Ok(Self { mpirun })
    }
}

/// Lets an `mpirun` that `command` starts run all its ranks here. The user's own settings stay.
pub fn on_this_machine(command: &mut Command) -> &mut Command {
    let is_root = Path::new("/proc/self").metadata().is_ok_and(|own| own.uid() == 0);
    let settings =
        ONE_NODE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
    command
        .envs(settings.filter(|(name, _)| env::var_os(name).is_none() && (is_root || !name.contains("ROOT"))))
}

/// The library is of no use without clang's own headers, which some systems package apart.
fn has_libclang() -> bool {
    let versions =
        ["/usr/lib/clang", "/usr/lib64/clang"].into_iter().flat_map(|folder| files::list(Path::new(folder)));
    let has_headers = versions.flatten().any(|version| version.join("include/stddef.h").is_file());
    let is_library = |line: &str| line.trim_start().starts_with("libclang") && !line.contains("libclang-cpp");
    env::var_os("LIBCLANG_PATH").is_some() || (has_headers && driver::loader_cache().lines().any(is_library))
}
