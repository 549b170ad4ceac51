use warpweft::{Array, Device, Error, Result, Scalar};
use warpweft_conformance::GPU;
use warpweft_conformance_kernels::loops::{add_one, scale_by_resident};
use warpweft_conformance_kernels::reductions::sum;

cases![
    arrays_outlive_their_device,
    use_and_drop_on_other_threads,
    two_devices_do_not_mix,
    large_devices_do_not_leak on GPU,
];

fn arrays_outlive_their_device(device: &Device) -> Result<()> {
    let short_lived = Device::open(device.kind())?;
    let mut x = Array::zeros(&short_lived, 100)?;
    short_lived.run(add_one::<f32, 1>, [100], (&mut x,))?;
    drop(short_lived);
    assert_eq!(x.to_vec()?, [1.0; 100]);
    Ok(())
}

fn use_and_drop_on_other_threads(device: &Device) -> Result<()> {
    // Filled first: racecheck loses track of launches that two threads make at the same instant.
    let arrays = [1_u8, 2, 3, 4].map(|worker| (worker, Array::filled(device, 3000, f64::from(worker))));
    let workers: Vec<_> = arrays
        .into_iter()
        .map(|(worker, x)| {
            std::thread::spawn(move || {
                let x = x?;
                for _ in 0..20 {
                    assert_eq!(x.device().run(sum::<f64, 1>, [3000], (&x,))?, 3000.0 * f64::from(worker));
                }
                Ok::<_, Error>(())
            })
        })
        .collect();
    for worker in workers {
        worker.join().unwrap()?;
    }
    assert_eq!(device.bytes_in_use(), 0);

    let last_owner = Array::filled(&Device::open(device.kind())?, 10, 1_u8)?;
    std::thread::spawn(move || drop(last_owner)).join().unwrap();
    Ok(())
}

fn two_devices_do_not_mix(device: &Device) -> Result<()> {
    for other in [Device::open(device.kind())?, Device::cpu()] {
        let (mut here, mut there) = (Array::filled(device, 4, 1.0)?, Array::filled(&other, 4, 2.0)?);
        let mut scalar = Scalar::new(&other, 1.0)?;
        assert_error!(
            device.run(sum::<f64, 1>, [4], (&there,)),
            Error::WrongDevice { .. },
            "argument 1 of kernel `sum`"
        );
        assert_error!(
            device.run(scale_by_resident, 4, (&mut here, &scalar)),
            Error::WrongDevice { .. },
            "argument 2"
        );
        assert_error!(
            device.run(scale_by_resident, 4, (&mut there, &scalar)),
            Error::WrongDevice { .. },
            "argument 1"
        );
        assert_error!(device.run_into(sum::<f64, 1>, [4], (&here,), &mut scalar), Error::WrongDevice { .. });
        assert_error!(here.copy_from(&there), Error::WrongDevice { .. });
        assert_eq!(there.to_device(device)?.to_vec()?, [2.0; 4]);
    }
    Ok(())
}

/// 400 GB in all, which no card could leak.
fn large_devices_do_not_leak(device: &Device) -> Result<()> {
    for round in 0..50_u64 {
        let x = Array::filled(&Device::open(device.kind())?, 1 << 30, round)?;
        assert_eq!(x.get((1 << 30) - 1)?, round);
    }
    Ok(())
}
