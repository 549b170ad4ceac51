mod reference;

use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, positive, progress, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::fft::RealFft;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::phase_field::{advance, mix, slope, totals};

/// A mixture separating into two phases: the Cahn-Hilliard equation, by Fourier transforms
#[derive(clap::Args)]
pub struct PhaseField {
    /// The periodic grid is N × N × N
    #[arg(long, default_value_t = 64, value_parser = positive())]
    n: usize,
    /// The number of time steps of 0.05
    #[arg(long, default_value_t = 1000)]
    steps: usize,
}

impl Workload for PhaseField {
    const NAME: &str = "phase-field";
    const FORMATS: &[Format] = Format::FOR_FIELDS;

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let Self { n, steps } = *self;
        let mut c = Array::zeros(device, [n; 3])?;
        device.run(mix, [n; 3], (&mut c, n))?;
        let fft = RealFft::new(device, [n; 3])?;
        let mut spectrum = Array::zeros(device, fft.spectrum_shape())?;
        let mut slopes = spectrum.try_clone()?;
        fft.forward(&c, &mut spectrum)?;
        let ((), seconds) = timed(device, || {
            for _ in progress("steps", Some(steps)).wrap_iter(0..steps) {
                device.run(slope, [n; 3], (&mut c,))?;
                fft.forward(&c, &mut slopes)?;
                device.run(advance, spectrum.shape(), (&mut spectrum, &slopes, n))?;
                fft.inverse(&spectrum, &mut c)?;
            }
            Ok(())
        })?;
        let (total, free_energy) = device.run(totals, [n; 3], (&c, n))?;
        if let Some(output) = output {
            output.save_field("concentration", &c, |c| c)?;
        }
        let cells = c.len() as f64;
        // The loops make 2 and 3 trips over 8 bytes a cell, and each axis of each transform 2.
        let bytes = 17.0 * 8.0 * cells * steps as f64;
        let result = json!({ "mean": total / cells, "free_energy": free_energy });
        Ok(Outcome { size: format!("{n}³, {steps} steps"), seconds, bytes, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        // Long enough for the phases to separate, and small enough for plain sums.
        let (small, steps) = (10, 800);
        let result = Self { n: small, steps }.run(device, None)?.result;
        let (mean, free_energy) = reference::mean_and_free_energy(small, steps);
        for (key, expected) in [("mean", mean), ("free_energy", free_energy)] {
            let agrees = result[key].as_f64().is_some_and(|got| (got - expected).abs() <= 1e-9 * expected);
            ensure!(agrees, "{key} is {}, and plain sums give {expected}", result[key]);
        }
        let (n, steps) = (64, 20);
        let (outcome, mean) = (Self { n, steps }.run(device, None)?, reference::mean_and_free_energy(n, 0).0);
        let kept = outcome.result["mean"].as_f64().is_some_and(|got| (got - mean).abs() <= 1e-12);
        ensure!(kept, "the mean went from {mean} to {}", outcome.result["mean"]);
        Ok(outcome)
    }
}
