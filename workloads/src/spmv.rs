use crate::matrix::{self, Source};
use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, timed};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::path::PathBuf;
use warpweft::{Array, Device, blas};

/// The product y = A x of a sparse matrix and a vector
#[derive(clap::Args)]
pub struct Spmv {
    #[command(flatten)]
    source: Source,
    /// x, as .npy or Matrix Market [default: 1 + (j mod 7)]
    #[arg(long, value_name = "FILE")]
    vector: Option<PathBuf>,
}

fn default_x(j: usize) -> f64 {
    (1 + j % 7) as f64
}

impl Workload for Spmv {
    const NAME: &str = "spmv";
    const FORMATS: &[Format] = &[Format::Npy, Format::Mtx];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let a = self.source.load(device, Source::DEFAULT_SIDE)?;
        matrix::require_finite(&a).with_context(|| self.source.name())?;
        let [rows, columns] = a.shape();
        let x = match &self.vector {
            Some(path) => matrix::load_vector(device, path, columns, "columns")?,
            None => Array::from_fn(device, columns, default_x)?,
        };
        let mut y = Array::zeros(device, rows)?;
        // The first product also plans how to share out the rows, so the second is timed.
        blas::spmv(1.0, &a, &x, 0.0, &mut y)?;
        let ((), seconds) = timed(device, || Ok(blas::spmv(1.0, &a, &x, 0.0, &mut y)?))?;
        let y_norm = blas::norm2(&y)?;
        ensure!(y_norm.is_finite(), "{}: the product overflows f64", self.source.name());
        if let Some(output) = output {
            output.save_matrix(&y)?;
        }
        let result = json!({ "rows": rows, "cols": columns, "y_norm": y_norm, "y_last": y.get(rows - 1)? });
        Ok(Outcome { size: matrix::size(&a), seconds, bytes: matrix::product_bytes(&a), result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let side: usize = 40;
        let outcome = Self { source: Source::laplacian(side), vector: None }.run(device, None)?;
        // The same operator as a stencil, on a grid with a border of zeros.
        let x = |[i, j, k]: [usize; 3]| match [i, j, k].iter().all(|at| (1..=side).contains(at)) {
            true => default_x(((i - 1) * side + j - 1) * side + k - 1),
            false => 0.0,
        };
        let y = |[i, j, k]: [usize; 3]| {
            let around =
                [[i - 1, j, k], [i + 1, j, k], [i, j - 1, k], [i, j + 1, k], [i, j, k - 1], [i, j, k + 1]];
            6.0 * x([i, j, k]) - around.map(x).iter().sum::<f64>()
        };
        let points = (0..side.pow(3)).map(|at| [at / side / side + 1, at / side % side + 1, at % side + 1]);
        let (rows, y_norm) = (side.pow(3), points.map(|at| y(at) * y(at)).sum::<f64>().sqrt());
        // Sums of small integers are exact in any order.
        let expected = json!({ "rows": rows, "cols": rows, "y_norm": y_norm, "y_last": y([side; 3]) });
        ensure!(outcome.result == expected, "got {}, and a stencil gives {expected}", outcome.result);
        Ok(outcome)
    }
}
