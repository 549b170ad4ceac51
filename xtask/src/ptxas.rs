//! NVIDIA's assembler, which tells whether PTX is valid and what it costs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{num::NonZero, thread};
use warpweft_build::error::{Error, Result};
use warpweft_build::{cache, fetch, files, process};

/// Pinned, since register allocation differs between versions.
const PACKAGE: &str = "nvidia-cuda-nvcc==13.0.88";

pub struct Ptxas(pub PathBuf);

/// What one kernel takes of each thread.
#[derive(Debug, PartialEq, Eq)]
pub struct Usage {
    pub registers: u64,
    pub spilled_bytes: u64,
    pub stack_bytes: u64,
}

impl Ptxas {
    /// The pinned ptxas if it has been fetched.
    pub fn find() -> Option<Self> {
        Some(folder().ok()?.join("nvidia/cu13/bin/ptxas")).filter(|path| path.is_file()).map(Self)
    }

    /// The pinned ptxas, fetched if need be; failing that, a toolkit's.
    pub fn prepare() -> Result<Self> {
        let folder = folder()?;
        if let Err(error) = fetch::pypi(&folder, &[PACKAGE]) {
            let Some(installed) = process::which("ptxas") else {
                return Err(error);
            };
            note!("Using {}, since {PACKAGE} cannot be fetched: {error}", installed.display());
            return Ok(Self(installed));
        }
        let broken = || Error::missing("ptxas", format!("remove {} to fetch it again", folder.display()));
        let found = Self::find().ok_or_else(broken)?;
        files::make_executable(&found.0)?;
        Ok(found)
    }

    /// Assembles each file for its architecture, on all cores.
    pub fn assemble_all(&self, jobs: &[(PathBuf, u32)]) -> Result<Vec<Usage>> {
        let next = AtomicUsize::new(0);
        let work = || {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mine = taken.map_while(|index| Some((index, jobs.get(index)?)));
            mine.map(|(index, (file, architecture))| (index, self.assemble(file, *architecture)))
                .collect::<Vec<_>>()
        };
        let cores = thread::available_parallelism().map_or(2, NonZero::get);
        let mut done: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")).collect()
        });
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, usage)| usage).collect()
    }

    fn assemble(&self, file: &Path, architecture: u32) -> Result<Usage> {
        let mut ptxas = Command::new(&self.0);
        ptxas.args(["--verbose", &format!("-arch=sm_{architecture}"), "-o", "/dev/null"]).arg(file);
        let report = process::capture(&mut ptxas)?.stderr;
        let report = String::from_utf8_lossy(&report);
        Usage::parse(&report).ok_or_else(|| {
            Error::Invalid(format!("ptxas reported no usage for {}:\n{report}", file.display()))
        })
    }
}

impl Usage {
    /// Functions that the kernel calls have lines of their own, and their spills count too.
    fn parse(report: &str) -> Option<Self> {
        let numbers_before = |label: &'static str| {
            let places = report.match_indices(label);
            places.filter_map(|(at, _)| report[..at].split_whitespace().next_back()?.parse::<u64>().ok())
        };
        Some(Self {
            registers: numbers_before(" registers").max()?,
            spilled_bytes: numbers_before(" bytes spill stores").reduce(|sum, bytes| sum + bytes)?,
            stack_bytes: numbers_before(" bytes stack frame").max()?,
        })
    }
}

fn folder() -> Result<PathBuf> {
    Ok(cache::root()?.join("ptxas"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spills_of_called_functions_count() {
        let report = "ptxas info    : Function properties for kernel
    16 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Used 32 registers, used 0 barriers, 16 bytes cumulative stack size
ptxas info    : Function properties for callee
    0 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads";
        assert_eq!(Usage::parse(report), Some(Usage { registers: 32, spilled_bytes: 12, stack_bytes: 16 }));
    }

    #[test]
    fn a_report_without_spill_figures_is_not_read_as_no_spills() {
        assert_eq!(Usage::parse("ptxas info    : Used 32 registers"), None);
    }
}
