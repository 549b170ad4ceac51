use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::triad::{initialise, sum, triad};

const SCALE: f64 = 1.75;

/// a = b + 1.75 c: a measure of memory bandwidth
#[derive(clap::Args)]
pub struct Triad {
    /// The number of elements
    #[arg(long, default_value_t = 1 << 24)]
    n: usize,
}

impl Workload for Triad {
    const NAME: &str = "triad";
    const FORMATS: &[Format] = &[Format::Npy];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let n = self.n;
        let (mut a, mut b, mut c) =
            (Array::zeros(device, n)?, Array::zeros(device, n)?, Array::zeros(device, n)?);
        device.run(initialise, n, (&mut b, &mut c))?;
        // One element first, so that loading the kernel is not timed.
        device.run(triad, n.min(1), (&mut a, &b, &c, SCALE))?;
        let ((), seconds) = timed(device, || Ok(device.run(triad, n, (&mut a, &b, &c, SCALE))?))?;
        if let Some(output) = output {
            output.save_array(&a)?;
        }
        let result = json!({ "sum": device.run(sum, n, (&a,))? });
        Ok(Outcome { size: format!("n = {n}"), seconds, bytes: 24.0 * n as f64, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let n = 1 << 24;
        let outcome = Self { n }.run(device, None)?;
        let sum_of_residues = |m: usize| (n / m * (0..m).sum::<usize>() + (0..n % m).sum::<usize>()) as f64;
        let exact = sum_of_residues(13) + SCALE * sum_of_residues(7);
        ensure!(outcome.result["sum"] == exact, "got {}, and the sum is {exact}", outcome.result);
        Ok(outcome)
    }
}
