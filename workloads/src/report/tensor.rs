//! The peak `f64` rate of the tensor cores, from a loop of their one instruction.

use super::clock::Clock;
use anyhow::{Result, ensure};
use warpweft::library::Engine;
use warpweft::{Array, DeviceKind, Grid, Scalar};
use warpweft_workloads_kernels::tensor::{CHAINS, tensor_peak_sm80, tensor_peak_sm90};

const BLOCKS: u32 = 8192;
const THREADS: u32 = 256;
const ROUNDS: u32 = 256;

/// `None` if the device has no such cores.
pub fn peak_flops(clock: &Clock) -> Result<Option<f64>> {
    let device = &clock.device;
    let arch = match (device.kind(), device.engine()) {
        (DeviceKind::Cuda(_), Engine::Gpu(card)) if card.has_f64_tensor_cores() => card.arch,
        _ => return Ok(None),
    };
    let mut totals = Array::<f64, 1>::zeros(device, (BLOCKS * THREADS) as usize)?;
    let (ones, grid) = (Scalar::new(device, [1.0; 12])?, Grid::new(BLOCKS, THREADS));
    // SAFETY: warps are whole, and each thread has its own element.
    let mut launch = || unsafe {
        match arch {
            80 => device.launch(tensor_peak_sm80, grid, (&mut totals, &ones, ROUNDS)),
            _ => device.launch(tensor_peak_sm90, grid, (&mut totals, &ones, ROUNDS)),
        }
    };
    let seconds = clock.time(|| Ok(launch()?))?.best();
    let ([m, n, k], products) = ([16, 8, 16], CHAINS * ROUNDS as usize);
    let exact = (products * k + (0..CHAINS).sum::<usize>()) as f64;
    ensure!(totals.to_vec()?.iter().all(|&total| total == exact), "tensor products do not come to {exact}");
    Ok(Some((totals.len() / 32 * products * 2 * m * n * k) as f64 / seconds))
}
