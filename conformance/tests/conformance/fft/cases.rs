use super::reference::{Value, assert_near, assert_transform, tolerance, widen};
use std::f64::consts::TAU;
use warpweft::fft::{Fft, Precision, RealFft};
use warpweft::{Array, Device, DeviceKind, Error, Fortran, Result};
use warpweft_conformance::{GPU, Random};
use warpweft_kernels::Complex;

cases![on_smaller_cards on warpweft::DeviceKind::Emulated,
    every_short_length,
    lengths_beside_each_edge,
    lengths_beside_each_edge_of_an_outer_axis,
    three_passes,
    batches_that_do_not_fill_a_block,
    random_shapes_and_axes,
    real_lengths,
    a_real_inverse_ignores_what_no_real_signal_has,
    a_wave_has_one_frequency,
    a_nan_stays_in_its_line,
    views_and_fortran_order,
    transforms_repeat_and_leave_no_memory,
    threads_do_not_change_the_bits on DeviceKind::Cpu,
    mistakes_are_errors,
    large_transforms on GPU,
];

fn noise<T: Precision, const R: usize>(device: &Device, shape: [usize; R]) -> Result<Array<Complex<T>, R>> {
    let mut random = Random(shape.iter().sum::<usize>() as u64);
    Array::from_fn(device, shape, |_| {
        Complex::new(T::from_f64(random.signed()), T::from_f64(random.signed()))
    })
}

/// Forward against the definition, the inverse against the input, and in place against both.
fn check_complex<T: Precision, const R: usize>(
    device: &Device,
    shape: [usize; R],
    axes: &[usize],
) -> Result<()> {
    let (plan, what) = (Fft::along(device, shape, axes)?, format!("{shape:?} along {axes:?}"));
    let mut signal = noise::<T, R>(device, shape)?;
    let (given, nan) = (widen(&signal.to_vec()?), Complex::from(T::from_f64(f64::NAN)));
    let (mut spectrum, mut back) = (Array::filled(device, shape, nan)?, Array::filled(device, shape, nan)?);
    plan.forward(&signal, &mut spectrum)?;
    plan.inverse(&spectrum, &mut back)?;
    assert_transform::<T>((&given, &shape), (&widen(&spectrum.to_vec()?), &shape), axes);
    assert_near(&widen(&back.to_vec()?), &given, tolerance::<T>(given.len()) / 2.0, &what);
    plan.forward_in_place(&mut signal)?;
    assert!(signal.to_vec()? == spectrum.to_vec()?, "{what}, forward in place");
    plan.inverse_in_place(&mut signal)?;
    assert!(signal.to_vec()? == back.to_vec()?, "{what}, inverse in place");
    Ok(())
}

fn check_real<T: Precision, const R: usize>(
    device: &Device,
    shape: [usize; R],
    axes: &[usize],
) -> Result<()> {
    let (plan, mut random, nan) = (RealFft::along(device, shape, axes)?, Random(7), T::from_f64(f64::NAN));
    let values = |array: &Array<T, R>| -> Result<Vec<Value>> {
        Ok(array.to_vec()?.iter().map(|value| value.to_f64().into()).collect())
    };
    let signal = Array::from_fn(device, shape, |_| T::from_f64(random.signed()))?;
    let mut spectrum = Array::filled(device, plan.spectrum_shape(), Complex::from(nan))?;
    let mut back = Array::filled(device, shape, nan)?;
    plan.forward(&signal, &mut spectrum)?;
    plan.inverse(&spectrum, &mut back)?;
    let given = values(&signal)?;
    assert_transform::<T>((&given, &shape), (&widen(&spectrum.to_vec()?), &spectrum.shape()), axes);
    assert_near(&values(&back)?, &given, tolerance::<T>(given.len()) / 2.0, &format!("real {shape:?}"));
    Ok(())
}

fn complex<const R: usize>(device: &Device, shape: [usize; R], axes: &[usize]) -> Result<()> {
    check_complex::<f32, R>(device, shape, axes)?;
    check_complex::<f64, R>(device, shape, axes)
}

fn real<const R: usize>(device: &Device, shape: [usize; R], axes: &[usize]) -> Result<()> {
    check_real::<f32, R>(device, shape, axes)?;
    check_real::<f64, R>(device, shape, axes)
}

/// Every butterfly, and the first primes that are summed.
fn every_short_length(device: &Device) -> Result<()> {
    (0..=68).try_for_each(|len| complex(device, [len], &[0]))
}

fn lengths_beside_each_edge(device: &Device) -> Result<()> {
    let powers_of_two = [128, 256, 512, 1024, 2048, 4096, 8192, 16384];
    // One pass ends at 4096 in `f64` and at 8192 in `f32`.
    let one_or_two_mixed_passes = [154, 192, 1000, 1458, 2187, 4050, 4116, 8100, 8232];
    // Alone, before other stages, in the first or a later pass, and in a pass each.
    let summed = [127, 13 * 64, 127 * 30, 61 * 256, 13 * 17, 19 * 19 * 6, 13 * 13 * 13, 127 * 113];
    // Padded to exactly 2n − 2, to one pass or two, and to each multiple of a power of two.
    let convolved = [131, 257, 2049, 2053, 4097, 4099, 4621, 5147, 6151, 7177];
    let lens = [&powers_of_two[..], &one_or_two_mixed_passes, &summed, &convolved].concat();
    lens.into_iter().try_for_each(|len| complex(device, [len], &[0]))
}

