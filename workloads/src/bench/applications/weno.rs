//! WENO fluxes on `n`³ cells of a random gas.

use super::{compare_builds, random_between};
use crate::bench::data::require_agreement;
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Fortran;
use warpweft_workloads_kernels::applications::weno::{GHOSTS, weno_fluxes};
use warpweft_workloads_kernels::bench::randomise_between;

pub fn fluxes(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue, m) = (bench.device, bench.device.cuda_stream()?, n + 2 * GHOSTS);
    let stored = m.pow(3);
    let mut state = random_between::<f64>(device, 5 * stored, -0.25, 0.25, 1)?;
    // Densities and energies that keep the pressure positive at every face.
    device.run(randomise_between::<f64>, 0..stored, (&mut state, 0.75, 1.25, 2))?;
    device.run(randomise_between::<f64>, 4 * stored..5 * stored, (&mut state, 2.0, 3.0, 3))?;
    let state = state.reshape(Fortran([m, m, m, 5]))?;
    compare_builds(
        bench,
        name,
        Work { amount: n.pow(3) as f64, unit: "Gcell/s" },
        15 * n.pow(3),
        |out| {
            device.run(weno_fluxes, [n; 3], (&mut out.view_mut().reshape(Fortran([n, n, n, 5, 3]))?, &state))
        },
        // SAFETY: 15 fluxes for each of n³ cells, and five variables for those and their ghosts.
        |peer, out| unsafe {
            call!(peer, weno_fluxes(out => *mut f64, state.as_ptr() => *const f64, n as i32 => i32, queue => *mut c_void))
        },
        |ours, theirs| require_agreement(ours, theirs, 1e-12),
    )
}
