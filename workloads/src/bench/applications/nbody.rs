//! The accelerations of `n` bodies in a cube.

use super::{compare_builds, require_parts_agree};
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Array;
use warpweft_workloads_kernels::applications::nbody::{F4, nbody_plain, nbody_team};
use warpweft_workloads_kernels::bench::random_fraction;

const TILE: usize = 256;

pub fn plain(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let device = bench.device;
    accelerations(bench, name, n, false, |acc, pos| device.run(nbody_plain, n, (acc, pos)))
}

pub fn tiled(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    assert!(n.is_multiple_of(TILE), "the tiled peer takes only whole tiles");
    let device = bench.device;
    accelerations(bench, name, n, true, |acc, pos| {
        device.run(nbody_team, n / TILE, (&mut acc.view_mut().reshape([n / TILE, TILE])?, TILE, pos))
    })
}

fn accelerations(
    bench: &mut Bench,
    name: &str,
    n: usize,
    tiled: bool,
    run_ours: impl Fn(&mut Array<F4, 1>, &Array<F4, 1>) -> warpweft::Result<()>,
) -> Result<()> {
    let queue = bench.device.cuda_stream()?;
    let pos = Array::from_fn(bench.device, n, |i| {
        let [x, y, z, mass] = [1, 2, 3, 4].map(|seed| random_fraction(i, seed) as f32);
        F4 { x, y, z, w: mass / n as f32 }
    })?;
    compare_builds(
        bench,
        name,
        Work { amount: (n * n) as f64, unit: "Gpair/s" },
        n,
        |acc| run_ours(acc, &pos),
        // SAFETY: two arrays of `n` bodies, which are whole tiles if `tiled`.
        |peer, acc| unsafe {
            call!(peer, accelerations(acc => *mut F4, pos.as_ptr() => *const F4, n as i32 => i32, tiled => bool, queue => *mut c_void))
        },
        |ours, theirs| require_parts_agree::<f32, _>(ours, theirs, 2e-5),
    )
}
