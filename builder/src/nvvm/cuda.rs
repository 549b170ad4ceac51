//! libNVVM, which turns the back end's IR into PTX, and choosing one that suits the driver.

use crate::error::{Error, Result};
use crate::{fetch, files, process};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

/// A major version of CUDA, whose libNVVM writes PTX that all drivers from that version on can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cuda {
    /// PTX 8.0, for driver 525 and newer.
    V12,
    /// PTX 9.0, for driver 580 and newer.
    V13,
}

impl Cuda {
    /// The version `asked` for, else the `previous` one if the driver can use it, else the driver's.
    pub(super) fn choose(asked: Option<Self>, previous: Option<Self>) -> Result<Self> {
        asked.map_or_else(|| Self::for_driver(driver_version(), previous), Ok)
    }

    fn for_driver(driver: Option<u32>, previous: Option<Self>) -> Result<Self> {
        let newest = match driver {
            None | Some(580..) => Self::V13,
            Some(525..) => Self::V12,
            Some(old) => {
                return Err(Error::Invalid(format!(
                    "NVIDIA driver {old} cannot load what the nvvm compiler writes: install \
                     driver 525 or newer, or pass `--cuda 12` to build for another machine"
                )));
            }
        };
        Ok(previous.map_or(newest, |previous| previous.min(newest)))
    }

    /// Fetches libNVVM and libdevice, and links them to where Rust-CUDA looks in a toolkit.
    pub(super) fn install(self) -> Result<()> {
        // A driver loads no PTX that is newer than itself, so these are each version's first release.
        let (package, library, libdevice) = match self {
            Self::V12 => (
                "nvidia-cuda-nvcc-cu12==12.0.140",
                "nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so",
                "nvidia/cuda_nvcc/nvvm/libdevice",
            ),
            Self::V13 => {
                ("nvidia-nvvm==13.0.88", "nvidia/cu13/lib/libnvvm.so.4", "nvidia/cu13/nvvm/libdevice")
            }
        };
        let root = self.root()?;
        fetch::pypi(&root, &[package])?;
        // Rust-CUDA recognises a toolkit by this header, and never reads it.
        files::write(&root.join("include/cuda.h"), "")?;
        files::symlink(&root.join(libdevice), &root.join("nvvm/libdevice"))?;
        for name in ["libnvvm.so", "libnvvm.so.4"] {
            files::symlink(&root.join(library), &self.library_folder()?.join(name))?;
        }
        Ok(())
    }

    pub(super) fn is_installed(self) -> bool {
        self.library_folder().is_ok_and(|folder| folder.join("libnvvm.so.4").exists())
    }

    /// What Rust-CUDA takes as `CUDA_PATH`.
    pub(super) fn root(self) -> Result<PathBuf> {
        super::folder(format!("cuda-{self}"))
    }

    pub(super) fn library_folder(self) -> Result<PathBuf> {
        Ok(self.root()?.join("nvvm/lib64"))
    }
}

impl fmt::Display for Cuda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V12 => "12",
            Self::V13 => "13",
        })
    }
}

impl FromStr for Cuda {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "12" => Ok(Self::V12),
            "13" => Ok(Self::V13),
            _ => Err(Error::Invalid(format!("`{text}` is not a supported CUDA version: choose 12 or 13"))),
        }
    }
}

/// The major version of the installed NVIDIA driver, such as 580.
fn driver_version() -> Option<u32> {
    // Under WSL the driver has no kernel module, and only nvidia-smi knows.
    let query = ["--query-gpu=driver_version", "--format=csv,noheader"];
    let report = files::read(Path::new("/proc/driver/nvidia/version"))
        .or_else(|_| process::output(Command::new("nvidia-smi").args(query)));
    major_version_in(&report.ok()?)
}

fn major_version_in(report: &str) -> Option<u32> {
    report.split_whitespace().find_map(|word| word.split_once('.')?.0.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_read_from_either_report() {
        let module = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.86.15  Release \
                      Build\nGCC version:  gcc version 12.3.0";
        assert_eq!(major_version_in(module), Some(570));
        assert_eq!(major_version_in("580.65.06\n580.65.06\n"), Some(580));
        assert_eq!(major_version_in("No devices were found"), None);
    }

    #[test]
    fn libnvvm_is_never_newer_than_the_driver_unless_asked_for() {
        use Cuda::{V12, V13};
        let chosen = |driver, previous| Cuda::for_driver(driver, previous).ok();
        assert_eq!(chosen(None, None), Some(V13));
        assert_eq!(chosen(Some(580), None), Some(V13));
        assert_eq!(chosen(Some(579), None), Some(V12));
        assert_eq!(chosen(Some(525), Some(V13)), Some(V12));
        assert_eq!(chosen(Some(590), Some(V12)), Some(V12));
        assert_eq!(chosen(Some(520), None), None);
        assert_eq!(Cuda::choose(Some(V13), Some(V12)).ok(), Some(V13));
    }
}
