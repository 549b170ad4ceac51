//! Stencil, FFT and GEMM.

use super::{Mirrored, Problem, require_close};
use crate::bench::data::random;
use crate::report::clock::{Clock, Step, Work};
use crate::report::findings::Sample;
use anyhow::Result;
use warpweft::fft::Fft;
use warpweft::{Array, blas};
use warpweft_kernels::{Complex, bytemuck};
use warpweft_workloads_kernels::bench::stencil2d;

pub const STENCIL: Problem = Problem {
    name: "stencil",
    computes: "One sweep of a five-point stencil over a square grid",
    transfers: "one grid up, one down",
    unit: "cells",
    fewest_items: 256,
    bytes_per_item: 16,
    sample: stencil,
};

pub const FFT: Problem = Problem {
    name: "FFT",
    computes: "A batch of complex transforms of 512 points",
    transfers: "the signals up, the spectra down",
    unit: "points",
    fewest_items: FFT_LENGTH,
    bytes_per_item: 32,
    sample: fft,
};

const FFT_LENGTH: usize = 512;

pub const GEMM: Problem = Problem {
    name: "GEMM",
    computes: "C = A B, for square matrices",
    transfers: "A and B up, C down",
    unit: "rows",
    fewest_items: 256,
    bytes_per_item: 27,
    sample: gemm,
};

/// 16, 24, 32, 48, …: the side of a square with about this power of two of cells.
fn side(cells: usize) -> usize {
    let power = cells.ilog2();
    (2 + power as usize % 2) << (power / 2 - 1)
}

fn stencil(clock: &Clock, cells: usize) -> Result<Sample> {
    let (device, n) = (&clock.device, side(cells));
    let (mut u, mut out) = (Mirrored::of(random(device, [n, n], 1)?)?, Mirrored::zeros(clock, [n, n])?);
    let inside = (n - 2) * (n - 2);
    let work = Work { size: n * n, operations: 5 * inside, bytes: 8 * (n * n + inside) };
    let sample = clock.sample(work, &mut |step| match step {
        Step::Upload => u.upload(),
        Step::Run => Ok(device.run(stencil2d, [1..n - 1, 1..n - 1], (&mut out.array, &u.array))?),
        Step::Download => out.download(),
    })?;
    let (u, cells) = (u.host, (1..n - 1).flat_map(|i| i * n + 1..(i + 1) * n - 1));
    let expected = |at: usize| 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) - u[at];
    require_close(0.0, cells.map(|at| (out.host[at], expected(at)))).map(|()| sample)
}

/// The check multiplies by a random vector: C x must be A (B x).
fn gemm(clock: &Clock, elements: usize) -> Result<Sample> {
    let (device, n) = (&clock.device, side(elements));
    let (mut a, mut b) =
        (Mirrored::of(random(device, [n, n], 1)?)?, Mirrored::of(random(device, [n, n], 2)?)?);
    let mut c = Mirrored::zeros(clock, [n, n])?;
    let sample = clock.sample(
        Work { size: n, operations: 2 * n * n * n, bytes: 24 * n * n },
        &mut |step| match step {
            Step::Upload => a.upload().and_then(|()| b.upload()),
            Step::Run => Ok(blas::gemm(1.0, &a.array, &b.array, 0.0, &mut c.array)?),
            Step::Download => c.download(),
        },
    )?;
    let times = |matrix: &[f64], x: &[f64]| -> Vec<f64> {
        matrix.chunks(n).map(|row| row.iter().zip(x).map(|(a, x)| a * x).sum()).collect()
    };
    let x = random::<f64, 1>(device, [n], 3)?.to_vec()?;
    let (found, expected) = (times(&c.host, &x), times(&a.host, &times(&b.host, &x)));
    require_close(1e-14 * (n * n) as f64, found.into_iter().zip(expected)).map(|()| sample)
}

/// The check sums the definition for one frequency of every line, and for every frequency of some line.
fn fft(clock: &Clock, points: usize) -> Result<Sample> {
    let (device, shape @ [lines, n]) = (&clock.device, [points / FFT_LENGTH, FFT_LENGTH]);
    let parts = random::<f64, 1>(device, [2 * points], 1)?.to_vec()?;
    let host: Vec<Complex<f64>> = bytemuck::cast_vec(parts);
    let mut signal = Mirrored { array: Array::from_slice(device, shape, &host)?, host };
    let (plan, mut spectrum) = (Fft::<f64, 2>::along(device, shape, &[1])?, Mirrored::zeros(clock, shape)?);
    let work = Work { size: points, operations: 5 * points * n.ilog2() as usize, bytes: 32 * points };
    let sample = clock.sample(work, &mut |step| match step {
        Step::Upload => signal.upload(),
        Step::Run => Ok(plan.forward(&signal.array, &mut spectrum.array)?),
        Step::Download => spectrum.download(),
    })?;
    let angles = (0..n).map(|turn| -std::f64::consts::TAU * turn as f64 / n as f64);
    let roots: Vec<_> = angles.map(|angle| Complex::new(angle.cos(), angle.sin())).collect();
    let pairs = (0..lines.max(n)).flat_map(|probe| {
        let (start, frequency) = (probe % lines * n, probe % n);
        let terms = (0..n).map(|j| signal.host[start + j] * roots[j * frequency % FFT_LENGTH]);
        let (found, expected) =
            (spectrum.host[start + frequency], terms.fold(Complex::from(0.0), |a, b| a + b));
        [(found.re, expected.re), (found.im, expected.im)]
    });
    require_close(1e-11, pairs).map(|()| sample)
}
