//! Measures an exchange of halos around a ring of ranks, and a global reduction.
//!
//! With `--one-gpu` only rank 0 uses a GPU, which shows one card's cost without others sharing it.

use std::time::Instant;
use warpweft::distributed::{self, DistributedArray, Split};
use warpweft::{Device, Result};
use warpweft_kernels::Max;

fn main() -> Result<()> {
    distributed::run(|world| {
        let device = match std::env::args().any(|argument| argument == "--one-gpu") {
            true if world.rank() == 0 => world.gpu()?,
            true => Device::cpu(),
            false => world.best_device()?,
        };
        let report = |what: &str, step: &mut dyn FnMut() -> Result<()>| -> Result<()> {
            let mut timed = |_| {
                let started = Instant::now();
                step().map(|()| started.elapsed())
            };
            let mut times = (0..201).map(&mut timed).collect::<Result<Vec<_>>>()?;
            times.sort();
            if world.rank() == 0 {
                println!("{what}: median {:.1} µs", 1e6 * times[100].as_secs_f64());
            }
            Ok(())
        };
        if world.rank() == 0 {
            println!("{} ranks; rank 0 on {device}; CUDA-aware: {}", world.size(), world.is_cuda_aware());
        }
        for width in [128, 16_384, 262_144] {
            let split = Split::new([4 * world.size(), width]).grid([world.size(), 1]);
            let blocks = split.halos([1, 0]).periodic([true, false]).among(world, &device)?;
            let mut field = DistributedArray::<f64, 2>::zeros(&blocks)?;
            report(&format!("two faces of {} KiB", width / 128), &mut || {
                field.exchange().and_then(|()| device.sync())
            })?;
        }
        report("reduction", &mut || {
            world.reduce(Max, 1.0);
            Ok(())
        })
    })
}
