use warpweft::{Array, Black, Device, DeviceKind, Fortran, Result, Scalar, Step};
use warpweft_conformance::{GPU, Random};
use warpweft_conformance_kernels::loops::scale_by_resident;
use warpweft_conformance_kernels::reductions::*;
use warpweft_kernels::{Operator, Zeroable};

cases![
    closed_forms,
    identities,
    nan_wins_everywhere,
    ties_go_to_the_first_index,
    tuple_beside_an_output,
    users_own_operator,
    one_tree_on_every_device,
    sums_have_the_cpus_bits,
    sums_repeat,
    results_stay_on_the_device,
    past_32_bits on DeviceKind::Cpu,
    large_past_32_bits on GPU,
];

/// Either side of a warp, a block, a full set of blocks and the size from which threads unroll.
const EDGES: [usize; 13] =
    [1, 2, 31, 33, 255, 256, 257, 65_537, (1 << 19) - 1, 1 << 19, (1 << 19) + 1, 1_000_003, (1 << 22) + 1025];

fn closed_forms(device: &Device) -> Result<()> {
    for n in EDGES {
        assert_eq!(device.run(sum_indices, n, ())?, (n * (n - 1) / 2) as u64);
    }
    assert_eq!(device.run(product, 1..=20, ())?, 2_432_902_008_176_640_000);
    assert_eq!(device.run(product, 0, ())?, 1);
    Ok(())
}

fn identities(device: &Device) -> Result<()> {
    let extremes_of = |x: &[f64]| device.run(extremes, x.len(), (&Array::from_slice(device, x.len(), x)?,));
    assert_eq!(extremes_of(&[f64::INFINITY; 2])?, (f64::INFINITY, f64::INFINITY));
    assert_eq!(extremes_of(&[-3.0, -2.0])?, (-3.0, -2.0));
    assert_eq!(extremes_of(&[])?, (f64::INFINITY, f64::NEG_INFINITY));

    let search =
        |x: &[i32]| device.run(arg_extremes::<i32>, x.len(), (&Array::from_slice(device, x.len(), x)?,));
    assert_eq!(search(&[i32::MAX; 3])?, (Some((0, i32::MAX)), Some((0, i32::MAX))));
    assert_eq!(search(&[i32::MIN; 3])?.1, Some((0, i32::MIN)));
    assert_eq!(search(&[2, 1, 1])?, (Some((1, 1)), Some((0, 2))));
    assert_eq!(search(&[])?, (None, None));
    Ok(())
}

fn nan_wins_everywhere(device: &Device) -> Result<()> {
    let rotations = (0..4).map(|turn| {
        let mut values = vec![3.0, 1.0, 7.0, f64::NAN];
        values.rotate_left(turn);
        values
    });
    let long = [0, 300, 69_999]
        .map(|at| (0..70_000).map(|i| if i == at { f64::NAN } else { f64::from(i) }).collect());
    for values in rotations.chain(long) {
        let x = Array::from_slice(device, values.len(), &values)?;
        let (least, greatest) = device.run(extremes, x.len(), (&x,))?;
        assert!(least.is_nan() && greatest.is_nan());
        let (least, greatest) = device.run(arg_extremes::<f64>, x.len(), (&x,))?;
        let nan_at = values.iter().position(|value| value.is_nan());
        assert_eq!([least, greatest].map(|found| found.map(|(at, _)| at)), [nan_at; 2]);
    }
    Ok(())
}

fn ties_go_to_the_first_index(device: &Device) -> Result<()> {
    let height = |index| {
        if [[-2, 150], [40, -90], [-2, 199]].contains(&index) { 5.0 } else { 1.0 }
    };
    let bounds = || [-5..60, -100..200];
    let first = Some(([-2, 150], 5.0));
    assert_eq!(device.run(peak, bounds(), (&Array::from_fn(device, bounds(), height)?,))?, first);
    assert_eq!(device.run(peak, bounds(), (&Array::from_fn(device, Fortran(bounds()), height)?,))?, first);
    Ok(())
}

fn tuple_beside_an_output(device: &Device) -> Result<()> {
    let shape = [700, 900];
    let x = Array::from_fn(device, shape, |index| if index == [123, 456] { -4.0 } else { 2.0 })?;
    let mut half = Array::zeros(device, Fortran(shape))?;
    let survey = device.run(halve_and_survey, shape, (&mut half, &x))?;
    assert_eq!(survey, (2.0 * 630_000.0 - 6.0, 199, Some(([123, 456], -4.0))));
    assert_eq!((half.get([123, 456])?, half.get([699, 899])?), (-2.0, 1.0));
    Ok(())
}

