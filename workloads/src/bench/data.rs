//! Inputs for the rows, and the check of their outputs.

use anyhow::{Result, ensure};
use warpweft::{Array, Device};
use warpweft_kernels::Real;
use warpweft_workloads_kernels::bench::{deviation, randomise};

/// Random values from −1 to 1, made on the device.
pub fn random<T: Real, const R: usize>(device: &Device, shape: [usize; R], seed: u64) -> Result<Array<T, R>> {
    let mut values = Array::zeros(device, shape.iter().product::<usize>())?;
    device.run(randomise::<T>, values.len(), (&mut values, seed))?;
    Ok(values.reshape(shape)?)
}

/// Fails unless the arrays differ nowhere by more than `tolerance` times the peer's largest value.
pub fn require_agreement<T: Real, const R: usize>(
    ours: &Array<T, R>,
    peers: &Array<T, R>,
    tolerance: f64,
) -> Result<()> {
    let n = ours.len();
    let (difference, scale) =
        ours.device().run(deviation::<T>, n, (&ours.view().reshape(n)?, &peers.view().reshape(n)?))?;
    let agree = scale > T::ZERO && difference.to_f64() <= tolerance * scale.to_f64();
    ensure!(agree, "our result and the peer's differ by {difference}, with values up to {scale}");
    Ok(())
}
