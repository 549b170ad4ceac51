use warpweft::{Array, Device, DeviceKind, Dual, Error, Fortran, Result};
use warpweft_conformance::{GPU, Random};
use warpweft_conformance_kernels::transfers::*;

cases![
    copies_are_made_once,
    no_order_of_uses_reads_stale_data,
    indices_follow_the_array,
    graphs_cannot_reach_it,
    a_fault_leaves_the_host_stale on GPU,
];

#[track_caller]
fn assert_copies(device: &Device, dual: &Dual<f32, 1>, to_device: u64, to_host: u64) {
    let expected = if device.kind() == DeviceKind::Cpu { (0, 0) } else { (to_device, to_host) };
    assert_eq!((dual.copies().to_device, dual.copies().to_host), expected);
}

fn copies_are_made_once(device: &Device) -> Result<()> {
    let mut x = Dual::new(Array::filled(device, 3, 1.0)?)?;
    device.run(count_on, 3, (&mut x.on_device_mut()?, 1))?;
    assert_copies(device, &x, 0, 0);
    for _ in 0..2 {
        assert_eq!(x.on_host()?, [2.0; 3]);
        assert_eq!(device.run(total, 3, (&x.on_device()?,))?, 6.0);
        assert_copies(device, &x, 0, 1);
    }
    x.set(0, 5.0)?;
    x.on_host_mut()?[1] = 6.0;
    for _ in 0..2 {
        device.run(count_on, 3, (&mut x.on_device_mut()?, 1))?;
        assert_copies(device, &x, 1, 1);
    }
    assert_error!(x.copy_from_slice(&[0.0]), Error::ShapeMismatch { .. });
    assert_eq!(x.on_host()?, [7.0, 8.0, 4.0]);
    x.on_device_mut()?.fill(0.0)?;
    x.copy_from_slice(&[1.0, 2.0, 3.0])?;
    assert_copies(device, &x, 1, 2);
    assert_eq!(x.into_array()?.to_vec()?, [1.0, 2.0, 3.0]);
    Ok(())
}

fn no_order_of_uses_reads_stale_data(device: &Device) -> Result<()> {
    let (mut x, mut expected, mut random) = (Dual::new(Array::zeros(device, 1)?)?, 0.0, Random(4));
    for _ in 0..200 {
        let action = random.below(4);
        match action {
            0 => x.on_host_mut()?[0] += 1.0,
            1 => device.run(count_on, 1, (&mut x.on_device_mut()?, 1))?,
            2 => assert_eq!(x.get(0)?, expected),
            _ => assert_eq!(x.on_device()?.get(0)?, expected),
        }
        expected += f32::from(action < 2);
    }
    Ok(())
}

fn indices_follow_the_array(device: &Device) -> Result<()> {
    let mut x = Dual::new(Array::zeros(device, Fortran([1..=2, -1..=1]))?)?;
    x.set([2, 0], 7)?;
    assert_eq!(x.on_host()?, [0, 0, 0, 7, 0, 0]);
    assert_eq!(x.on_device()?.get([2, 0])?, 7);
    assert_error!(x.get([0, 0]), Error::OutOfBounds { .. }, "[0, 0]", "shape [2, 3]");
    assert!(Dual::new(Array::<u8, 1>::zeros(device, 0)?)?.on_host_mut()?.is_empty());
    Ok(())
}

fn graphs_cannot_reach_it(device: &Device) -> Result<()> {
    let mut array = Array::zeros(device, 3)?;
    let _graph = device.record(|graph| graph.run(count_on, 3, (&mut array, 1)))?;
    assert_error!(Dual::new(array), Error::Invalid { .. }, "graph");

    let (mut x, mut y) = (Dual::new(Array::zeros(device, 3)?)?, Array::zeros(device, 3)?);
    let writes = device.record(|graph| graph.run(count_on, 3, (&mut x.on_device_mut()?.view_mut(), 1)));
    assert_error!(writes, Error::NotRecordable { .. }, "graph");
    let reads = device.record(|graph| graph.run(spread_first, 3, (&mut y, &x.on_device()?)));
    assert_error!(reads, Error::NotRecordable { .. }, "graph");
    Ok(())
}

fn a_fault_leaves_the_host_stale(device: &Device) -> Result<()> {
    let mut x = Dual::new(Array::filled(device, 3, 4.0)?)?;
    device.run(spread_first, 3, (&mut x.on_device_mut()?, &Array::zeros(device, 0)?))?;
    assert_error!(x.on_host(), Error::Fault(_));
    assert_copies(device, &x, 0, 0);
    assert_eq!(x.on_host()?, [4.0; 3]);
    Ok(())
}
