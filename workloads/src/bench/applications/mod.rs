//! Ordinary kernels of whole applications, beside the same in plain CUDA C++ or C with OpenMP.

mod dirac;
mod hydro;
mod kinetics;
mod lbm;
mod lookup;
mod md5;
mod nbody;
mod spectral;
mod weno;

use super::Benchmark;
use super::data::require_agreement;
use super::measure::{Bench, Side, Work};
use super::peer::{Build, Source, source};
use anyhow::Result;
use libloading::Library;
use warpweft::{Array, Device, DeviceKind, Pod};
use warpweft_kernels::Real;
use warpweft_workloads_kernels::bench::randomise_between;

const BUILDS: &[Build] = &[Build::Plain, Build::Unfused];
const HYDRO: Source = Source { builds: BUILDS, ..source!("hydro.cu") };
const GRIDS: Source = Source { builds: BUILDS, ..source!("grids.cu") };
const ITEMS: Source = Source { builds: BUILDS, ..source!("items.cu") };
const OPENMP: Source = source!("applications.c", "m");

/// `rows! { "name", PEER => function[sizes]; … }`, where the function first takes the bench and the name.
macro_rules! rows {
    ($($name:literal, $peer:ident => $function:path[$($size:expr),*];)*) => {
        &[$(Benchmark { name: $name, peer: &$peer, run: |bench| $function(bench, $name, $($size),*) }),*]
    };
}

pub const ON_GPU: &[Benchmark] = rows! {
    "hydro-dt", HYDRO => hydro::time_step[128];
    "hydro-force", HYDRO => hydro::force[128];
    "hydro-nodes", HYDRO => hydro::move_nodes[128];
    "hydro-update", HYDRO => hydro::update[128];
    "lbm-f32", GRIDS => lbm::step::<f32>[256];
    "lbm-f64", GRIDS => lbm::step::<f64>[256];
    "nbody", ITEMS => nbody::plain[65_536];
    "nbody-team", ITEMS => nbody::tiled[65_536];
    "dirac", GRIDS => dirac::wilson[32];
    "kinetics", ITEMS => kinetics::production_rates[1 << 21];
    "spectral", GRIDS => spectral::stiffness[32_768];
    "weno", GRIDS => weno::fluxes[192];
    "lookup", ITEMS => lookup::look_up[1 << 21, 11_303];
    "md5", ITEMS => md5::find_key[1 << 27];
};

pub const ON_CPU: &[Benchmark] = rows! {
    "cpu-lbm", OPENMP => lbm::step::<f64>[256];
    "cpu-hydro-force", OPENMP => hydro::force[128];
};

/// Adds a row for one build of the peer.
fn compare(
    bench: &mut Bench,
    name: &str,
    build: Build,
    work: Work,
    call: impl FnMut(Side) -> Result<()>,
) -> Result<()> {
    match build {
        Build::Plain if bench.device.kind() == DeviceKind::Cpu => {
            bench.compare(name, "C with OpenMP", work, call)
        }
        Build::Plain => bench.compare(name, "CUDA C++", work, call),
        Build::Unfused => bench.compare(&format!("{name}-unfused"), "CUDA C++, -fmad=false", work, call),
    }
}

/// Adds a row for each build of the peer, for a kernel that writes one array of `len` elements.
fn compare_builds<E: Pod>(
    bench: &mut Bench,
    name: &str,
    work: Work,
    len: usize,
    run_ours: impl Fn(&mut Array<E, 1>) -> warpweft::Result<()>,
    run_peer: impl Fn(&Library, *mut E) -> Result<()>,
    check: impl Fn(&Array<E, 1>, &Array<E, 1>) -> Result<()>,
) -> Result<()> {
    for &(build, peer) in bench.builds {
        let (mut ours, mut theirs) = (poisoned(bench.device, len)?, poisoned(bench.device, len)?);
        compare(bench, name, build, work, |side| match side {
            Side::Ours => Ok(run_ours(&mut ours)?),
            Side::Peer => run_peer(peer, theirs.as_mut_ptr()),
        })?;
        check(&ours, &theirs)?;
    }
    Ok(())
}

/// Elements whose every float is a NaN.
fn poisoned<E: Pod>(device: &Device, len: usize) -> Result<Array<E, 1>> {
    let mut poison = E::zeroed();
    bytemuck::bytes_of_mut(&mut poison).fill(0xff);
    Ok(Array::filled(device, len, poison)?)
}

fn random_between<T: Real>(
    device: &Device,
    len: usize,
    low: f64,
    high: f64,
    seed: u64,
) -> Result<Array<T, 1>> {
    let mut values = Array::zeros(device, len)?;
    device.run(randomise_between::<T>, len, (&mut values, low, high, seed))?;
    Ok(values)
}

/// [`require_agreement`] for elements that are made of several `T`.
fn require_parts_agree<T: Real, E: Pod>(
    ours: &Array<E, 1>,
    theirs: &Array<E, 1>,
    tolerance: f64,
) -> Result<()> {
    let parts = |array: &Array<E, 1>| {
        let elements = array.to_vec()?;
        let parts: &[T] = bytemuck::cast_slice(&elements);
        Array::from_slice(array.device(), parts.len(), parts)
    };
    require_agreement(&parts(ours)?, &parts(theirs)?, tolerance)
}
