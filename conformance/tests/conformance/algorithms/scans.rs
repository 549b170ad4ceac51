use super::{assert_same, sizes_around};
use std::fmt::Debug;
use warpweft::algorithms::*;
use warpweft::{Array, Device, DeviceKind, Error, FaultCause, Pod, Result, Step};
use warpweft_conformance::{GPU, Random, fault_of};
use warpweft_conformance_kernels::algorithms::*;
use warpweft_kernels::__runtime::scan::{run_len, tile_len};
use warpweft_kernels::{Scan, Sum};

cases![
    sums_at_every_edge,
    operators_need_not_commute,
    operators_see_only_neighbouring_stretches,
    operators_never_see_padding,
    a_panicking_operator_is_an_error,
    the_same_bits_every_time,
    the_same_bits_as_the_cpu,
    views_with_strides,
    mismatched_arrays,
    large_scans_have_the_cpus_bits on GPU,
    large_scan_past_32_bit_positions on GPU,
];

fn edges<T>() -> Vec<usize> {
    let (run, tile) = (run_len::<T>(), tile_len::<T>());
    sizes_around(&[run, 32 * run, tile, 2 * tile])
}

/// All four forms, against a plain loop.
fn check<T: Pod + Debug, O: Scan<T>>(device: &Device, operator: O, elements: &[T]) -> Result<()> {
    let mut totals = vec![O::identity()];
    for (position, &element) in elements.iter().enumerate() {
        totals.push(if position == 0 { element } else { O::combine(totals[position], element) });
    }
    let len = elements.len();
    let mut input = Array::from_slice(device, len, elements)?;
    let mut output = Array::zeros(device, len)?;
    inclusive_scan(operator, &input, &mut output)?;
    assert_same(&output.to_vec()?, &totals[1..]);
    exclusive_scan(operator, &input, &mut output)?;
    assert_same(&output.to_vec()?, &totals[..len]);
    output.copy_from(&input)?;
    inclusive_scan_in_place(operator, &mut output)?;
    assert_same(&output.to_vec()?, &totals[1..]);
    exclusive_scan_in_place(operator, &mut input)?;
    assert_same(&input.to_vec()?, &totals[..len]);
    Ok(())
}

fn check_edges<T: Pod + Debug>(
    device: &Device,
    operator: impl Scan<T>,
    element: impl Fn(u64) -> T,
) -> Result<()> {
    let mut random = Random(51);
    edges::<T>().into_iter().try_for_each(|len| {
        let elements: Vec<T> = (0..len).map(|_| element(random.bits())).collect();
        check(device, operator, &elements)
    })
}

fn sums_at_every_edge(device: &Device) -> Result<()> {
    check_edges(device, Sum, |bits| bits as i32)?;
    check_edges(device, Sum, |bits| bits as usize)?;
    // Small whole numbers, whose sums are exact in any order.
    check_edges(device, Sum, |bits| (bits % 100) as f32)?;
    check_edges(device, Sum, |bits| f64::from(bits as i32))?;
    check_edges(device, Peak, |bits| bits.leading_zeros() as u8)?;
    check(device, Sum, &[-0.0, -0.0, f64::INFINITY])
}

fn operators_need_not_commute(device: &Device) -> Result<()> {
    check_edges(device, Compose, |bits| Affine { scale: bits | 1, shift: bits >> 7 })
}

fn operators_see_only_neighbouring_stretches(device: &Device) -> Result<()> {
    let stretch = |start: usize, end: usize| Stretch {
        start: start as u32,
        end: end as u32,
        ballast: [start as u32 + 7; 9],
    };
    let tile = tile_len::<Stretch>();
    // Either side of where the tree of tiles gains its second level, and then with a third.
    for len in sizes_around(&[tile, 32 * tile, 33 * tile]).into_iter().chain([1058 * tile]) {
        let mut stretches = Array::from_fn(device, len, |i| stretch(i, i + 1))?;
        inclusive_scan_in_place(Sum, &mut stretches)?;
        let expected: Vec<_> = (1..=len).map(|end| stretch(0, end)).collect();
        assert_same(&stretches.to_vec()?, &expected);
    }
    Ok(())
}

fn operators_never_see_padding(device: &Device) -> Result<()> {
    let mut ones = Array::filled(device, 1025, 1)?;
    inclusive_scan_in_place(PositiveSum, &mut ones)?;
    assert!(ones.to_vec()?.into_iter().eq(1..=1025));
    check_edges(device, PositiveSum, |bits| 1 + (bits % 9) as i64)
}

