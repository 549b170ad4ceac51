//! Launches a `cuda_std` kernel on warpweft arrays, and checks its result.
//!
//! `cargo xtask cargo run -p raw-cuda-std --features cuda`, after `cargo xtask setup nvvm`.

use raw_cuda_std_kernels::{DOT, THREADS};
use std::error::Error;
use std::ffi::c_void;
use std::process::ExitCode;
use warpweft::{Array, Device, Grid};

const N: usize = 100_000;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let ptx = DOT.ok_or("this example needs `--features cuda` and the nvvm compiler")?;
    let device = Device::cuda(0)?;
    let x = Array::from_fn(&device, [N], |[i]| i as f64)?;
    let mut total = Array::filled(&device, [1], 0.0_f64)?;

    // A slice is two parameters: its address and its length.
    let (address, length, result) = (x.as_ptr(), x.len(), total.as_mut_ptr());
    let slice = [parameter(&address), parameter(&length)];
    let parameters = [&slice[..], &slice, &[parameter(&result)]].concat();
    let grid = Grid::new(N.div_ceil(THREADS) as u32, THREADS as u32);
    // SAFETY: these are the parameters and the grid that `dot` asks for, and the arrays outlive it.
    unsafe { device.launch_ptx(ptx, "dot", grid, &parameters) }?;

    // Whole numbers below 2^53 add exactly, so the order of the atomic additions does not matter.
    let (found, expected) = (total.get([0_usize])?, ((N - 1) * N * (2 * N - 1) / 6) as f64);
    if found != expected {
        return Err(format!("the sum of squares below {N} is {expected}, not {found}").into());
    }
    println!("The sum of squares below {N} is {found}, on {}", device.description());
    Ok(())
}

fn parameter<T>(value: &T) -> *const c_void {
    std::ptr::from_ref(value).cast()
}
