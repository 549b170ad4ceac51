use warpweft::{Array, ArrayViewMut, Device, DeviceKind, Error, Result, Scalar};
use warpweft_conformance::fault_of;
use warpweft_conformance_kernels::faults::asserts;
use warpweft_conformance_kernels::loops::{add_one, scale_by_resident};
use warpweft_conformance_kernels::reductions::sum;

cases![
    replay_equals_running,
    graph_keeps_its_memory,
    faults_in_a_replay,
    no_references_while_kept on DeviceKind::Cpu,
];

fn replay_equals_running(device: &Device) -> Result<()> {
    let n = 5000;
    let start =
        || Ok::<_, Error>((Array::from_fn(device, n, |i| 1.0 + i as f64)?, Scalar::new(device, 0.0)?));
    let ((mut direct, mut direct_total), (mut x, mut total)) = (start()?, start()?);
    let mut normalise = device.record(|graph| {
        graph.run_into(sum::<f64, 1>, [n / 2], (&x,), &mut total)?;
        graph.run(scale_by_resident, 0, (&mut x, &total))?;
        graph.run(scale_by_resident, n, (&mut x, &total))
    })?;
    assert_eq!(x.get(1)?, 2.0, "recording ran something");
    for step in 0..4 {
        normalise.replay()?;
        device.run_into(sum::<f64, 1>, [n / 2], (&direct,), &mut direct_total)?;
        device.run(scale_by_resident, n, (&mut direct, &direct_total))?;
        assert_eq!((x.to_vec()?, total.get()?), (direct.to_vec()?, direct_total.get()?));
        x.set(step, 3.0)?;
        direct.set(step, 3.0)?;
    }
    device.record(|_| Ok(()))?.replay()
}

fn graph_keeps_its_memory(device: &Device) -> Result<()> {
    let mut dropped = Array::zeros(device, 1000)?;
    let mut graph = device.record(|graph| graph.run(add_one::<f32, 1>, [1000], (&mut dropped,)))?;
    drop(dropped);
    let bystander = Array::<f32, 1>::zeros(device, 1000)?;
    graph.replay()?;
    drop(graph);
    assert_eq!((bystander.to_vec()?, device.bytes_in_use()), (vec![0.0; 1000], 4000));
    Ok(())
}

fn faults_in_a_replay(device: &Device) -> Result<()> {
    let (mut density, mut steps) = (Array::filled(device, 1, -1.0)?, Array::zeros(device, 1)?);
    let mut graph = device.record(|graph| {
        graph.run(asserts, 1, (&density,))?;
        graph.run(add_one::<f32, 1>, [1], (&mut steps,))
    })?;
    assert_eq!(fault_of(device, graph.replay()).kernel, "asserts");
    density.fill(1.0)?;
    graph.replay()?;
    assert_eq!(steps.to_vec()?, [1.0]);
    Ok(())
}

fn no_references_while_kept(device: &Device) -> Result<()> {
    let mut lent = [0.0];
    let mut view = ArrayViewMut::of_slice(device, 1, &mut lent)?;
    assert_error!(
        device.record(|graph| graph.run(add_one::<f32, 1>, [1], (&mut view,))),
        Error::NotRecordable { .. },
        "lent"
    );

    let mut owned = Array::zeros(device, 1)?;
    let graph = device.record(|graph| graph.run(add_one::<f32, 1>, [1], (&mut owned.view_mut(),)))?;
    assert_error!(owned.as_slice(), Error::Invalid { .. }, "graph");
    drop(graph);
    assert_eq!(owned.as_slice()?, [0.0]);
    Ok(())
}
