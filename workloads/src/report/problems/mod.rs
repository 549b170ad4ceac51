//! The kernels that a report times. At every size, each result is checked against plain serial Rust.

mod atoms;
mod grids;
mod sparse;
mod vectors;

use super::clock::Clock;
use super::findings::Sample;
use super::limits::is_out_of_memory;
use anyhow::{Context, Result, ensure};
use std::time::Instant;
use warpweft::{Array, Pod};

pub const ALL: &[Problem] = &[
    vectors::TRIAD,
    vectors::REDUCTION,
    vectors::SCAN,
    vectors::SORT,
    sparse::SPMV,
    grids::STENCIL,
    grids::FFT,
    grids::GEMM,
    atoms::MD,
    sparse::BFS,
];

/// A sweep takes no size that is likely to end after this many seconds, setting up and checks included.
const SWEEP_SECONDS: f64 = 2.0;

/// Fewer would show no trend.
const FEWEST_SIZES: usize = 2;

pub struct Problem {
    pub name: &'static str,
    pub computes: &'static str,
    pub transfers: &'static str,
    pub unit: &'static str,
    /// The sweep's first number of items, a power of two.
    fewest_items: usize,
    /// Of device memory, roughly.
    bytes_per_item: usize,
    /// Sets up a problem of about so many items, times it, and checks its result.
    sample: fn(&Clock, usize) -> Result<Sample>,
}

impl Problem {
    /// Doubles the items until memory or time runs out.
    pub fn sweep(&self, clock: &Clock) -> Result<Vec<Sample>> {
        let started = Instant::now();
        clock.warm_up_seconds.set(0.0);
        let spent = || started.elapsed().as_secs_f64() - clock.warm_up_seconds.get();
        let (mut samples, mut items, mut last_seconds) = (Vec::new(), self.fewest_items, 0.0);
        while samples.len() < FEWEST_SIZES
            || items * self.bytes_per_item <= clock.limits.bytes
                && spent() + 2.0 * last_seconds < SWEEP_SECONDS
        {
            let before = spent();
            match (self.sample)(clock, items) {
                Err(error) if is_out_of_memory(&error) && !samples.is_empty() => break,
                other => samples.push(other.with_context(|| format!("{} on {}", self.name, clock.device))?),
            }
            (items, last_seconds) = (2 * items, spent() - before);
        }
        Ok(samples)
    }
}

/// An array, and its elements in ordinary host memory.
struct Mirrored<T, const R: usize> {
    array: Array<T, R>,
    host: Vec<T>,
}

impl<T: Pod, const R: usize> Mirrored<T, R> {
    fn of(array: Array<T, R>) -> Result<Self> {
        Ok(Self { host: array.to_vec()?, array })
    }

    /// For a result.
    fn zeros(clock: &Clock, shape: [usize; R]) -> Result<Self> {
        let array = Array::zeros(&clock.device, shape)?;
        Ok(Self { host: warpweft_kernels::bytemuck::zeroed_vec(array.len()), array })
    }

    fn upload(&mut self) -> Result<()> {
        Ok(self.array.copy_from_slice(&self.host)?)
    }

    fn download(&mut self) -> Result<()> {
        Ok(self.array.copy_to_slice(&mut self.host)?)
    }
}

/// Takes pairs of a result and what it should be.
fn require_close(tolerance: f64, pairs: impl IntoIterator<Item = (f64, f64)>) -> Result<()> {
    pairs.into_iter().enumerate().try_for_each(|(at, (found, expected))| {
        let close = (found - expected).abs() <= tolerance;
        ensure!(close, "result {at} is {found}, and plain loops give {expected}");
        Ok(())
    })
}
