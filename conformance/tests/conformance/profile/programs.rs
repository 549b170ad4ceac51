use std::time::Instant;
use warpweft::fft::Fft;
use warpweft::linalg::{Cholesky, Lu};
use warpweft::{Array, Device, DeviceKind, Grid, Pinned, Result, algorithms, blas};
use warpweft_conformance_kernels::raw::partial_barrier;
use warpweft_conformance_kernels::transfers::{count_on, spread_first, total};

/// Holds a program's name and a device.
pub const VARIABLE: &str = "WARPWEFT_TEST_PROFILED";

pub fn run(request: &str) -> Result<()> {
    let (program, device) = request.split_once(' ').unwrap();
    // The CPU first, so that the profile starts before the driver does.
    drop(Device::cpu());
    let device = Device::open(device.parse()?)?;
    match program {
        "slow" => return slow(&device),
        "native" => return native(&device),
        "many" => return many(&device),
        _ => mixed(&device)?,
    }
    match program {
        "leak" => std::mem::forget(device),
        "exit" => std::process::exit(3),
        "panic" => panic!("on purpose"),
        "twice" => mixed(&Device::open(device.kind())?)?,
        _ => {}
    }
    Ok(())
}

/// Its last launches are not waited for.
fn mixed(device: &Device) -> Result<()> {
    let mut x = Array::from_slice(device, 1000, &[1.0_f32; 1000])?;
    let mut y = x.try_clone()?;
    device.run(count_on, 1000, (&mut x, 1))?;
    device.run(count_on, 0, (&mut x, 1))?;
    assert_eq!(device.run(total, 1000, (&x,))?, 2000.0);
    assert_eq!(x.get(7)?, 2.0);
    algorithms::sort(&mut x)?;
    x.start_download(&mut Pinned::zeros(device, 1000)?)?.join()?;
    // SAFETY: all of the block's threads reach the barrier.
    unsafe { device.launch(partial_barrier, Grid::new(1, 32), (32,)) }?;
    let mut z = y.try_clone()?;
    let mut graph = device.record(|graph| {
        graph.run(count_on, 1000, (&mut y, 1))?;
        graph.run(spread_first, 1000, (&mut z, &y))
    })?;
    graph.replay()?;
    assert_eq!(device.run(total, 1000, (&z,))?, 2000.0);
    (0..4).try_for_each(|_| graph.replay())
}

/// Routines that on the CPU are not kernels.
fn native(device: &Device) -> Result<()> {
    let a = Array::from_slice(device, [2, 2], &[2.0, 1.0, 1.0, 2.0])?;
    blas::gemm(1.0, &a, &a, 0.0, &mut a.try_clone()?)?;
    Lu::new(&a)?;
    Cholesky::new(&a)?;
    Fft::<f64, 1>::new(device, [8])?.forward_in_place(&mut Array::zeros(device, 8)?)
}

/// Prints the milliseconds that slow kernels took to queue, and to finish.
fn slow(device: &Device) -> Result<()> {
    let mut x = Array::from_slice(device, 1, &[0.0])?;
    device.run(count_on, 1, (&mut x, 1))?;
    device.sync()?;
    let started = Instant::now();
    (0..10).try_for_each(|_| device.run(count_on, 1, (&mut x, 10_000_000)))?;
    let queued = started.elapsed();
    x.get(0)?;
    println!("{} {}", 1e3 * queued.as_secs_f64(), 1e3 * started.elapsed().as_secs_f64());
    Ok(())
}

/// Prints the pages of memory that 300,000 launches and 20,000 devices added.
fn many(device: &Device) -> Result<()> {
    let resident_pages = || {
        let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
        sizes.split(' ').nth(1).unwrap().parse::<i64>().unwrap()
    };
    let mut x = Array::from_slice(device, 1, &[0.0])?;
    let mut launch = |times| (0..times).try_for_each(|_| device.run(count_on, 1, (&mut x, 1)));
    launch(20_000)?;
    let before = resident_pages();
    launch(300_000)?;
    (0..20_000).try_for_each(|_| Device::open(DeviceKind::Cpu).map(drop))?;
    println!("{}", resident_pages() - before);
    Ok(())
}