fn users_own_operator(device: &Device) -> Result<()> {
    let mut random = Random(3);
    let points: Vec<[f32; 3]> = (0..10_000).map(|_| [(); 3].map(|()| random.signed() as f32)).collect();
    let expected = points
        .iter()
        .map(|&point| Bounds { low: point, high: point })
        .fold(Union::identity(), Union::combine);
    assert_eq!(device.run(bounding_box, 10_000, (&Array::from_slice(device, 10_000, &points)?,))?, expected);
    Ok(())
}

fn one_tree_on_every_device(device: &Device) -> Result<()> {
    let cpu = Device::cpu_with_threads(3)?;
    macro_rules! compare {
        ($rank:literal, $range:expr) => {
            assert_eq!(
                device.run(tree_shape::<$rank>, $range, ())?,
                cpu.run(tree_shape::<$rank>, $range, ())?,
                "{:?}",
                $range
            )
        };
    }
    for n in EDGES {
        compare!(1, [n]);
    }
    for shape in [[1, 1], [3, 1000], [1000, 3], [33, 33], [777, 1003], [300_000, 2], [2, 300_001]] {
        compare!(2, shape);
    }
    compare!(2, [Step(5..900, 2), Step(1..4000, 3)]);
    compare!(2, Black([1..800, 2..1503]));
    compare!(4, [3, 5, 7, 11]);
    compare!(4, [20, 30, 31, 33]);
    Ok(())
}

fn sums_have_the_cpus_bits(device: &Device) -> Result<()> {
    let (cpu, mut random) = (Device::cpu_with_threads(1)?, Random(4));
    let x = Array::from_fn(&cpu, [90, 101, 67], |_| random.signed())?;
    let total = device.run(sum::<f64, 3>, x.shape(), (&x.to_device(device)?,))?;
    assert_eq!(total.to_bits(), cpu.run(sum::<f64, 3>, x.shape(), (&x,))?.to_bits());
    // Multiples of 2⁻⁶³ add exactly as integers.
    let exact = x.to_vec()?.iter().map(|value| (value * 2_f64.powi(63)) as i128).sum::<i128>() as f64
        / 2_f64.powi(63);
    assert!((total - exact).abs() < 1e-11, "{total} is not {exact}");

    let x = Array::from_fn(&cpu, 1_000_003, |_| random.signed() as f32)?;
    let total = device.run(sum::<f32, 1>, x.shape(), (&x.to_device(device)?,))?;
    assert_eq!(total.to_bits(), cpu.run(sum::<f32, 1>, x.shape(), (&x,))?.to_bits());
    Ok(())
}

fn sums_repeat(device: &Device) -> Result<()> {
    let n = 250_000;
    let sum_on = |device: &Device| {
        device.run(sum::<f64, 1>, [n], (&Array::filled(device, n, 0.1)?,)).map(f64::to_bits)
    };
    let first = sum_on(device)?;
    assert!((f64::from_bits(first) - 25_000.0).abs() < 1e-9);
    let x = Array::filled(device, n, 0.1)?;
    for _ in 0..100 {
        assert_eq!(device.run(sum::<f64, 1>, [n], (&x,))?.to_bits(), first);
    }
    for threads in [1, 2, 3, 7, 16] {
        assert_eq!(sum_on(&Device::cpu_with_threads(threads)?)?, first);
    }
    Ok(())
}

fn results_stay_on_the_device(device: &Device) -> Result<()> {
    let mut x = Array::from_fn(device, 1024, |i| if i == 9 { 1025.0 } else { 1.0 })?;
    let mut total = Scalar::new(device, f64::NAN)?;
    device.run_into(sum::<f64, 1>, x.shape(), (&x,), &mut total)?;
    device.run(scale_by_resident, x.shape(), (&mut x, &total))?;
    assert_eq!((total.get()?, x.get(0)?), (2048.0, 1.0 / 2048.0));

    let (mut least, mut greatest) =
        (Scalar::new(device, Zeroable::zeroed())?, Scalar::new(device, Zeroable::zeroed())?);
    device.run_into(arg_extremes::<f64>, x.shape(), (&x,), (&mut least, &mut greatest))?;
    assert_eq!(
        (least.get()?.get(), greatest.get()?.get()),
        (Some((0, 1.0 / 2048.0)), Some((9, 1025.0 / 2048.0)))
    );

    device.run_into(sum::<f64, 1>, [0], (&x,), &mut total)?;
    assert_eq!(total.get()?, 0.0);
    Ok(())
}

fn past_32_bits(device: &Device) -> Result<()> {
    let n = (1_u128 << 32) + 5;
    assert_eq!(u128::from(device.run(sum_indices, n as usize, ())?), n * (n - 1) / 2);
    Ok(())
}

use past_32_bits as large_past_32_bits;
