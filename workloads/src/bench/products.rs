//! Dense and sparse products with a vector, and CG, beside cuBLAS and cuSPARSE.

use super::Benchmark;
use super::data::{random, require_agreement};
use super::matrices::{graph, mesh, spmv_bytes};
use super::measure::{Bench, Side, Work};
use super::peer::{Source, call, source};
use crate::workload::timed;
use anyhow::{Result, bail};
use std::ffi::c_void;
use warpweft::solvers::{self, Stop};
use warpweft::{Array, Csr, Device, Error, blas};

const PEER: Source = source!("products.cu", "cublas", "cusparse");

pub const ROWS: &[Benchmark] = &[
    Benchmark { name: "gemv", peer: &PEER, run: gemv_rows },
    Benchmark { name: "spmv-mesh", peer: &PEER, run: |bench| on_meshes(bench, "spmv-mesh", spmv) },
    Benchmark { name: "spmv-graph", peer: &PEER, run: spmv_graph_rows },
    Benchmark { name: "cg", peer: &PEER, run: |bench| on_meshes(bench, "cg", cg) },
];

/// The two sides add in different orders.
const ROUNDING: f64 = 1e-12;

fn start_peer(bench: &Bench) -> Result<()> {
    // SAFETY: the stream outlives the row.
    unsafe { call!(bench.peer, use_stream(bench.device.cuda_stream()? => *mut c_void)) }
}

fn gemv_rows(bench: &mut Bench) -> Result<()> {
    start_peer(bench)?;
    let shapes = [
        ("", [8192; 2]),
        ("-1000", [1000; 2]),
        ("-4097", [4097; 2]),
        ("-tall", [1 << 22, 16]),
        ("-wide", [16, 1 << 22]),
    ];
    for (suffix, shape) in shapes {
        gemv(bench, &format!("gemv{suffix}"), shape, false)?;
        gemv(bench, &format!("gemv{suffix}-fortran"), shape, true)?;
    }
    Ok(())
}

fn gemv(bench: &mut Bench, name: &str, [m, n]: [usize; 2], fortran: bool) -> Result<()> {
    let (device, peer) = (bench.device, bench.peer);
    let stored @ [lines, along] = if fortran { [n, m] } else { [m, n] };
    let (a, x) = (random::<f64, 2>(device, stored, 1)?, random::<f64, 1>(device, [n], 2)?);
    let (mut ours, mut theirs) = (Array::filled(device, m, f64::NAN)?, Array::filled(device, m, f64::NAN)?);
    bench.compare(name, "cuBLAS", Work::bytes(8 * (m * n + m + n)), |side| match side {
        Side::Ours if fortran => Ok(blas::gemv(1.0, &a.view().transposed(), &x, 0.0, &mut ours)?),
        Side::Ours => Ok(blas::gemv(1.0, &a, &x, 0.0, &mut ours)?),
        // SAFETY: the lengths are those of the arrays.
        Side::Peer => unsafe {
            call!(peer, gemv(theirs.as_mut_ptr() => *mut f64, a.as_ptr() => *const f64, x.as_ptr() => *const f64, along as i32 => i32, lines as i32 => i32, i32::from(!fortran) => i32))
        },
    })?;
    require_agreement(&ours, &theirs, ROUNDING)
}

fn on_meshes(
    bench: &mut Bench,
    name: &str,
    row: fn(&mut Bench, &str, &Csr<f64>) -> Result<()>,
) -> Result<()> {
    start_peer(bench)?;
    [("", 256), ("-32", 32), ("-101", 101)]
        .into_iter()
        .try_for_each(|(suffix, side)| row(bench, &format!("{name}{suffix}"), &mesh(bench.device, side)?))
}

fn spmv_graph_rows(bench: &mut Bench) -> Result<()> {
    start_peer(bench)?;
    [("", 100_000_000), ("-1e5", 100_000), ("-1e7", 10_000_000)].into_iter().try_for_each(
        |(suffix, entries)| spmv(bench, &format!("spmv-graph{suffix}"), &graph(bench.device, entries)?),
    )
}

/// Which of the peer's variants 0 and 1 is faster, once it has been prepared and has run.
fn faster(
    device: &Device,
    prepare: impl Fn(i32) -> Result<()>,
    mut run: impl FnMut(i32) -> Result<()>,
) -> Result<i32> {
    let mut seconds = |variant| {
        prepare(variant)?;
        run(variant)?;
        anyhow::Ok(timed(device, || (0..10).try_for_each(|_| run(variant)))?.1)
    };
    let best = i32::from(seconds(0)? > seconds(1)?);
    prepare(best).map(|()| best)
}

