//! Triad, reduction, scan and sort.

use super::{Mirrored, Problem, require_close};
use crate::bench::data::random;
use crate::report::clock::{Clock, Step, Work};
use crate::report::findings::Sample;
use anyhow::{Result, ensure};
use warpweft::{Array, Scalar, algorithms};
use warpweft_kernels::Sum;
use warpweft_workloads_kernels::bench::{random_bits, random_keys};
use warpweft_workloads_kernels::triad as stream;

pub const TRIAD: Problem = Problem {
    name: "triad",
    computes: "a = b + 1.75 c",
    transfers: "b and c up, a down",
    unit: "elements",
    fewest_items: 256,
    bytes_per_item: 24,
    sample: triad,
};

pub const REDUCTION: Problem = Problem {
    name: "reduction",
    computes: "The sum of a vector",
    transfers: "the vector up, the sum down",
    unit: "elements",
    fewest_items: 256,
    bytes_per_item: 8,
    sample: reduction,
};

pub const SCAN: Problem = Problem {
    name: "scan",
    computes: "The running sums of a vector",
    transfers: "the vector up, the sums down",
    unit: "elements",
    fewest_items: 256,
    bytes_per_item: 16,
    sample: scan,
};

pub const SORT: Problem = Problem {
    name: "sort",
    computes: "A radix sort of random 32-bit keys",
    transfers: "the keys up and down",
    unit: "keys",
    fewest_items: 256,
    bytes_per_item: 12,
    sample: sort,
};

/// Sums of `n` values up to 1, added in different orders, agree to this.
fn rounding(n: usize) -> f64 {
    1e-13 * n as f64
}

fn triad(clock: &Clock, n: usize) -> Result<Sample> {
    let (device, mut a) = (&clock.device, Mirrored::zeros(clock, [n])?);
    let (mut b, mut c) = (Mirrored::of(random(device, [n], 1)?)?, Mirrored::of(random(device, [n], 2)?)?);
    let sample =
        clock.sample(Work { size: n, operations: 2 * n, bytes: 24 * n }, &mut |step| match step {
            Step::Upload => b.upload().and_then(|()| c.upload()),
            Step::Run => Ok(device.run(stream::triad, n, (&mut a.array, &b.array, &c.array, 1.75))?),
            Step::Download => a.download(),
        })?;
    require_close(0.0, (0..n).map(|i| (a.host[i], b.host[i] + 1.75 * c.host[i]))).map(|()| sample)
}

fn reduction(clock: &Clock, n: usize) -> Result<Sample> {
    let (device, mut found) = (&clock.device, f64::NAN);
    let (mut x, mut sum) = (Mirrored::of(random::<f64, 1>(device, [n], 1)?)?, Scalar::new(device, f64::NAN)?);
    let sample = clock.sample(Work { size: n, operations: n, bytes: 8 * n }, &mut |step| match step {
        Step::Upload => x.upload(),
        Step::Run => Ok(device.run_into(stream::sum, n, (&x.array,), &mut sum)?),
        Step::Download => Ok(sum.get().map(|sum| found = sum)?),
    })?;
    require_close(rounding(n), [(found, x.host.iter().sum())]).map(|()| sample)
}

fn scan(clock: &Clock, n: usize) -> Result<Sample> {
    let (mut x, mut sums) =
        (Mirrored::of(random::<f64, 1>(&clock.device, [n], 1)?)?, Mirrored::zeros(clock, [n])?);
    let sample = clock.sample(Work { size: n, operations: n, bytes: 16 * n }, &mut |step| match step {
        Step::Upload => x.upload(),
        Step::Run => Ok(algorithms::inclusive_scan(Sum, &x.array, &mut sums.array)?),
        Step::Download => sums.download(),
    })?;
    let expected = x.host.iter().scan(0.0, |sum, x| {
        *sum += x;
        Some(*sum)
    });
    require_close(rounding(n), sums.host.into_iter().zip(expected)).map(|()| sample)
}

/// It counts the keys once and moves them four times, and each move counts as an operation.
fn sort(clock: &Clock, n: usize) -> Result<Sample> {
    let mut keys = Array::zeros(&clock.device, n)?;
    clock.device.run(random_keys, n, (&mut keys, 1))?;
    let (mut keys, mut sorted) = (Mirrored::of(keys)?, vec![0; n]);
    let work = Work { size: n, operations: 4 * n, bytes: 36 * n };
    let sample = clock.sample_in_place(work, &mut |step| match step {
        Step::Upload => keys.upload(),
        Step::Run => Ok(algorithms::sort(&mut keys.array)?),
        Step::Download => Ok(keys.array.copy_to_slice(&mut sorted)?),
    })?;
    let checksum =
        |keys: &[u32]| keys.iter().map(|&key| random_bits(key as usize, 2)).fold(0, u64::wrapping_add);
    ensure!(sorted.is_sorted(), "{n} keys are out of order");
    ensure!(checksum(&sorted) == checksum(&keys.host), "the {n} sorted keys are not those given");
    Ok(sample)
}
