use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, positive, progress, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::julia::{MAX_ITERATIONS, escape_time};

/// Enough to fill a GPU, and few enough that progress moves on a CPU.
const PIXELS_PER_LAUNCH: usize = 1 << 23;

/// A picture of the Julia set of z² − 0.4 + 0.6i
#[derive(clap::Args)]
pub struct Julia {
    /// The picture is N × N
    #[arg(long, default_value_t = 2048, value_parser = positive())]
    n: usize,
    /// The type that the iteration is done in
    #[arg(long, value_enum, default_value_t = Precision::F64)]
    precision: Precision,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Precision {
    F32,
    F64,
}

impl Workload for Julia {
    const NAME: &str = "julia";
    const FORMATS: &[Format] = Format::FOR_FIELDS;

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let n = self.n;
        let mut picture = Array::zeros(device, [n, n])?;
        let (total, seconds) = timed(device, || {
            let (progress, rows, mut total) = (progress("rows", Some(n)), PIXELS_PER_LAUNCH.div_ceil(n), 0);
            for first in (0..n).step_by(rows) {
                let band = [first..n.min(first + rows), 0..n];
                total += match self.precision {
                    Precision::F32 => device.run(escape_time::<f32>, band, (&mut picture, n))?,
                    Precision::F64 => device.run(escape_time::<f64>, band, (&mut picture, n))?,
                };
                progress.inc(rows as u64);
            }
            Ok(total)
        })?;
        if let Some(output) = output {
            // Most pixels escape early, so a linear scale would leave the picture dark.
            output.save_field("iterations", &picture, f64::sqrt)?;
        }
        let pixels = picture.len() as f64;
        Ok(Outcome {
            size: format!("{n} × {n}"),
            seconds,
            bytes: 4.0 * pixels,
            result: json!({ "mean_iterations": total as f64 / pixels }),
        })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let n = 1024;
        let outcome = Self { n, precision: Precision::F64 }.run(device, None)?;
        let escape = |pixel: usize| {
            let [mut x, mut y] = [pixel % n, pixel / n].map(|i| -1.6 + 3.2 * i as f64 / n as f64);
            let escaped = (1..=MAX_ITERATIONS).find(|_| {
                (x, y) = (x * x - y * y - 0.4, 2.0 * x * y + 0.6);
                x * x + y * y >= 1e6
            });
            f64::from(escaped.unwrap_or(0))
        };
        let mean = (0..n * n).map(escape).sum::<f64>() / (n * n) as f64;
        ensure!(
            outcome.result["mean_iterations"] == mean,
            "got {}, and plain loops give {mean}",
            outcome.result
        );
        Ok(outcome)
    }
}
