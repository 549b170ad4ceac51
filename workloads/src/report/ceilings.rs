//! The most that a device's memory and arithmetic can do, and what a launch costs.

use super::clock::Clock;
use super::findings::Ceilings;
use super::tensor;
use anyhow::{Result, ensure};
use warpweft::{Array, DeviceKind, Scalar};
use warpweft_kernels::{Compiled, Real};
use warpweft_workloads_kernels::peak::{MultiplyAddKernel, multiply_add};
use warpweft_workloads_kernels::triad::{sum, triad};

/// Few enough that the sum of the chains is exact in `f32`.
const ROUNDS: u32 = 2048;

pub fn measure(clock: &Clock) -> Result<Ceilings> {
    let device = &clock.device;
    let (f32_flops, f64_flops) = match device.kind() {
        DeviceKind::Cpu => (peak_flops::<f32, 128>(clock)?, peak_flops::<f64, 64>(clock)?),
        _ => (peak_flops::<f32, 32>(clock)?, peak_flops::<f64, 32>(clock)?),
    };
    let (mut a, b) = (Array::zeros(device, 1)?, Array::filled(device, 1, 1.0)?);
    let mut launch = || Ok(device.run(triad, 1, (&mut a, &b, &b, 1.0))?);
    Ok(Ceilings {
        hardware: device.description(),
        memory_bytes_per_second: clock.limits.within_memory(|bytes| memory_bandwidth(clock, bytes))?,
        f32_flops,
        f64_flops,
        f64_tensor_flops: tensor::peak_flops(clock)?,
        launch_seconds: clock.time(&mut launch)?.median(),
        launch_and_wait_seconds: clock.time(|| launch().and_then(|()| Ok(device.sync()?)))?.median(),
    })
}

/// The best of reading, copying and the triad.
fn memory_bandwidth(clock: &Clock, bytes: usize) -> Result<f64> {
    let (device, n) = (&clock.device, bytes / 24 / 256 * 256);
    let mut all = Array::filled(device, 3 * n, 1.0)?;
    let (mut a, inputs) = all.view_mut().split_at(0, n.cast_signed())?;
    let (b, c) = inputs.with_lower_bounds([0])?.split_at(0, n.cast_signed())?;
    let c = c.with_lower_bounds([0])?;
    let copying = clock.time(|| Ok(a.copy_from(&b)?))?.best() / 2.0;
    let combining = clock.time(|| Ok(device.run(triad, n, (&mut a, &b, &c, 2.0))?))?.best() / 3.0;
    let mut total = Scalar::new(device, 0.0)?;
    let reading = clock.time(|| Ok(device.run_into(sum, 3 * n, (&all,), &mut total)?))?.best() / 3.0;
    ensure!(total.get()? == 5.0 * n as f64, "the sum is {}, not {}", total.get()?, 5 * n);
    Ok(8.0 * n as f64 / copying.min(combining).min(reading))
}

/// Doubles the loop until it is long enough to fill the device, and to hide its start and end.
fn peak_flops<T: Real, const CHAINS: usize>(clock: &Clock) -> Result<f64>
where
    MultiplyAddKernel<T, CHAINS>: Compiled,
{
    let (device, mut best) = (&clock.device, 0.0_f64);
    for n in (4..24).map(|power| 1_usize << power) {
        let mut sums = Array::<T, 1>::zeros(device, n)?;
        let run = || Ok(device.run(multiply_add::<T, CHAINS>, n, (&mut sums, T::ONE, T::ONE, ROUNDS))?);
        let seconds = clock.time(run)?.best();
        best = best.max(2.0 * (n * CHAINS) as f64 * f64::from(ROUNDS) / seconds);
        let exact = T::from_usize(CHAINS * (CHAINS - 1) / 2 + CHAINS * ROUNDS as usize);
        ensure!(sums.to_vec()?.iter().all(|&sum| sum == exact), "multiply-adds do not come to {exact}");
        if seconds > 4.0 * clock.limits.batch_seconds {
            break;
        }
    }
    Ok(best)
}
