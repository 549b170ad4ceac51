use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, positive, progress, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::laplace::sweep;

/// Steady heat in a square plate, by Jacobi sweeps
#[derive(clap::Args)]
pub struct Laplace {
    /// The interior is N × N
    #[arg(long, default_value_t = 1000, value_parser = positive())]
    n: usize,
    /// Stops after the first sweep that changes no cell by more than this
    #[arg(long, default_value_t = 0.01, value_parser = tolerance)]
    tolerance: f64,
}

/// Even 0 is reached: temperatures only rise, so in floating point they come to rest.
fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&tolerance| tolerance >= 0.0).ok_or("expected a number from 0 up")
}

impl Laplace {
    /// Cold inside, with the last row and the last column rising from 0 to about 100.
    fn start(&self, [i, j]: [usize; 2]) -> f64 {
        let edge = self.n + 1;
        let along = if i == edge {
            j
        } else if j == edge {
            i
        } else {
            0
        };
        100.0 * along as f64 / self.n as f64
    }

    /// The same sweeps in plain Rust.
    fn serially(&self) -> (u64, f64) {
        let width = self.n + 2;
        let mut prev: Vec<f64> = (0..width * width).map(|at| self.start([at / width, at % width])).collect();
        let mut next = prev.clone();
        for iterations in 1.. {
            let mut change = 0.0_f64;
            for at in (1..=self.n).flat_map(|i| i * width + 1..(i + 1) * width - 1) {
                next[at] = 0.25 * (prev[at - width] + prev[at + width] + prev[at - 1] + prev[at + 1]);
                change = change.max((next[at] - prev[at]).abs());
            }
            if change <= self.tolerance {
                return (iterations, change);
            }
            std::mem::swap(&mut prev, &mut next);
        }
        unreachable!("the sweeps converge long before the count overflows")
    }
}

impl Workload for Laplace {
    const NAME: &str = "laplace";
    const FORMATS: &[Format] = &[Format::Npy, Format::Png];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let n = self.n;
        let mut prev = Array::from_fn(device, [n + 2, n + 2], |index| self.start(index))?;
        let mut next = prev.try_clone()?;
        let mut iterations = 0_u64;
        let (max_change, seconds) = timed(device, || {
            let progress = progress("sweeps", None);
            loop {
                let change = device.run(sweep, [1..n + 1, 1..n + 1], (&mut next, &prev))?;
                iterations += 1;
                if change <= self.tolerance {
                    return Ok(change);
                }
                std::mem::swap(&mut prev, &mut next);
                progress.inc(1);
                if iterations.is_multiple_of(64) {
                    progress.set_message(format!(", largest change {change:.3e}"));
                }
            }
        })?;
        if let Some(output) = output {
            output.save_plane(&next, |temperature| temperature)?;
        }
        let bytes = 16.0 * (n * n) as f64 * iterations as f64;
        let result = json!({ "iterations": iterations, "max_change": max_change });
        Ok(Outcome { size: format!("{n} × {n}, {iterations} sweeps"), seconds, bytes, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let plate = Self { n: 1500, tolerance: 0.5 };
        let (outcome, (iterations, change)) = (plate.run(device, None)?, plate.serially());
        let expected = json!({ "iterations": iterations, "max_change": change });
        ensure!(outcome.result == expected, "got {}, and plain loops give {expected}", outcome.result);
        Ok(outcome)
    }
}
