//! Matrix products beside cuBLAS, and factorisations beside cuSOLVER, all in Fortran order.

use super::Benchmark;
use super::data::{random, require_agreement};
use super::measure::{Bench, Side, Work};
use super::peer::{Source, call, source};
use crate::workload::timed;
use anyhow::{Result, ensure};
use std::ffi::c_void;
use warpweft::linalg::{Cholesky, Lu, Qr};
use warpweft::{Array, ColumnMajor, Layout, Real, Strided, blas};
use warpweft_workloads_kernels::bench::keep_upper_triangle;

const PEER: Source = source!("dense.cu", "cublas", "cusolver");

pub const ON_GPU: &[Benchmark] = &[
    Benchmark { name: "dgemm", peer: &PEER, run: |bench| at_sizes(bench, "dgemm", gemm::<f64>) },
    Benchmark { name: "sgemm", peer: &PEER, run: |bench| at_sizes(bench, "sgemm", gemm::<f32>) },
    Benchmark { name: "cholesky", peer: &PEER, run: |bench| at_sizes(bench, "cholesky", cholesky) },
    Benchmark { name: "lu", peer: &PEER, run: |bench| at_sizes(bench, "lu", lu) },
    Benchmark { name: "qr", peer: &PEER, run: |bench| at_sizes(bench, "qr", qr) },
];

/// In the order of the peer's.
#[derive(Clone, Copy)]
enum Method {
    Cholesky,
    Lu,
    Qr,
}

fn at_sizes(bench: &mut Bench, name: &str, row: fn(&mut Bench, &str, usize) -> Result<()>) -> Result<()> {
    // SAFETY: the stream outlives the handles.
    unsafe { call!(bench.peer, open_libraries(bench.device.cuda_stream()? => *mut c_void)) }?;
    row(bench, name, 8192)?;
    [1000, 4097].into_iter().try_for_each(|n| row(bench, &format!("{name}-{n}"), n))?;
    // SAFETY: they are open.
    unsafe { call!(bench.peer, close_libraries()) }
}

fn cubic(coefficient: f64, n: usize) -> Work {
    Work { amount: coefficient * (n as f64).powi(3), unit: "GFLOP/s" }
}

fn gemm<T: Real>(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, peer, nan) = (bench.device, bench.peer, T::from_f64(f64::NAN));
    let (a, b) =
        (random::<T, 2>(device, [n; 2], 1)?.transposed(), random::<T, 2>(device, [n; 2], 2)?.transposed());
    let (mut ours, mut theirs) = (Array::filled(device, [n; 2], nan)?, Array::filled(device, [n; 2], nan)?);
    bench.compare(name, "cuBLAS", cubic(2.0, n), |side| match side {
        Side::Ours => Ok(blas::gemm(T::ONE, &a, &b, T::ZERO, &mut ours.view_mut().transposed())?),
        // SAFETY: three matrices of order `n`.
        Side::Peer => unsafe {
            call!(peer, gemm(size_of::<T>() as i32 => i32, n as i32 => i32, a.as_ptr() => *const T, b.as_ptr() => *const T, theirs.as_mut_ptr() => *mut T))
        },
    })?;
    require_agreement(&ours, &theirs, 200.0 * T::EPSILON.to_f64())
}

/// Times both sides on the transpose of `a`, and returns our factors and the peer's.
///
/// Our time includes copying the matrix and checking the pivots. The peer works in place, and its
/// copy is not timed.
fn factor<F>(
    bench: &mut Bench,
    name: &str,
    (method, work): (Method, Work),
    a: &Array<f64, 2>,
    ours: impl Fn() -> warpweft::Result<F>,
) -> Result<(F, Array<f64, 2, ColumnMajor>)> {
    let (device, peer, n) = (bench.device, bench.peer, a.shape()[0]);
    let (mut theirs, mut bytes) = (a.try_clone()?, 0);
    // SAFETY: a matrix of order `n`.
    unsafe {
        call!(peer, prepare(method as i32 => i32, n as i32 => i32, theirs.as_mut_ptr() => *mut f64, &mut bytes => &mut usize))
    }?;
    let mut workspace = Array::<u8, 1>::zeros(device, bytes)?;
    let (mut extras, mut info) = (Array::<u64, 1>::zeros(device, n)?, Array::<i32, 1>::zeros(device, 1)?);
    let mut sample = |side| {
        theirs.copy_from(a)?;
        let ((), seconds) = timed(device, || match side {
            Side::Ours => Ok(ours().map(drop)?),
            // SAFETY: the arrays have the sizes that the peer asked for.
            Side::Peer => unsafe {
                call!(peer, factor(method as i32 => i32, n as i32 => i32, theirs.as_mut_ptr() => *mut f64, extras.as_mut_ptr() => *mut u64, workspace.as_mut_ptr() => *mut u8, bytes => usize, info.as_mut_ptr() => *mut i32))
            },
        })?;
        Ok(seconds)
    };
    sample(Side::Ours)?;
    sample(Side::Peer)?;
    bench.compare_samples(name, "cuSOLVER", work, sample)?;
    ensure!(info.to_vec()? == [0], "the peer could not factor the matrix");
    Ok((ours()?, theirs.transposed()))
}

/// Compares the upper triangles, each row with the sign that makes its diagonal element positive.
fn require_same_triangle<L: Layout, M: Layout>(
    ours: Array<f64, 2, L>,
    theirs: Array<f64, 2, M>,
    tolerance: f64,
) -> Result<()> {
    let triangle = |whole: Array<f64, 2, Strided>| {
        let mut triangle = Array::zeros(whole.device(), whole.shape())?;
        whole.device().run(keep_upper_triangle, whole.shape(), (&mut triangle, &whole)).map(|()| triangle)
    };
    require_agreement(&triangle(ours.into_layout()?)?, &triangle(theirs.into_layout()?)?, tolerance)
}

fn cholesky(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, root) = (bench.device, random::<f64, 2>(bench.device, [n, 2 * n], 1)?);
    let mut a = Array::zeros(device, [n; 2])?;
    blas::gemm(1.0, &root, &root.view().transposed(), 0.0, &mut a)?;
    let (ours, theirs) = factor(bench, name, (Method::Cholesky, cubic(1.0 / 3.0, n)), &a, || {
        Cholesky::from_lower(&a.view().transposed())
    })?;
    require_same_triangle(ours.l()?.transposed(), theirs.transposed(), 1e-12)
}

fn lu(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let a = random::<f64, 2>(bench.device, [n; 2], 1)?;
    let (ours, theirs) =
        factor(bench, name, (Method::Lu, cubic(2.0 / 3.0, n)), &a, || Lu::new(&a.view().transposed()))?;
    require_same_triangle(ours.u()?, theirs, 1e-8)
}

fn qr(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let a = random::<f64, 2>(bench.device, [n; 2], 1)?;
    let (ours, theirs) =
        factor(bench, name, (Method::Qr, cubic(4.0 / 3.0, n)), &a, || Qr::new(&a.view().transposed()))?;
    require_same_triangle(ours.r()?, theirs, 1e-10)
}