fn lengths_beside_each_edge_of_an_outer_axis(device: &Device) -> Result<()> {
    let shapes = [
        [2, 16, 37],
        [2, 32, 65],
        [2, 256, 17],
        [1, 250, 9],
        [1, 512, 5],
        [1, 1024, 5],
        [1, 2048, 3],
        [1, 4096, 2],
    ];
    let in_several_passes_or_convolved = [
        [2, 2058, 3],
        [2, 8192, 2],
        [2, 67, 11],
        [2, 221, 3],
        [2, 131, 11],
        [1, 513, 4],
        [1, 524, 4],
        [2, 1031, 3],
        [1, 2053, 3],
    ];
    shapes
        .into_iter()
        .chain(in_several_passes_or_convolved)
        .try_for_each(|shape| complex(device, shape, &[1]))
}

/// Two passes would need lines of 11³, of which a block holds too few.
fn three_passes(device: &Device) -> Result<()> {
    wave(device, 11_usize.pow(5))
}

fn batches_that_do_not_fill_a_block(device: &Device) -> Result<()> {
    let shapes = [
        [0, 8],
        [127, 2],
        [129, 8],
        [33, 16],
        [63, 32],
        [65, 32],
        [5, 512],
        [13, 100],
        [70, 13],
        [9, 67],
        [9, 131],
        [3, 4116],
    ];
    shapes.into_iter().try_for_each(|shape| complex(device, shape, &[1]))
}

fn random_shapes_and_axes(device: &Device) -> Result<()> {
    let mut random = Random(1);
    for round in 0..16 {
        let shape = [(); 3].map(|()| 1 + random.below(18));
        let axes: Vec<_> = (0..3).filter(|axis| round >> axis & 1 == 1).collect();
        complex(device, shape, &axes)?;
        if axes.contains(&2) {
            real(device, shape, &axes)?;
        }
    }
    complex(device, [16, 32, 16], &[2, 0, 1])?;
    complex(device, [2, 3, 4, 5], &[1, 2, 3])?;
    complex(device, [3, 0, 1 << 40], &[0, 1, 2])
}

fn real_lengths(device: &Device) -> Result<()> {
    (0..=18)
        .chain([26, 64, 67, 131, 134, 250, 262, 1024, 2187, 8100, 8232])
        .try_for_each(|len| real(device, [3, len], &[1]))?;
    real(device, [0, 6], &[0, 1])?;
    real(device, [1 << 15], &[0])?;
    real(device, [131, 32], &[0, 1])?;
    real(device, [1001], &[0])
}

fn a_real_inverse_ignores_what_no_real_signal_has(device: &Device) -> Result<()> {
    let spectrum = [Complex::new(20.0, 9.0), Complex::ZERO, Complex::new(4.0, -7.0)];
    let (spectrum, mut signal) = (Array::from_slice(device, 3, &spectrum)?, Array::zeros(device, 4)?);
    RealFft::new(device, [4])?.inverse(&spectrum, &mut signal)?;
    assert_eq!(signal.to_vec()?, [6.0, 4.0, 6.0, 4.0]);
    let mut spectrum = Array::zeros(device, 33)?;
    spectrum.set(0, Complex::new(320.0, 9.0))?;
    spectrum.set(32, Complex::new(64.0, -7.0))?;
    let mut signal = Array::zeros(device, 64)?;
    RealFft::new(device, [64])?.inverse(&spectrum, &mut signal)?;
    assert_eq!(signal.to_vec()?, [6.0, 4.0].repeat(32));
    let mut signal = Array::zeros(device, 1)?;
    RealFft::new(device, [1])?.inverse(&spectrum.view().slice(0..1)?, &mut signal)?;
    assert_eq!(signal.to_vec()?, [320.0]);
    Ok(())
}

fn wave(device: &Device, len: usize) -> Result<()> {
    let k = len / 3;
    let mut data = Array::from_fn(device, len, |j| Complex::cis(TAU * (j * k % len) as f64 / len as f64))?;
    Fft::new(device, [len])?.forward_in_place(&mut data)?;
    let peak: Vec<_> = (0..len).map(|at| Complex::from(if at == k { len as f64 } else { 0.0 })).collect();
    assert_near(&data.to_vec()?, &peak, tolerance::<f64>(len), &format!("a wave of {len}"));
    Ok(())
}

fn a_wave_has_one_frequency(device: &Device) -> Result<()> {
    [1, 360, 10_007, 1 << 15].into_iter().try_for_each(|len| wave(device, len))
}

fn a_nan_stays_in_its_line(device: &Device) -> Result<()> {
    for len in [12, 13, 32, 131] {
        let mut data = noise::<f64, 2>(device, [3, len])?;
        data.set([1, 5], Complex::new(f64::NAN, f64::NAN))?;
        Fft::along(device, [3, len], &[1])?.forward_in_place(&mut data)?;
        assert!(data.to_vec()?.iter().enumerate().all(|(at, value)| value.is_nan() == (at / len == 1)));
    }
    Ok(())
}

