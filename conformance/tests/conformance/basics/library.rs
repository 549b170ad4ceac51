//! What a library of one's own is written with.

use std::error::Error as _;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use warpweft::library::{Engine, Out};
use warpweft::solvers::{Stop, cg, operator};
use warpweft::{Array, Csr, Device, DeviceKind, Error, Fortran, Real, Result, blas};

cases![
    a_routine_is_recorded_with_its_scratch,
    a_routine_checks_its_operands,
    only_the_cpu_is_native,
    a_matrix_keeps_one_plan_of_each_type,
    a_view_of_an_address_has_its_strides,
    errors_carry_their_causes,
];

/// y ← y + 2 x, by way of scratch.
fn add_twice<T: Real>(x: &Array<T, 1>, y: &mut Array<T, 1>) -> Result<()> {
    x.device().routine("add_twice", (x, y), |(x, mut y)| {
        assert_eq!((x.lower_bounds(), y.lower_bounds()), ([0], [0]));
        let mut twice = Array::unwritten(x.device(), x.len())?;
        twice.copy_from(&x)?;
        blas::axpy(T::ONE, &x, &mut twice)?;
        blas::axpy(T::ONE, &twice, &mut y)
    })
}

fn a_routine_is_recorded_with_its_scratch(device: &Device) -> Result<()> {
    let (x, mut y) = (Array::from_fn(device, 1..=3, |i: usize| i as f32)?, Array::zeros(device, 3)?);
    add_twice(&x, &mut y)?;
    let mut graph = device.record(|_| add_twice(&x, &mut y))?;
    assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0], "recording ran something");
    drop(x);
    // This would get their memory, if the graph had not kept `x` and the scratch.
    let others = [Array::filled(device, 3, 9.0_f32)?, Array::filled(device, 3, 9.0)?];
    (0..2).try_for_each(|_| graph.replay())?;
    assert_eq!(y.to_vec()?, [6.0, 12.0, 18.0]);
    assert_eq!([others[0].get(0)?, others[1].get(0)?], [9.0; 2]);
    Ok(())
}

fn a_routine_checks_its_operands(device: &Device) -> Result<()> {
    let (mut x, mut elsewhere) = (Array::<f64, 1>::zeros(device, 3)?, Array::zeros(&Device::cpu(), 3)?);
    assert_error!(add_twice(&x, &mut elsewhere), Error::WrongDevice { .. }, "add_twice");
    if !matches!(device.kind(), DeviceKind::Cuda(_)) {
        let graph = Mutex::new(device.record(|_| x.fill(1.0))?);
        let inside = device.routine("replays", &x, move |_| graph.lock().unwrap().replay());
        assert_error!(inside, Error::Invalid { .. }, "cannot replay");
    }
    Ok(())
}

fn only_the_cpu_is_native(device: &Device) -> Result<()> {
    let cpu = match device.engine() {
        Engine::Native(cpu) => cpu,
        Engine::Gpu(card) => {
            assert!(device.kind() != DeviceKind::Cpu && card.arch >= 75 && card.shared_bytes >= 64 << 10);
            return Ok(());
        }
    };
    assert_eq!(device.kind(), DeviceKind::Cpu);
    let total = AtomicUsize::new(0);
    cpu.for_each("adds", 100, 1 << 20, &|task| _ = total.fetch_add(task, Relaxed))?;
    assert_eq!(total.into_inner(), 4950);
    assert_error!(cpu.for_each("fails", 2, 0, &|task| assert_eq!(task, 0)), Error::Fault(_), "fails");
    Ok(())
}

fn a_matrix_keeps_one_plan_of_each_type(device: &Device) -> Result<()> {
    let a = Csr::from_triplets(device, [2, 3], [(0, 2, 1.0)])?;
    assert!(a.plan::<u32>(|| Err(Error::other("not yet"))).is_err());
    device.record(|_| a.plan(|| a.indices().get(0)).map(drop))?;
    assert_eq!((*a.plan(|| Ok(7_u32))?, *a.plan(|| Ok(7_u64))?), (2, 7));
    assert_eq!(*a.transposed().plan(|| Ok(7_u32))?, 7);
    Ok(())
}

fn a_view_of_an_address_has_its_strides(device: &Device) -> Result<()> {
    let mut a = Array::from_slice(device, Fortran([2, 2]), &[1, 2, 3, 4])?;
    // SAFETY: it is the diagonal of `a`, which is not used meanwhile.
    unsafe { Out::from_raw_parts(device, a.as_mut_ptr(), [2], [3]) }.fill(0)?;
    assert_eq!(a.to_vec()?, [0, 2, 3, 0]);
    Ok(())
}

fn errors_carry_their_causes(device: &Device) -> Result<()> {
    let failing = operator(2, |_, _| Err(Error::other(std::fmt::Error)));
    let solved = cg(failing, &Array::filled(device, 2, 1.0)?, &mut Array::zeros(device, 2)?, Stop::at(1e-8));
    assert!(matches!(solved, Err(Error::Other(own)) if own.is::<std::fmt::Error>()));

    let missing = Array::<f64, 1>::load_npy(device, "no such file.npy").unwrap_err();
    let source = missing.source().and_then(|source| source.downcast_ref::<std::io::Error>());
    assert_eq!(source.map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));
    Ok(())
}