/// Has the peer preprocess y = A x for its faster algorithm.
///
/// # Safety
/// `x` and `y` fit the square `a`, and all three outlive the plan's use.
unsafe fn plan_spmv(bench: &Bench, a: &Csr<f64>, x: *const f64, y: *mut f64) -> Result<()> {
    let (offsets, indices, values) = (a.offsets().as_ptr(), a.indices().as_ptr(), a.values().as_ptr());
    // SAFETY: the caller's promise.
    let plan = |algorithm| unsafe {
        call!(bench.peer, plan_spmv(y => *mut f64, offsets => *const u32, indices => *const u32, values => *const f64, x => *const f64, a.shape()[0] as i32 => i32, a.nnz() as i32 => i32, algorithm => i32))
    };
    // SAFETY: it was just planned.
    faster(bench.device, plan, |_| unsafe { call!(bench.peer, spmv()) }).map(drop)
}

fn spmv(bench: &mut Bench, name: &str, a: &Csr<f64>) -> Result<()> {
    let (device, peer, n) = (bench.device, bench.peer, a.shape()[0]);
    let x = random::<f64, 1>(device, [n], 1)?;
    let (mut ours, mut theirs) = (Array::filled(device, n, f64::NAN)?, Array::zeros(device, n)?);
    // SAFETY: two vectors of `n` elements.
    unsafe { plan_spmv(bench, a, x.as_ptr(), theirs.as_mut_ptr()) }?;
    bench.compare(name, "cuSPARSE", Work::bytes(spmv_bytes(a)), |side| match side {
        Side::Ours => Ok(blas::spmv(1.0, a, &x, 0.0, &mut ours)?),
        // SAFETY: it was planned above.
        Side::Peer => unsafe { call!(peer, spmv()) },
    })?;
    require_agreement(&ours, &theirs, ROUNDING)
}

/// An iteration's time is from the difference between a long solve and a short one, so that
/// neither side's setup counts.
fn cg(bench: &mut Bench, name: &str, a: &Csr<f64>) -> Result<()> {
    const SHORT: usize = 4;
    const LONG: usize = 64;
    let (device, peer, n) = (bench.device, bench.peer, a.shape()[0]);
    let (b, vector) = (random::<f64, 1>(device, [n], 1)?, || Array::<f64, 1>::zeros(device, n));
    let (mut ours, mut theirs, mut r, mut p, mut q) =
        (vector()?, vector()?, vector()?, b.try_clone()?, vector()?);
    // SAFETY: two vectors of `n` elements.
    unsafe { plan_spmv(bench, a, p.as_ptr(), q.as_mut_ptr()) }?;
    // SAFETY: five vectors of `n` elements, and the plan is for two of them.
    let mut run_peer = |iterations: usize, geam| unsafe {
        call!(peer, cg(theirs.as_mut_ptr() => *mut f64, r.as_mut_ptr() => *mut f64, p.as_mut_ptr() => *mut f64, q.as_mut_ptr() => *mut f64, b.as_ptr() => *const f64, n as i32 => i32, iterations as i32 => i32, geam => i32))
    };
    let geam = faster(device, |_| Ok(()), |geam| run_peer(SHORT, geam))?;
    let mut run_ours = |iterations| {
        ours.fill(0.0)?;
        match solvers::cg(a, &b, &mut ours, Stop::at(0.0).max_iterations(iterations)) {
            Err(Error::NotConverged { iterations: done, .. }) if done == iterations => Ok(()),
            other => bail!("cg was to run {iterations} iterations, and gave {other:?}"),
        }
    };
    run_ours(SHORT)?;
    bench.compare_samples(name, "cuSPARSE with cuBLAS", Work::bytes(spmv_bytes(a) + 8 * 8 * n), |side| {
        let mut seconds = |iterations| {
            let solve = || if side == Side::Ours { run_ours(iterations) } else { run_peer(iterations, geam) };
            timed(device, solve).map(|((), seconds)| seconds)
        };
        let short = seconds(SHORT)?;
        Ok((seconds(LONG)? - short) / (LONG - SHORT) as f64)
    })?;
    require_agreement(&ours, &theirs, 1e-9)
}
