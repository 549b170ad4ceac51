//! Compiles the peers' sources, which the command carries, and calls them.

use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A file of `peers/`. Its functions are `extern "C"`, and return 0 or an error code.
#[derive(Hash)]
pub struct Source {
    pub file: &'static str,
    pub text: &'static str,
    pub libraries: &'static [&'static str],
    pub builds: &'static [Build],
}

/// How a source is compiled.
#[derive(Clone, Copy, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    Plain,
    /// CUDA C++ that, like our kernels, never fuses a multiply with an add unasked.
    Unfused,
}

/// `source!("blas.cu", "cublas")` is that file, linked to those libraries.
macro_rules! source {
    ($file:literal $(, $library:literal)*) => {
        $crate::bench::peer::Source { file: $file, text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/", $file)), libraries: &[$($library),*], builds: &[$crate::bench::peer::Build::Plain] }
    };
}
pub(super) use source;

/// `call!(peer, name(value => Type, …))` calls a peer's function. It needs `unsafe` around it.
macro_rules! call {
    ($peer:expr, $name:ident($($value:expr => $type:ty),* $(,)?)) => {
        $peer.get::<unsafe extern "C" fn($($type),*) -> i32>(stringify!($name).as_bytes()).map_err(anyhow::Error::from).and_then(|function| {
            let code = function($($value),*);
            anyhow::ensure!(code == 0, "the peer's {} failed with code {code}", stringify!($name));
            Ok(())
        })
    };
}
pub(super) use call;

impl Source {
    pub fn is_cuda(&self) -> bool {
        self.file.ends_with(".cu")
    }

    /// The file must be in `work`.
    fn compile(&self, build: Build, work: &Path, library: &Path, arch: &str) -> Result<()> {
        let (source, staged) = (work.join(self.file), library.with_extension("partial"));
        let mut command = Command::new(if self.is_cuda() { "nvcc" } else { "cc" });
        match self.is_cuda() {
            true => command.args(["-std=c++17", "-Xcompiler", "-fPIC"]).arg(format!("-arch={arch}")),
            false => command.args(["-march=native", "-fopenmp", "-fPIC"]),
        };
        command
            .args((build == Build::Unfused).then_some("-fmad=false"))
            .args(["-O3", "-shared", "-o"])
            .args([&staged, &source])
            .args(self.libraries.iter().map(|name| format!("-l{name}")));
        let compiler = command.get_program().display().to_string();
        let done = command
            .output()
            .with_context(|| format!("cannot run {compiler}, which compiles the peer {}", self.file))?;
        ensure!(
            done.status.success(),
            "{compiler} cannot compile {}:\n{}",
            self.file,
            String::from_utf8_lossy(&done.stderr)
        );
        Ok(std::fs::rename(staged, library)?)
    }
}

pub struct Compiled {
    libraries: BTreeMap<(&'static str, Build), PathBuf>,
    _work: TempDir,
}

/// Compiles the sources side by side. C is never cached, as it is built for the processor at hand.
pub fn compile(
    sources: impl Iterator<Item = &'static Source>,
    cache: Option<&Path>,
    arch: &str,
) -> Result<Compiled> {
    let work = tempfile::tempdir()?;
    cache.map(std::fs::create_dir_all).transpose().context("cannot make the peers' cache")?;
    let sources: BTreeMap<_, _> = sources
        .flat_map(|source| source.builds.iter().map(move |&build| ((source.file, build), source)))
        .collect();
    sources.values().try_for_each(|source| std::fs::write(work.path().join(source.file), source.text))?;
    let library_of = |source: &Source, build: Build| {
        let mut hasher = DefaultHasher::new();
        (source, build).hash(&mut hasher);
        let folder = cache.filter(|_| source.is_cuda()).unwrap_or(work.path());
        folder.join(format!("{}-{:016x}.so", source.file, hasher.finish()))
    };
    let libraries: BTreeMap<_, _> =
        sources.iter().map(|(&(file, build), source)| ((file, build), library_of(source, build))).collect();
    std::thread::scope(|scope| {
        let missing = sources.iter().zip(libraries.values()).filter(|(_, library)| !library.exists());
        let jobs: Vec<_> = missing
            .map(|(((_, build), source), library)| {
                scope.spawn(|| source.compile(*build, work.path(), library, arch))
            })
            .collect();
        jobs.into_iter()
            .try_for_each(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    Ok(Compiled { libraries, _work: work })
}

impl Compiled {
    /// Each build of the source. None is ever unloaded, since OpenMP's threads outlive the calls into it.
    pub fn load(&self, source: &Source) -> Result<Vec<(Build, &'static libloading::Library)>> {
        let load = |&build| {
            // SAFETY: the library was just compiled from this command's own source.
            let library = unsafe { libloading::Library::new(&self.libraries[&(source.file, build)]) }?;
            Ok((build, &*Box::leak(Box::new(library))))
        };
        source.builds.iter().map(load).collect()
    }
}
