//! A safe user team loop beside cuBLAS.

use super::Benchmark;
use super::data::{random, require_agreement};
use super::measure::{Bench, Side, Work};
use super::peer::{Source, call, source};
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Array;
use warpweft_workloads_kernels::team_gemv::team_gemv;

const CUBLAS: Source = source!("team.cu", "cublas");

pub const ROWS: &[Benchmark] = &[Benchmark { name: "team-gemv", peer: &CUBLAS, run: gemv }];

fn gemv(bench: &mut Bench) -> Result<()> {
    let (device, peer, queue, n) = (bench.device, bench.peer, bench.device.cuda_stream()?, 8192);
    let (a, x) = (random::<f64, 2>(device, [n, n], 1)?, random::<f64, 1>(device, [n], 2)?);
    let (mut ours, mut theirs) = (Array::filled(device, n, f64::NAN)?, Array::filled(device, n, f64::NAN)?);
    bench.compare("team-gemv", "cuBLAS", Work::bytes(8 * (n * n + 2 * n)), |side| match side {
        Side::Ours => Ok(device.run(team_gemv, n, (&mut ours, &a, &x))?),
        // SAFETY: a square matrix and two vectors of its size.
        Side::Peer => unsafe {
            call!(peer, gemv(theirs.as_mut_ptr() => *mut f64, a.as_ptr() => *const f64, x.as_ptr() => *const f64, n as i32 => i32, queue => *mut c_void))
        },
    })?;
    require_agreement(&ours, &theirs, 1e-13)
}
