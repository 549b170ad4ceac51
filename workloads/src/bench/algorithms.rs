//! Scan and sort beside CUB. Its workspace is made outside the timing; ours comes from the pool, inside.

use super::Benchmark;
use super::data::{random, require_agreement};
use super::measure::{Bench, Side, Work};
use super::peer::{Source, call, source};
use crate::workload::timed;
use anyhow::{Result, ensure};
use std::ffi::c_void;
use std::ptr::null_mut;
use warpweft::{Array, algorithms};
use warpweft_kernels::Sum;
use warpweft_workloads_kernels::bench::{count_differences, random_keys};

const CUB: Source = source!("algorithms.cu");

pub const ON_GPU: &[Benchmark] = &[
    Benchmark { name: "scan", peer: &CUB, run: |bench| at_each_size(bench, "scan", scan) },
    Benchmark { name: "sort", peer: &CUB, run: |bench| at_each_size(bench, "sort", sort) },
];

fn at_each_size(bench: &mut Bench, name: &str, row: fn(&mut Bench, &str, usize) -> Result<()>) -> Result<()> {
    row(bench, name, 1 << 27)?;
    [1000, 1_000_003].into_iter().try_for_each(|n| row(bench, &format!("{name}-{n}"), n))
}

fn scan(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, peer, queue) = (bench.device, bench.peer, bench.device.cuda_stream()?);
    let x = random::<f64, 1>(device, [n], 1)?;
    let (mut ours, mut theirs) = (Array::filled(device, n, f64::NAN)?, Array::filled(device, n, f64::NAN)?);
    // SAFETY: two arrays of `n` elements, and no workspace or one of the size that CUB asked for.
    let mut run_peer = |workspace: *mut u8, bytes: &mut usize| unsafe {
        call!(peer, scan(theirs.as_mut_ptr() => *mut f64, x.as_ptr() => *const f64, n as i32 => i32, workspace => *mut u8, bytes => &mut usize, queue => *mut c_void))
    };
    let mut bytes = 0;
    run_peer(null_mut(), &mut bytes)?;
    let mut workspace = Array::<u8, 1>::zeros(device, bytes)?;
    bench.compare(name, "CUB", Work::bytes(16 * n), |side| match side {
        Side::Ours => Ok(algorithms::inclusive_scan(Sum, &x, &mut ours)?),
        Side::Peer => run_peer(workspace.as_mut_ptr(), &mut bytes),
    })?;
    require_agreement(&ours, &theirs, 1e-12)
}

fn sort(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, peer, queue) = (bench.device, bench.peer, bench.device.cuda_stream()?);
    let zeros = || Array::<u32, 1>::zeros(device, n);
    let (mut ours, mut theirs, mut spare) = (zeros()?, zeros()?, zeros()?);
    // SAFETY: two arrays of `n` elements, and no workspace or one of the size that CUB asked for.
    let mut run_peer = |keys: *mut u32, workspace: *mut u8, bytes: &mut usize| unsafe {
        call!(peer, sort(keys => *mut u32, spare.as_mut_ptr() => *mut u32, n as i32 => i32, workspace => *mut u8, bytes => &mut usize, queue => *mut c_void))
    };
    let mut bytes = 0;
    run_peer(theirs.as_mut_ptr(), null_mut(), &mut bytes)?;
    let mut workspace = Array::<u8, 1>::zeros(device, bytes)?;
    let mut sample = |side| {
        let keys = if side == Side::Ours { &mut ours } else { &mut theirs };
        device.run(random_keys, n, (&mut *keys, 1))?;
        let ((), seconds) = timed(device, || match side {
            Side::Ours => Ok(algorithms::sort(keys)?),
            Side::Peer => run_peer(keys.as_mut_ptr(), workspace.as_mut_ptr(), &mut bytes),
        })?;
        Ok(seconds)
    };
    sample(Side::Ours)?;
    sample(Side::Peer)?;
    bench.compare_samples(name, "CUB", Work { amount: n as f64, unit: "Gkeys/s" }, sample)?;
    let differences = device.run(count_differences, n, (&ours, &theirs))?;
    ensure!(differences == 0, "{differences} of our keys differ from the peer's");
    Ok(())
}
