use crate::matrix;
use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, progress, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Csr, Device, SPARSE_LIMIT, Scalar, blas};
use warpweft_workloads_kernels::power::{multiply, normalise};

const MOST_ITERATIONS: usize = 3000;

/// Power iteration on the tridiagonal matrix A(i, j) = i + 2j
#[derive(clap::Args)]
pub struct Power {
    /// The number of rows
    #[arg(long, default_value_t = 20_000)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=SPARSE_LIMIT as u64 / 3))]
    n: usize,
}

/// Improves `v`, and returns vᵀAv and the number of iterations.
fn iterate(a: &Csr<f64>, v: &mut Array<f64, 1>) -> Result<(f64, usize)> {
    let (device, n) = (a.device(), v.len());
    let mut w = Array::zeros(device, n)?;
    let (mut squared_norm, mut change) = (Scalar::new(device, 0.0)?, Scalar::new(device, 0.0)?);
    let (mut iterations, progress) = (0, progress("iterations", None));
    while iterations < MOST_ITERATIONS {
        device.run_into(multiply, n, (&mut w, a, &*v), &mut squared_norm)?;
        device.run_into(normalise, n, (&mut *v, &w, &squared_norm), &mut change)?;
        iterations += 1;
        progress.inc(1);
        // The host waits only when it reads the change.
        if iterations % 100 == 1 && change.get()? <= 1e-7 * n as f64 {
            break;
        }
    }
    device.run(multiply, n, (&mut w, a, &*v))?;
    Ok((blas::dot(v, &w)?, iterations))
}

impl Workload for Power {
    const NAME: &str = "power";
    const FORMATS: &[Format] = &[Format::Npy, Format::Mtx];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let n = self.n;
        let a = matrix::from_rows(device, n, |i| {
            [i.wrapping_sub(1), i, i + 1].map(|j| (j < n).then(|| (j, (i + 2 * j) as f64)))
        })?;
        let mut v = Array::filled(device, n, 1.0)?;
        let ((estimate, iterations), seconds) = timed(device, || iterate(&a, &mut v))?;
        if let Some(output) = output {
            output.save_matrix(&v)?;
        }
        let bytes = iterations as f64 * (matrix::product_bytes(&a) + 24.0 * n as f64);
        let result = json!({ "estimate": estimate, "iterations": iterations });
        Ok(Outcome { size: format!("{n} rows"), seconds, bytes, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        // From the results of Los Alamos's MATAR, for the same problem.
        const PUBLISHED: f64 = 11541.159272;
        let outcome = Self { n: 1300 }.run(device, None)?;
        let estimate = outcome.result["estimate"].as_f64().unwrap_or(f64::NAN);
        ensure!(
            (estimate - PUBLISHED).abs() < 1e-6,
            "got {estimate}, and the published value is {PUBLISHED}"
        );
        Ok(outcome)
    }
}
