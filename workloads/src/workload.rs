//! What all workloads share: their common flags, and how one is run and reported.

use crate::output::{Format, Output};
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};
use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;
use warpweft::distributed::World;
use warpweft::{Device, DeviceKind};

#[derive(clap::Args)]
pub struct Common {
    /// auto, cpu, cuda, cuda:N or emulated. auto is a GPU if one is usable, else the CPU
    #[arg(long, global = true, default_value = "auto", value_parser = parse_device)]
    device: DeviceChoice,
    /// Prints one JSON object, and nothing else, on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Saves the main array or picture, in the format of the file's extension
    #[arg(long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone)]
enum DeviceChoice {
    Best,
    /// The rank's own GPU.
    Gpu,
    Exactly(DeviceKind),
}

fn parse_device(name: &str) -> Result<DeviceChoice, &'static str> {
    match name {
        "auto" => Ok(DeviceChoice::Best),
        "cuda" => Ok(DeviceChoice::Gpu),
        _ => name
            .parse()
            .map(DeviceChoice::Exactly)
            .map_err(|_| "expected auto, cpu, cuda, cuda:N or emulated"),
    }
}

/// Parses a size that must not be 0.
pub fn positive() -> clap::builder::RangedU64ValueParser<usize> {
    clap::builder::RangedU64ValueParser::new().range(1..=i64::MAX as u64)
}

/// A mistake in the arguments that the parser cannot see.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Usage {}

impl Common {
    /// Opens the device, and says which it is and what compiled its kernels.
    pub fn open_device(&self) -> Result<Device> {
        self.open_on_ranks(&World::alone())
    }

    /// Opens each rank's device. Rank 0 speaks for all.
    fn open_on_ranks(&self, world: &World) -> Result<Device> {
        let device = match self.device {
            DeviceChoice::Best => world.best_device(),
            DeviceChoice::Gpu => world.gpu(),
            DeviceChoice::Exactly(kind) => Device::open(kind),
        }?;
        if world.rank() > 0 {
            return Ok(device);
        }
        let mut ranks = String::new();
        if world.size() > 1 {
            let route = match device.kind() {
                DeviceKind::Cuda(_) if world.is_cuda_aware() => ", with CUDA-aware MPI",
                DeviceKind::Cuda(_) => ", with halos through pinned memory",
                _ => "",
            };
            ranks = format!("{} ranks{route}; rank 0 has ", world.size());
        }
        let compiler = compiler(&device);
        note(format_args!(
            "{ranks}{device}: {}; kernels built by {}",
            device.description(),
            compiler.unwrap_or("rustc for the CPU")
        ));
        if compiler == Some("llvm") {
            note(format_args!(
                "llvm is the fallback compiler; for Rust-CUDA's, run `cargo xtask setup nvvm` (or `warpweft-build setup nvvm`) and build again"
            ));
        }
        Ok(device)
    }

    /// The file to save, if `command` can write its format.
    pub fn output(&self, command: &str, formats: &[Format]) -> Result<Option<Output>> {
        self.output.as_deref().map(|path| Output::new(path, command, formats)).transpose()
    }
}

pub fn compiler(device: &Device) -> Option<&'static str> {
    device.compiler_of(warpweft_workloads_kernels::triad::triad)
}

/// A workload's own flags, and what it does with them.
pub trait Workload {
    const NAME: &str;
    /// What `--output` can save.
    const FORMATS: &[Format];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome>;

    /// Whether it can span several ranks, with these flags.
    fn spans_ranks(&self) -> bool {
        false
    }

    /// [`run`](Self::run) on every rank. Only the outcome of rank 0 is reported.
    fn run_on_ranks(&self, _: &World, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        self.run(device, output)
    }

    /// Runs at a modest size, and fails unless the result agrees with an independent one.
    fn checked(device: &Device) -> Result<Outcome>;
}

#[derive(Default)]
pub struct Outcome {
    /// The size, for people.
    pub size: String,
    /// The computation alone, without making inputs or saving.
    pub seconds: f64,
    /// The least that it must read and write.
    pub bytes: f64,
    /// The `result` object of the JSON.
    pub result: Value,
}

impl Outcome {
    pub fn gigabytes_per_second(&self) -> f64 {
        self.bytes / self.seconds / 1e9
    }
}

/// Runs `work` from an idle device until it is idle again, and returns the seconds too.
pub fn timed<V>(device: &Device, work: impl FnOnce() -> Result<V>) -> Result<(V, f64)> {
    device.sync()?;
    let started = Instant::now();
    let value = work()?;
    device.sync()?;
    Ok((value, started.elapsed().as_secs_f64()))
}

/// Progress through `total` steps, or an unknown number. It shows only on a terminal.
pub fn progress(steps: &'static str, total: Option<usize>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total as u64), "{wide_bar} {pos}/{len} {prefix}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {pos} {prefix} in {elapsed}{msg}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_prefix(steps).with_finish(ProgressFinish::AndClear)
}

/// Unlike `println!`, this lets a reader such as `head` stop early, and the work go on.
pub fn print(line: impl fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}

/// The same on standard error, where a failure cannot be reported.
pub fn note(line: impl fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn report(workload: &str, device: &Device, outcome: &Outcome) -> Value {
    json!({
        "workload": workload,
        "device": device.to_string(),
        "compiler": compiler(device),
        "seconds": outcome.seconds,
        "result": outcome.result,
    })
}

pub fn require_one_rank(world: &World, command: &str) -> Result<()> {
    let ranks = world.size();
    let mistake = format!(
        "this `{command}` runs on one rank, not {ranks}; only `laplace` and `solve --method cg` span several"
    );
    ensure!(ranks == 1, Usage(mistake));
    Ok(())
}

pub fn run<W: Workload>(world: &World, common: &Common, workload: &W) -> Result<()> {
    if !workload.spans_ranks() {
        require_one_rank(world, W::NAME)?;
    }
    let output = common.output(W::NAME, W::FORMATS)?;
    let device = common.open_on_ranks(world)?;
    let outcome = workload.run_on_ranks(world, &device, output.as_ref())?;
    if world.rank() > 0 {
        return Ok(());
    }
    if common.json {
        return print(report(W::NAME, &device, &outcome));
    }
    print(format_args!(
        "{} {}: {:.6} s, {:.1} GB/s",
        W::NAME,
        outcome.size,
        outcome.seconds,
        outcome.gigabytes_per_second()
    ))?;
    outcome
        .result
        .as_object()
        .into_iter()
        .flatten()
        .try_for_each(|(key, value)| print(format_args!("  {key} = {value}")))
}

/// An error and its causes on one line, without a cause that its error has already named.
pub fn explain(error: &anyhow::Error) -> String {
    let append =
        |said: String, cause: String| if said.ends_with(&cause) { said } else { format!("{said}: {cause}") };
    error.chain().map(ToString::to_string).reduce(append).unwrap_or_default()
}