fn views_and_fortran_order(device: &Device) -> Result<()> {
    let (plan, mut whole) = (Fft::new(device, [6, 16])?, noise::<f64, 2>(device, [8, 20])?);
    let (part, mut expected) = ([1..7, 3..19], whole.try_clone()?);
    let (mut packed, mut fortran) =
        (whole.view().slice(part.clone())?.try_clone()?, Array::zeros(device, Fortran([6, 16]))?);
    plan.forward_in_place(&mut packed)?;
    plan.forward(&whole.view().slice(part.clone())?, &mut fortran)?;
    assert_eq!(fortran.view().into_layout::<warpweft::Strided>()?.to_vec()?, packed.to_vec()?);
    plan.forward_in_place(&mut whole.view_mut().slice(part.clone())?)?;
    expected.view_mut().slice(part)?.copy_from(&packed)?;
    assert_eq!(whole.to_vec()?, expected.to_vec()?);

    // These reals start half way into what would be a complex number.
    let (mut reals, plan) =
        (Array::from_slice(device, 6, &[9.0, 1.0, 2.0, 3.0, 4.0, 9.0])?, RealFft::new(device, [4])?);
    let mut spectrum = Array::zeros(device, 3)?;
    plan.forward(&reals.view().slice(1..5)?, &mut spectrum)?;
    assert_eq!(spectrum.to_vec()?, [Complex::from(10.0), Complex::new(-2.0, 2.0), Complex::from(-2.0)]);
    reals.fill(0.0)?;
    plan.inverse(&spectrum, &mut reals.view_mut().slice(1..5)?)?;
    assert_eq!(reals.to_vec()?, [0.0, 1.0, 2.0, 3.0, 4.0, 0.0]);
    Ok(())
}

fn transformed(device: &Device, plan: &Fft<f32, 2>) -> Result<Vec<Complex<f32>>> {
    let mut data = noise(device, plan.shape())?;
    plan.forward_in_place(&mut data)?;
    data.to_vec()
}

fn transforms_repeat_and_leave_no_memory(device: &Device) -> Result<()> {
    // One is summed, and the other convolved.
    for prime in [67, 131] {
        let plan = Fft::new(device, [prime, 48])?;
        let (held, first) = (device.bytes_in_use(), transformed(device, &plan)?);
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| assert!(transformed(device, &plan).unwrap() == first));
            }
        });
        assert_eq!(device.bytes_in_use(), held);
    }
    Ok(())
}

fn threads_do_not_change_the_bits(_: &Device) -> Result<()> {
    let on = |threads| {
        let device = Device::cpu_with_threads(threads)?;
        transformed(&device, &Fft::new(&device, [300, 500])?)
    };
    assert!(on(1)? == on(3)?);
    Ok(())
}

fn mistakes_are_errors(device: &Device) -> Result<()> {
    let (plan, mut wrong) = (Fft::new(device, [4, 6])?, noise::<f64, 2>(device, [6, 4])?);
    assert_error!(plan.forward_in_place(&mut wrong), Error::ShapeMismatch { .. }, "[4, 6]", "[6, 4]");
    assert_error!(plan.inverse(&noise(device, [4, 6])?, &mut wrong), Error::ShapeMismatch { .. }, "[6, 4]");
    assert_error!(plan.forward_in_place(&mut noise(&Device::cpu(), [4, 6])?), Error::WrongDevice { .. });
    let (plan, reals) = (RealFft::new(device, [6, 4])?, Array::zeros(device, [6, 4])?);
    assert_error!(plan.forward(&reals, &mut wrong), Error::ShapeMismatch { .. }, "[6, 3]", "[6, 4]");
    assert_error!(Fft::<f32, 2>::along(device, [4, 6], &[2]), Error::Invalid { .. }, "[2]", "[4, 6]");
    assert_error!(Fft::<f32, 2>::along(device, [4, 6], &[1, 1]), Error::Invalid { .. }, "distinct");
    assert_error!(RealFft::<f32, 2>::along(device, [4, 6], &[0]), Error::Invalid { .. }, "last axis");
    assert_error!(Fft::<f32, 2>::new(device, [1 << 40; 2]), Error::ShapeOverflow { .. });
    assert_error!(Fft::<f32, 1>::new(device, [(1 << 55) + 3]), Error::OutOfMemory { .. });
    Ok(())
}

fn large_transforms(device: &Device) -> Result<()> {
    complex(device, [1 << 21], &[0])?;
    wave(device, 1 << 23)?;
    complex(device, [100, 128, 67], &[0, 1, 2])?;
    real(device, [600, 2000], &[0, 1])?;
    wave(device, 1_000_003)
}

fn on_smaller_cards(_: &Device) -> Result<()> {
    warpweft_conformance::smaller_cards()
        .iter()
        .try_for_each(|card| [2048, 3000, 4096, 8192, 8209].into_iter().try_for_each(|len| wave(card, len)))
}
