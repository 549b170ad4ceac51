//! The library's own calls in a graph.

#![allow(clippy::single_range_in_vec_init, reason = "a slice takes a range for each axis")]

use warpweft::algorithms::{inclusive_scan_in_place, sort, sort_pairs};
use warpweft::fft::{Fft, RealFft};
use warpweft::{Array, Csr, Device, Error, Result, blas, linalg};
use warpweft_conformance_kernels::loops::add_one;
use warpweft_kernels::{Complex, Sum};

cases![
    a_fill_is_replayed,
    a_whole_step_is_replayed,
    calls_that_need_the_host_are_named,
    other_threads_are_not_recorded
];

fn a_fill_is_replayed(device: &Device) -> Result<()> {
    let mut y = Array::filled(device, 1000, 7.0)?;
    let mut graph = device.record(|graph| {
        y.fill(0.0)?;
        graph.run(add_one::<f32, 1>, [1000], (&mut y,))
    })?;
    assert_eq!(y.get(999)?, 7.0, "recording ran something");
    (0..3).try_for_each(|_| graph.replay())?;
    assert_eq!(y.to_vec()?, [1.0; 1000]);
    Ok(())
}

/// A side of 34 has a factor that the FFT needs a plan and scratch for.
const SIDE: usize = 34;
const N: usize = SIDE * SIDE;

struct State {
    laplacian: Csr<f64>,
    plans: (RealFft<f64, 2>, Fft<f64, 2>),
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    square: Array<f64, 2>,
    spectrum: Array<Complex<f64>, 2>,
    places: Array<u32, 1>,
}

impl State {
    fn new(device: &Device) -> Result<Self> {
        let row = |i| [(i, i, 2.0), (i, (i + 1) % N, -1.0), (i, (i + N - 1) % N, -1.0)];
        let half = [SIDE, SIDE / 2 + 1];
        Ok(Self {
            laplacian: Csr::from_triplets(device, [N, N], (0..N).flat_map(row))?,
            plans: (RealFft::new(device, [SIDE; 2])?, Fft::new(device, half)?),
            x: Array::from_fn(device, N, |i| (i as f64).sin())?,
            y: Array::zeros(device, N)?,
            square: Array::zeros(device, [SIDE; 2])?,
            spectrum: Array::zeros(device, half)?,
            places: Array::zeros(device, N)?,
        })
    }

    fn step(&mut self) -> Result<()> {
        let Self { laplacian, plans, x, y, square, spectrum, places } = self;
        blas::spmv(0.25, laplacian, x, 0.0, y)?;
        blas::axpy(1.0, y, x)?;
        let (as_square, mut y_square) = (x.view().reshape([SIDE; 2])?, y.view_mut().reshape([SIDE; 2])?);
        blas::gemm(0.01, &as_square, &as_square.view().transposed(), 0.0, square)?;
        plans.0.forward(square, spectrum)?;
        plans.1.forward_in_place(spectrum)?;
        plans.1.inverse_in_place(spectrum)?;
        plans.0.inverse(spectrum, square)?;
        blas::transpose(square, &mut y_square)?;
        let mut temporary = Array::zeros(x.device(), SIDE)?;
        blas::gemv(1e-3, square, &x.view().slice([0..SIDE])?, 1.0, &mut temporary)?;
        sort(&mut temporary)?;
        x.view_mut().slice([0..SIDE])?.copy_from(&temporary)?;
        places.copy_from_slice(&[1; N])?;
        inclusive_scan_in_place(Sum, places)?;
        sort_pairs(y, places)?;
        blas::axpy(1e-3, y, x)
    }

    fn values(&self) -> Result<(Vec<f64>, Vec<u32>)> {
        Ok((self.x.to_vec()?, self.places.to_vec()?))
    }
}

/// The matrix has not been multiplied before, so its plan is made while recording.
fn a_whole_step_is_replayed(device: &Device) -> Result<()> {
    let (mut direct, mut recorded) = (State::new(device)?, State::new(device)?);
    let mut graph = device.record(|_| recorded.step())?;
    for _ in 0..3 {
        assert!(recorded.values()? == direct.values()?);
        let before = direct.values()?;
        direct.step()?;
        assert!(direct.values()?.0 != before.0 && direct.values()?.0.iter().all(|x| x.is_finite()));
        graph.replay()?;
    }
    let State { x, .. } = { recorded };
    let _bystanders = State::new(device)?;
    graph.replay()?;
    direct.step()?;
    assert!(x.to_vec()? == direct.values()?.0, "the graph lost something that was dropped");
    Ok(())
}

fn calls_that_need_the_host_are_named(device: &Device) -> Result<()> {
    let (x, a) = (Array::filled(device, 1, 1.0)?, Array::filled(device, [1, 1], 1.0)?);
    let calls: [(&str, &dyn Fn() -> Result<()>); 5] = [
        ("to_vec", &|| x.to_vec().map(drop)),
        ("get", &|| x.get(0).map(drop)),
        ("dot", &|| blas::dot(&x, &x).map(drop)),
        ("solve", &|| linalg::solve(&a, &x).map(drop)),
        ("sync", &|| device.sync()),
    ];
    for (name, call) in calls {
        assert_error!(device.record(|_| call()), Error::NotRecordable { .. }, name, "graph");
        call()?;
    }
    Ok(())
}

fn other_threads_are_not_recorded(device: &Device) -> Result<()> {
    let mut theirs = Array::<f32, 1>::zeros(device, 4)?;
    let mut graph = device.record(|_| {
        std::thread::scope(|scope| {
            scope.spawn(|| device.run(add_one::<f32, 1>, [4], (&mut theirs,))).join().unwrap()
        })
    })?;
    (0..2).try_for_each(|_| graph.replay())?;
    assert_eq!(theirs.to_vec()?, [1.0; 4]);
    Ok(())
}
