//! Copies between the host and a GPU.

use super::clock::Clock;
use super::findings::BusSample;
use super::limits::is_out_of_memory;
use anyhow::{Context, Result, ensure};
use warpweft::{Array, Pinned};

/// From 1 KiB up, by factors of 4.
pub fn measure(clock: &Clock) -> Result<Vec<BusSample>> {
    let mut samples = Vec::new();
    for bytes in
        (5..16).map(|power| 1_usize << (2 * power)).take_while(|&bytes| bytes <= clock.limits.bytes / 2)
    {
        match sample(clock, bytes) {
            Err(error) if is_out_of_memory(&error) && !samples.is_empty() => break,
            other => samples.push(other?),
        }
    }
    Ok(samples)
}

/// Each copy is waited for. The data goes up and comes back by each route, and must arrive intact.
fn sample(clock: &Clock, bytes: usize) -> Result<BusSample> {
    let (device, n) = (&clock.device, bytes / 8);
    let is_intact = |words: &[u64]| words.iter().copied().eq(1..=n as u64);

    let (mut array, mut pageable) = (Array::zeros(device, n)?, Vec::from_iter(1..=n as u64));
    let pageable_upload_seconds = clock.time(|| Ok(array.copy_from_slice(&pageable)?))?.median();
    let mut pinned = Pinned::zeros(device, n)?;
    pinned.as_mut_slice()?.copy_from_slice(&pageable);
    pageable.fill(0);
    let pageable_download_seconds = clock.time(|| Ok(array.copy_to_slice(&mut pageable)?))?.median();

    array.fill(0)?;
    let mut idle = Some(array);
    let mut time = |copy: &mut dyn FnMut(Array<u64, 1>) -> warpweft::Result<Array<u64, 1>>| {
        clock.time(|| {
            idle = Some(copy(idle.take().context("a failed copy lost its array")?)?);
            Ok(device.sync()?)
        })
    };
    let pinned_upload_seconds = time(&mut |array| array.start_upload(&pinned)?.join())?.median();
    pinned.as_mut_slice()?.fill(0);
    let pinned_download_seconds = time(&mut |array| array.start_download(&mut pinned)?.join())?.median();

    ensure!(
        is_intact(&pageable) && is_intact(pinned.as_slice()?),
        "a copy of {bytes} bytes came back changed"
    );
    Ok(BusSample {
        bytes,
        pageable_upload_seconds,
        pageable_download_seconds,
        pinned_upload_seconds,
        pinned_download_seconds,
    })
}
