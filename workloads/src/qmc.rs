use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, positive, progress, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::qmc::{Walker, moments, start, walk};

/// The α of the least energy.
const BEST_ALPHA: f64 = 27.0 / 16.0;

/// Steps that are not measured, in which the walkers forget their start.
const WARM_UP_STEPS: usize = 400;

/// Few enough that progress moves.
const STEPS_PER_LAUNCH: usize = 500;

/// The energy of helium by variational Monte Carlo
#[derive(clap::Args)]
pub struct Qmc {
    /// Independent chains, whose spread gives the error
    #[arg(long, default_value_t = 4096, value_parser = positive().range(2..))]
    walkers: usize,
    /// The measured steps of each
    #[arg(long, default_value_t = 2000, value_parser = positive())]
    steps: usize,
    /// A seed gives the same result on every device
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The trial function is exp(−α (r₁ + r₂))
    #[arg(long, default_value_t = BEST_ALPHA, value_parser = parse_alpha)]
    alpha: f64,
}

fn parse_alpha(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|alpha| (1e-6..=1e6).contains(alpha)).ok_or("expected a number from 1e-6 to 1e6")
}

impl Workload for Qmc {
    const NAME: &str = "qmc";
    const FORMATS: &[Format] = &[];

    fn run(&self, device: &Device, _output: Option<&Output>) -> Result<Outcome> {
        let Self { walkers: n, steps, seed, alpha } = *self;
        let mut walkers = Array::zeros(device, n)?;
        device.run(start, n, (&mut walkers, seed, alpha))?;
        device.run(walk, n, (&mut walkers, WARM_UP_STEPS, alpha, 0.0))?;
        let ((), seconds) = timed(device, || {
            let progress = progress("steps", Some(steps));
            for done in (0..steps).step_by(STEPS_PER_LAUNCH) {
                let batch = STEPS_PER_LAUNCH.min(steps - done);
                device.run(walk, n, (&mut walkers, batch, alpha, 1.0 / steps as f64))?;
                device.sync()?;
                progress.inc(batch as u64);
            }
            Ok(())
        })?;
        // A walker's steps are correlated, but the walkers' means are independent.
        let count = n as f64;
        let energy = device.run(moments, n, (&walkers, 0.0))?.0 / count;
        let variance = device.run(moments, n, (&walkers, energy))?.1 / (count - 1.0);
        Ok(Outcome {
            size: format!("{n} walkers × {steps} steps"),
            seconds,
            bytes: 2.0 * size_of::<Walker>() as f64 * count,
            result: json!({ "energy": energy, "standard_error": (variance / count).sqrt() }),
        })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let outcome = Self { walkers: 4096, steps: 500, seed: 1, alpha: BEST_ALPHA }.run(device, None)?;
        let exact = BEST_ALPHA * BEST_ALPHA - 27.0 * BEST_ALPHA / 8.0;
        let [energy, error] =
            ["energy", "standard_error"].map(|key| outcome.result[key].as_f64().unwrap_or(f64::NAN));
        ensure!(
            (energy - exact).abs() <= 4.0 * error && error < 0.005,
            "got {}, and the mean is {exact}",
            outcome.result
        );
        Ok(outcome)
    }
}
