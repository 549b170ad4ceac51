use warpweft::{Array, Device, Result};
use warpweft_conformance_kernels::loops::{add_one, split_sign};

cases![kernels_see_what_was_uploaded];

fn kernels_see_what_was_uploaded(device: &Device) -> Result<()> {
    let n = 200_000;
    let mut busy = Array::zeros(device, n)?;
    let mut source = vec![-1.0; n];
    let mut x = Array::zeros(device, n)?;
    let mut outputs = Vec::new();
    for round in 1..=3 {
        for _ in 0..5 {
            device.run(add_one::<f32, 1>, [n], (&mut busy,))?;
        }
        source.fill(f64::from(round));
        x.copy_from_slice(&source)?;
        source.fill(f64::NAN);
        let (mut copied, mut signs) = (Array::zeros(device, n)?, Array::zeros(device, n)?);
        device.run(split_sign, n, (&mut copied, &mut signs, &x))?;
        outputs.push(copied);
    }
    // The freed input goes straight to a new array, while kernels that read it may still be queued.
    drop((source, x));
    let _successor = Array::filled(device, n, f64::NAN)?;
    for (round, copied) in (1..).zip(outputs) {
        assert!(copied.to_vec()?.iter().all(|&value| value == f64::from(round)));
    }
    Ok(())
}
