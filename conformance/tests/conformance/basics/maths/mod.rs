//! The maths functions: their bits, their special values and their accuracy.

mod accuracy;
mod bits;
mod values;

use accuracy::*;
use bits::*;
use values::*;
use warpweft::{Array, Device, DeviceKind, Result};
use warpweft_conformance::GPU;
use warpweft_conformance_kernels::maths::{EveryFunctionKernel, NAMES, every_function};
use warpweft_kernels::{Compiled, Real};

cases![
    doubles_have_the_hosts_bits,
    singles_have_the_hosts_bits,
    bits_are_the_stored_ones,
    values_are_right,
    special_values_follow_c99,
    exact_results_are_exact,
    whole_powers_stay_in_range on DeviceKind::Cpu,
    doubles_are_within_their_bounds,
    sampled_singles_are_within_their_bounds on DeviceKind::Cpu,
    large_every_single_is_within_its_bound on GPU,
    approximations_are_within_their_bounds,
];

type Row<T> = [T; NAMES.len()];

/// Every function of each set of arguments.
fn evaluate<T: Real>(device: &Device, inputs: &[[T; 3]]) -> Result<Vec<Row<T>>>
where
    EveryFunctionKernel<T>: Compiled,
{
    let n = inputs.len();
    let mut out = Array::<T, 2>::zeros(device, [n, NAMES.len()])?;
    device.run(every_function::<T>, n, (&mut out, &Array::from_slice(device, n, inputs)?))?;
    Ok(bytemuck::cast_slice(&out.to_vec()?).to_vec())
}

fn column(name: &str) -> usize {
    NAMES.iter().position(|&known| known == name).unwrap_or_else(|| panic!("no function `{name}`"))
}

/// Whether two results are the same. NaNs all are, and zeros of different signs are not.
fn same<T: Real>(a: T, b: T) -> bool {
    a.to_f64().to_bits() == b.to_f64().to_bits() || (a.is_nan() && b.is_nan())
}
