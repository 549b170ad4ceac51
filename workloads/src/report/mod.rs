//! `warpweft report`: this machine's ceilings, and from what size its GPU beats its CPU.

mod bus;
mod ceilings;
mod clock;
mod findings;
mod limits;
mod page;
mod plots;
mod problems;
mod tables;
#[allow(unsafe_code, reason = "no safe loop reaches the tensor cores")]
mod tensor;
mod text;
mod verdict;

use crate::output::{Format, Output};
use crate::workload::{self, Common, print, progress};
use anyhow::{Context, Result};
use clock::Clock;
use findings::{Findings, Kernel, Report};
use limits::Limits;
use std::path::PathBuf;
use std::time::Instant;
use warpweft::{Device, DeviceKind};

const FORMATS: &[Format] = &[Format::Html, Format::Json, Format::Svg];

/// Measures this machine, and finds from what size of problem its GPU beats its CPU
///
/// Prints tables, and writes warpweft-report.html and warpweft-report.json. With --output it writes
/// only that file: the page (.html), the figures (.json) or the roofline (.svg). With --json alone
/// it writes none.
#[derive(clap::Args)]
pub struct Options {
    /// Small sizes and short timings: a check in seconds, not a measurement
    #[arg(long)]
    quick: bool,
    /// Measures nothing, and shows the report that this JSON file holds
    #[arg(long, value_name = "FILE", conflicts_with = "quick")]
    from: Option<PathBuf>,
}

pub fn run(common: &Common, options: &Options) -> Result<()> {
    let usual = |name: &str| Output::new(name.as_ref(), "report", FORMATS);
    let outputs = match common.output("report", FORMATS)? {
        Some(output) => vec![output],
        None if common.json => Vec::new(),
        None if options.from.is_some() => vec![usual("warpweft-report.html")?],
        None => vec![usual("warpweft-report.html")?, usual("warpweft-report.json")?],
    };
    let report = match &options.from {
        Some(path) => Report::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        None => measure(&common.open_device()?, options.quick)?,
    };
    // A closed pipe must not lose the files, nor a full disk the tables.
    let printed = print(if common.json { report.to_json() } else { tables::for_terminal(&report.result) });
    for output in outputs {
        let text = match output.format() {
            Format::Html => page::html(&report),
            Format::Svg => plots::roofline(&report.result, plots::Width::Wide),
            _ => report.to_json(),
        };
        output.save_text(&text)?;
    }
    printed
}

fn measure(device: &Device, quick: bool) -> Result<Report> {
    let started = Instant::now();
    let limits = Limits::of(device, quick);
    let gpu = (device.kind() != DeviceKind::Cpu).then(|| Clock::new(device.clone(), limits));
    let cpu = Clock::new(Device::cpu(), limits);
    let steps = (1 + problems::ALL.len()) * (1 + usize::from(gpu.is_some()));
    let progress = progress("measurements", Some(steps));
    let survey = |clock: &Clock| {
        let ceilings =
            ceilings::measure(clock).with_context(|| format!("the ceilings of {}", clock.device))?;
        progress.inc(1);
        let sweeps = problems::ALL.iter().map(|problem| problem.sweep(clock).inspect(|_| progress.inc(1)));
        anyhow::Ok((ceilings, sweeps.collect::<Result<Vec<_>>>()?))
    };

    // All of the GPU's work comes first, so that it is never idle for long enough to slow its clock.
    let (gpu_ceilings, on_gpu) = gpu.as_ref().map(survey).transpose()?.unzip();
    let bus = gpu.as_ref().map(bus::measure).transpose().context("the bus")?.unwrap_or_default();
    let (cpu_ceilings, on_cpu) = survey(&cpu)?;
    let mut on_gpu = on_gpu.into_iter().flatten();
    let kernels = problems::ALL.iter().zip(on_cpu).map(|(problem, cpu)| Kernel {
        name: problem.name.into(),
        computes: problem.computes.into(),
        transfers: problem.transfers.into(),
        unit: problem.unit.into(),
        cpu,
        gpu: on_gpu.next().unwrap_or_default(),
    });
    let mut result = Findings {
        notes: notes(device, quick),
        cpu: cpu_ceilings,
        gpu: gpu_ceilings,
        bus,
        kernels: kernels.collect(),
    };
    result.raise_roofs();
    Ok(Report {
        device: device.to_string(),
        compiler: workload::compiler(device).map(Into::into),
        seconds: started.elapsed().as_secs_f64(),
        result,
    })
}

fn notes(device: &Device, quick: bool) -> Vec<String> {
    let notes = [
        (device.kind() == DeviceKind::Cpu, "No GPU was used, so this report is of the CPU alone."),
        (
            device.kind() == DeviceKind::Emulated,
            "The GPU is emulated: its times say nothing about a real one.",
        ),
        (quick, "This is a quick run. Its sizes fit in caches, so its figures are rough."),
        (cfg!(debug_assertions), "This build is not optimised, which slows the CPU. Build with --release."),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}
