//! The maths functions, beside CUDA's on a GPU and the C library's on the CPU.

use super::Benchmark;
use super::data::{random, require_agreement};
use super::measure::{Bench, Side, Work};
use super::peer::{Source, call, source};
use anyhow::{Context, Result};
use std::ffi::c_void;
use warpweft::{Array, Device, DeviceKind};
use warpweft_kernels::Real;
use warpweft_workloads_kernels::maths::{CALLS, FUNCTIONS, call_chain, single_call};

const CUDA: Source = source!("maths.cu");
const OPENMP: Source = source!("maths.c", "m");

const ELEMENTS: usize = 1 << 23;

type Run<T> = fn(&Device, &mut Array<T, 1>, &Array<T, 1>) -> warpweft::Result<()>;

/// A kernel's instance for each of [`FUNCTIONS`].
macro_rules! instances {
    ($kernel:ident, $float:ty) => { instances!($kernel, $float: 0 1 2 3 4 5 6 7 8) };
    ($kernel:ident, $float:ty: $($function:literal)*) => {
        [$(|device, out, input| device.run($kernel::<$float, $function>, ELEMENTS, (out, input))),*]
    };
}

pub const ON_GPU: &[Benchmark] = &[
    Benchmark {
        name: "math-f64",
        peer: &CUDA,
        run: |bench| rows::<f64>(bench, "math-f64", instances!(call_chain, f64)),
    },
    Benchmark {
        name: "math-f32",
        peer: &CUDA,
        run: |bench| rows::<f32>(bench, "math-f32", instances!(call_chain, f32)),
    },
];

pub const ON_CPU: &[Benchmark] = &[Benchmark {
    name: "cpu-math-f64",
    peer: &OPENMP,
    run: |bench| rows::<f64>(bench, "cpu-math-f64", instances!(single_call, f64)),
}];

/// A row for each function, and one for their geometric mean.
fn rows<T: Real>(bench: &mut Bench, name: &str, runs: [Run<T>; FUNCTIONS.len()]) -> Result<()> {
    let (device, peer) = (bench.device, bench.peer);
    let (peer_name, calls, queue) = match device.kind() {
        DeviceKind::Cpu => ("C with OpenMP", 1, std::ptr::null_mut()),
        _ => ("CUDA C++", CALLS, device.cuda_stream()?),
    };
    let work = Work { amount: (calls * ELEMENTS) as f64, unit: "Gcall/s" };
    let input = random::<T, 1>(device, [ELEMENTS], 1)?;
    for (number, (function, run)) in (0..).zip(FUNCTIONS.into_iter().zip(runs)) {
        let unset = || Array::filled(device, ELEMENTS, T::from_f64(f64::NAN));
        let (mut ours, mut theirs) = (unset()?, unset()?);
        bench.compare(&format!("{name}-{function}"), peer_name, work, |side| match side {
            Side::Ours => Ok(run(device, &mut ours, &input)?),
            // SAFETY: two arrays of `ELEMENTS` floats of that size.
            Side::Peer => unsafe {
                call!(peer, maths(number => i32, size_of::<T>() as i32 => i32, theirs.as_mut_ptr() => *mut T, input.as_ptr() => *const T, ELEMENTS => usize, queue => *mut c_void))
            },
        })?;
        // Each side is a few ulp out in each call, and a step passes on at most 0.7 of an error.
        require_agreement(&ours, &theirs, 16.0 * T::EPSILON.to_f64()).context(function)?;
    }
    bench.add_geometric_mean(name);
    Ok(())
}
