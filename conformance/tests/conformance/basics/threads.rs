//! Host threads that share a device.

use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use warpweft::{Array, Device, DeviceKind, Error, Result};
use warpweft_conformance_kernels::faults::asserts;
use warpweft_conformance_kernels::loops::add_one;

cases![no_thread_takes_skipped_work_for_done, a_replay_finishes_beside_rayon];

fn rounds(device: &Device) -> usize {
    if device.kind() == DeviceKind::Emulated { 20 } else { 500 }
}

/// Runs `background` over and over while `work` runs.
fn beside(
    mut background: impl FnMut() -> Result<()> + Send,
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let other = scope.spawn(|| {
            while !done.load(Relaxed) {
                background()?;
            }
            Ok(())
        });
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        done.store(true, Relaxed);
        outcome.unwrap().and(other.join().unwrap())
    })
}

fn no_thread_takes_skipped_work_for_done(device: &Device) -> Result<()> {
    let (negative, mut own, mut value) = (Array::filled(device, 1, -1.0)?, Array::zeros(device, 4)?, 0_u32);
    device.sync()?;
    let fill_and_read = || {
        value += 1;
        match own.fill(value).and_then(|()| own.to_vec()) {
            Ok(found) => assert_eq!(found, [value; 4]),
            other => assert_error!(other, Error::Fault(_), "`asserts`"),
        }
        Ok(())
    };
    beside(fill_and_read, || {
        for _ in 0..rounds(device) {
            assert_error!(device.run(asserts, 1, (&negative,)).and_then(|()| device.sync()), Error::Fault(_));
        }
        Ok(())
    })
}

fn a_replay_finishes_beside_rayon(device: &Device) -> Result<()> {
    let n = if device.kind() == DeviceKind::Emulated { 300 } else { 100_000 };
    let mut replayed = Array::zeros(device, n)?;
    let mut graph = device.record(|graph| graph.run(add_one::<f32, 1>, [n], (&mut replayed,)))?;
    let mut arrays: Vec<_> = (0..8).map(|_| Array::zeros(device, n)).collect::<Result<_>>()?;
    let add = |array: &mut Array<f32, 1>| device.run(add_one::<f32, 1>, [n], (array,));
    beside(
        || graph.replay(),
        || (0..rounds(device) / 5).try_for_each(|_| arrays.par_iter_mut().try_for_each(add)),
    )?;
    assert_eq!(arrays[7].get(n - 1)?, (rounds(device) / 5) as f32);
    Ok(())
}
