//! The same steps in plain Rust, with each transform as the sums that define it.

use std::f64::consts::TAU;
use warpweft_kernels::Complex;

type Field = Vec<Complex<f64>>;

/// Σ x(j) e^(`sign` 2πi jk/n) along each axis in turn.
fn transform(field: Field, n: usize, sign: f64) -> Field {
    let roots: Field =
        (0..n * n).map(|at| Complex::cis(sign * TAU * (at / n * (at % n) % n) as f64 / n as f64)).collect();
    [1, n, n * n].into_iter().fold(field, |field, stride| {
        let frequency = |at: usize| {
            let k = at / stride % n;
            (0..n).map(|j| field[at - k * stride + j * stride] * roots[k * n + j]).sum()
        };
        (0..field.len()).map(frequency).collect()
    })
}

pub fn mean_and_free_energy(n: usize, steps: usize) -> (f64, f64) {
    let (cells, strides, dt) = (n * n * n, [1, n, n * n], 0.05);
    let noise = |at: u128| (at * at * 2_654_435_761 % (1 << 32)) as f64 / 2_f64.powi(32);
    let mut c: Vec<f64> = (0..cells).map(|at| 0.5 + 0.005 * (2.0 * noise(at as u128) - 1.0)).collect();
    let wave_number = |m: usize| TAU * (if 2 * m > n { m as f64 - n as f64 } else { m as f64 }) / n as f64;
    for _ in 0..steps {
        let spectrum = transform(c.iter().map(|&c| c.into()).collect(), n, -1.0);
        let slopes =
            transform(c.iter().map(|&c| (((4.0 * c - 6.0) * c + 2.0) * c).into()).collect(), n, -1.0);
        let advanced = |at: usize| {
            let k2: f64 = strides.iter().map(|stride| wave_number(at / stride % n).powi(2)).sum();
            (spectrum[at] - slopes[at] * (dt * k2)) / (1.0 + dt * k2 * k2)
        };
        c = transform((0..cells).map(advanced).collect(), n, 1.0)
            .iter()
            .map(|c| c.re / cells as f64)
            .collect();
    }
    let energy = |at: usize| {
        let beside =
            |stride: usize, by: usize| c[at - at / stride % n * stride + (at / stride + by) % n * stride];
        let gradient = strides.map(|stride| (beside(stride, 1) - beside(stride, n - 1)) / 2.0);
        (c[at] * (1.0 - c[at])).powi(2) + gradient.iter().map(|slope| slope * slope / 2.0).sum::<f64>()
    };
    (c.iter().sum::<f64>() / cells as f64, (0..cells).map(energy).sum())
}