fn a_panicking_operator_is_an_error(device: &Device) -> Result<()> {
    // On a GPU, more tiles than run at once.
    let tiles = if device.kind() == GPU { 1500 } else { 40 };
    let len = tiles * tile_len::<i64>();
    let (mut input, mut output) = (Array::filled(device, len, 1)?, Array::zeros(device, len)?);
    for position in [0, len / 3, len - 1] {
        input.set(position, -1)?;
        let fault = fault_of(device, inclusive_scan(PositiveSum, &input, &mut output));
        assert_eq!((&*fault.kernel, &*fault.file, fault.line), ("scan", FILE, POSITIVE_LINE));
        let FaultCause::Panic { message, .. } = fault.cause else { panic!("{fault}") };
        assert_eq!(message, "an operand is not positive");
        input.set(position, 1)?;
    }
    inclusive_scan(PositiveSum, &input, &mut output)?;
    assert_eq!(output.get(len - 1)?, len as i64);
    Ok(())
}

fn sums<T: Pod>(device: &Device, elements: &[T], exclusive: bool) -> Result<Vec<T>>
where
    Sum: Scan<T>,
{
    let mut array = Array::from_slice(device, elements.len(), elements)?;
    match exclusive {
        true => exclusive_scan_in_place(Sum, &mut array),
        false => inclusive_scan_in_place(Sum, &mut array),
    }?;
    array.to_vec()
}

fn the_same_bits_every_time(device: &Device) -> Result<()> {
    let tenths = vec![0.1_f64; 250_000];
    let first = sums(&Device::cpu_with_threads(1)?, &tenths, false)?;
    // A plain loop ends 10⁻⁷ away.
    assert!((first[249_999] - 25_000.0).abs() < 1e-10);
    for threads in [2, 3, 7] {
        assert_same(&sums(&Device::cpu_with_threads(threads)?, &tenths, false)?, &first);
    }
    let repeats = if device.kind() == DeviceKind::Emulated { 5 } else { 100 };
    for _ in 0..repeats {
        assert_same(&sums(device, &tenths, false)?, &first);
    }
    Ok(())
}

fn compare_with_cpu(device: &Device, len: usize) -> Result<()> {
    let mut random = Random(52);
    let doubles: Vec<f64> = (0..len).map(|_| random.signed()).collect();
    let singles: Vec<f32> = doubles.iter().map(|&x| x as f32).collect();
    let cpu = Device::cpu_with_threads(3)?;
    for exclusive in [false, true] {
        assert_same(&sums(device, &doubles, exclusive)?, &sums(&cpu, &doubles, exclusive)?);
        assert_same(&sums(device, &singles, exclusive)?, &sums(&cpu, &singles, exclusive)?);
    }
    Ok(())
}

fn the_same_bits_as_the_cpu(device: &Device) -> Result<()> {
    compare_with_cpu(device, 35 * tile_len::<f32>() + 1000)
}

fn large_scans_have_the_cpus_bits(device: &Device) -> Result<()> {
    compare_with_cpu(device, 2100 * tile_len::<f32>() + 1000)
}

fn large_scan_past_32_bit_positions(device: &Device) -> Result<()> {
    let len = (1_usize << 32) + 5;
    let mut ones = Array::filled(device, len, 1_u32)?;
    exclusive_scan_in_place(Sum, &mut ones)?;
    for position in (0..len).step_by(len / 97).chain(len - 7..len) {
        assert_eq!(ones.get(position)?, position as u32);
    }
    Ok(())
}

fn views_with_strides(device: &Device) -> Result<()> {
    let len = tile_len::<u64>() + 77;
    let table = Array::from_fn(device, [len, 3], |[i, j]| (i * j) as u64)?;
    let mut output = Array::filled(device, 2 * len + 1, 9)?;
    let mut odd = output.view_mut().slice_strided([Step(1..2 * len, 2)])?;
    inclusive_scan(Sum, &table.view().index_axis(1, 2)?, &mut odd)?;
    let expected: Vec<u64> =
        (0..=2 * len as u64).map(|k| if k % 2 == 1 { k / 2 * (k / 2 + 1) } else { 9 }).collect();
    assert_same(&output.to_vec()?, &expected);
    Ok(())
}

fn mismatched_arrays(device: &Device) -> Result<()> {
    let input = Array::<f64, 1>::zeros(device, 3)?;
    let mut longer = Array::zeros(device, 4)?;
    let mut elsewhere = Array::zeros(&Device::cpu(), 3)?;
    assert_error!(inclusive_scan(Sum, &input, &mut longer), Error::ShapeMismatch { .. }, "[3]", "[4]");
    assert_error!(exclusive_scan(Sum, &input, &mut elsewhere), Error::WrongDevice { .. }, "exclusive_scan");
    Ok(())
}
