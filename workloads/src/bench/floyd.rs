//! Blocked shortest paths beside CUDA C++ with a launch for each pivot.

use super::Benchmark;
use super::data::{random, require_agreement};
use super::measure::{Bench, Side, Work};
use super::peer::{Source, call, source};
use crate::workload::timed;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Array;
use warpweft::paths::shortest_paths;

const CUDA: Source = source!("floyd.cu");

pub const ON_GPU: &[Benchmark] = &[Benchmark {
    name: "floyd",
    peer: &CUDA,
    run: |bench| {
        floyd(bench, "floyd", 4000)?;
        floyd(bench, "floyd-500", 500)?;
        floyd(bench, "floyd-2049", 2049)
    },
}];

/// A complete graph with random weights.
fn floyd(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, peer, queue) = (bench.device, bench.peer, bench.device.cuda_stream()?);
    let signed = random::<f32, 2>(device, [n, n], 1)?.to_vec()?;
    let weights =
        Array::from_fn(device, [n, n], |[i, j]| if i == j { 0.0 } else { signed[i * n + j].abs() })?;
    let (mut ours, mut theirs) = (weights.try_clone()?, weights.try_clone()?);
    let work = Work { amount: 2.0 * (n as f64).powi(3), unit: "GFLOP/s" };
    bench.compare_samples(name, "CUDA C++, a launch a pivot", work, |side| {
        let lengths = if side == Side::Ours { &mut ours } else { &mut theirs };
        lengths.copy_from(&weights)?;
        let ((), seconds) = timed(device, || match side {
            Side::Ours => Ok(shortest_paths(lengths)?),
            // SAFETY: a matrix of that size.
            Side::Peer => unsafe {
                call!(peer, floyd(lengths.as_mut_ptr() => *mut f32, n as i32 => i32, queue => *mut c_void))
            },
        })?;
        Ok(seconds)
    })?;
    // The two add a path's weights in different orders.
    require_agreement(&ours, &theirs, 1e-6)
}
