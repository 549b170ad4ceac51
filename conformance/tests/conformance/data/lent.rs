//! Views of a caller's cust buffer.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use warpweft::cust::memory::DeviceBuffer;
use warpweft::{Array, Device, Error, Fortran, Result};
use warpweft_conformance::GPU;
use warpweft_conformance_kernels::transfers::*;

cases![
    kernels_use_the_callers_memory on GPU,
    the_scope_waits_however_it_ends on GPU,
    misuses_are_errors on GPU,
];

fn kernels_use_the_callers_memory(device: &Device) -> Result<()> {
    let x = DeviceBuffer::from_slice(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let mut y = DeviceBuffer::from_slice(&[0.0_f32; 2]).unwrap();
    device.with_buffer(&x, Fortran([2, 3]), |matrix| {
        assert_eq!(matrix.as_ptr() as u64, x.as_device_ptr().as_raw());
        let column = matrix.transposed().part::<usize, 1>(2)?;
        device.with_buffer_mut(&mut y, 2, |mut y| device.run(spread_first, 2, (&mut y, &column)))
    })?;
    assert_eq!(y.as_host_vec().unwrap(), [5.0, 5.0]);

    let empty = DeviceBuffer::<f32>::from_slice(&[]).unwrap();
    assert!(device.with_buffer(&empty, [0, 3], |view| view.to_vec())?.is_empty());
    Ok(())
}

/// cust reads on the default stream, which does not wait for the device's.
fn the_scope_waits_however_it_ends(device: &Device) -> Result<()> {
    const ROUNDS: u32 = 1_000_000;
    for ending in ["value", "error", "panic"] {
        let mut x = DeviceBuffer::from_slice(&[0.0_f32; 32]).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            device.with_buffer_mut(&mut x, 32, |mut x| {
                device.run(count_on, 32, (&mut x, ROUNDS))?;
                match ending {
                    "value" => Ok(()),
                    "error" => Err(Error::CudaFeatureOff),
                    _ => resume_unwind(Box::new(())),
                }
            })
        }));
        assert_eq!(x.as_host_vec().unwrap(), [ROUNDS as f32; 32], "{ending}");
        assert_eq!(outcome.map_or("panic", |result| result.map_or("error", |()| "value")), ending);
    }
    Ok(())
}

fn misuses_are_errors(device: &Device) -> Result<()> {
    let mut x = DeviceBuffer::from_slice(&[0.0_f32; 6]).unwrap();
    assert_error!(device.with_buffer(&x, [2, 4], |_| Ok(())), Error::ShapeMismatch { .. }, "[2, 4]", "[6]");
    assert_error!(Device::cpu().with_buffer(&x, 6, |_| Ok(())), Error::Invalid { .. }, "not a GPU");
    let recorded =
        device.with_buffer_mut(&mut x, 6, |mut x| device.record(|graph| graph.run(count_on, 6, (&mut x, 1))));
    assert_error!(recorded, Error::NotRecordable { .. }, "graph");
    let empty = Array::zeros(device, 0)?;
    let faulted = device.with_buffer_mut(&mut x, 6, |mut x| device.run(spread_first, 6, (&mut x, &empty)));
    assert_error!(faulted, Error::Fault(_), "spread_first");
    Ok(())
}
