//! Kernels of a crate that has debug assertions are checked on every device.

use warpweft::{Array, Device, Result};
use warpweft_checked_kernels::{square, sum_of_squares, window_sum};
use warpweft_conformance::fault_of;

cases![overflow_and_debug_assertions_are_faults];

fn overflow_and_debug_assertions_are_faults(device: &Device) -> Result<()> {
    let (x, mut out) = (Array::from_slice(device, 3, &[3, 70_000, 13])?, Array::zeros(device, 3)?);
    let mut said =
        |launch: &dyn Fn(&mut Array<u32, 1>) -> Result<()>| fault_of(device, launch(&mut out)).to_string();
    assert!(said(&|out| device.run(square, 0..2, (out, &x))).contains("multiply with overflow"));
    assert!(said(&|out| device.run(square, 2..3, (out, &x))).contains("unlucky"));
    assert!(said(&|out| device.run(window_sum, 0..1, (out, &x))).contains("subtract with overflow"));
    assert!(said(&|out| device.run(sum_of_squares, 0..1, (out, &x))).contains("multiply with overflow"));
    device.run(square, 0..1, (&mut out, &x))?;
    device.run(window_sum, 1..2, (&mut out, &x))?;
    assert_eq!(out.to_vec()?[..2], [9, 70_016]);
    Ok(())
}
