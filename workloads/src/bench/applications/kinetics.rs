//! Chemical source terms in cells of random temperature and composition.

use super::{compare_builds, random_between};
use crate::bench::data::require_agreement;
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Fortran;
use warpweft_workloads_kernels::applications::kinetics::{self, MECHANISM, REACTIONS, Reaction, SPECIES};

pub fn production_rates(bench: &mut Bench, name: &str, cells: usize) -> Result<()> {
    let (device, queue, shape) = (bench.device, bench.device.cuda_stream()?, Fortran([cells, SPECIES]));
    let temperature = random_between::<f64>(device, cells, 800.0, 2500.0, 1)?;
    let concentration = random_between::<f64>(device, cells * SPECIES, 0.0, 0.1, 2)?.reshape(shape)?;
    let table: &'static [Reaction] = &MECHANISM;
    for (_, peer) in bench.builds {
        // SAFETY: the table has that size, and outlives the copy.
        unsafe {
            call!(peer, load_mechanism(table.as_ptr() => *const Reaction, size_of_val(table) => usize, queue => *mut c_void))
        }?;
    }
    compare_builds(
        bench,
        name,
        Work { amount: (cells * REACTIONS) as f64, unit: "Greac/s" },
        concentration.len(),
        |out| {
            device.run(
                kinetics::production_rates,
                cells,
                (&mut out.view_mut().reshape(shape)?, &temperature, &concentration),
            )
        },
        // SAFETY: a temperature for each cell, and two arrays with every species in each.
        |peer, out| unsafe {
            call!(peer, production_rates(out => *mut f64, temperature.as_ptr() => *const f64, concentration.as_ptr() => *const f64, cells as i32 => i32, queue => *mut c_void))
        },
        |ours, theirs| require_agreement(ours, theirs, 1e-13),
    )
}
