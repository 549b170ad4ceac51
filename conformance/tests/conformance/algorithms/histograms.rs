use super::{assert_same, sizes_around};
use warpweft::algorithms::{Key, histogram};
use warpweft::{Array, Device, Error, Result};
use warpweft_conformance::{GPU, Random};

cases![on_smaller_cards on warpweft::DeviceKind::Emulated,
    at_every_edge,
    values_on_and_beside_edges,
    integers_are_binned_exactly,
    more_bins_than_shared_memory_holds,
    views_with_strides,
    impossible_edges,
    large_count_past_32_bits on GPU,
];

fn check<T: Key>(device: &Device, values: &[T], edges: &[T]) -> Result<()> {
    let bins = edges.len() - 1;
    let mut expected = vec![0; bins];
    for value in values.iter().filter(|&value| (edges[0]..=edges[bins]).contains(value)) {
        expected[edges[1..bins].partition_point(|edge| edge <= value)] += 1;
    }
    assert_same(&histogram(&Array::from_slice(device, values.len(), values)?, edges)?.to_vec()?, &expected);
    Ok(())
}

fn at_every_edge(device: &Device) -> Result<()> {
    let even: Vec<f64> = (0..=300).map(|i| f64::from(i) / 200.0 - 0.7).collect();
    // The last is more than one turn of the largest grid.
    for len in sizes_around(&[256, 1024]).into_iter().chain([1056 * 1024 + 1]) {
        let mut random = Random(len as u64);
        let values: Vec<f64> = (0..len).map(|_| random.signed()).collect();
        check(device, &values, &even)?;
        check(device, &values[..len.min(2000)], &[-0.9, -0.89, 0.0, 0.001, 0.5])?;
    }
    Ok(())
}

fn values_on_and_beside_edges(device: &Device) -> Result<()> {
    let edges: Vec<f32> = (0..=70).map(|i| i as f32 * 0.1).collect();
    let mut values: Vec<f32> =
        edges.iter().flat_map(|edge| [edge.next_down(), *edge, edge.next_up()]).collect();
    values.extend([-0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
    check(device, &values, &edges)?;
    check(device, &values, &[f32::NEG_INFINITY, 1.0, f32::INFINITY])?;
    let special = Array::from_slice(device, 6, &[-0.0, 1.0, 2.0, f64::NAN, 2.1, -0.1])?;
    assert_eq!(histogram(&special, &[0.0, 1.0, 2.0])?.to_vec()?, [1, 2]);
    Ok(())
}

fn integers_are_binned_exactly(device: &Device) -> Result<()> {
    // An `f64` cannot tell these apart.
    let top: Vec<u64> = (u64::MAX - 9..=u64::MAX).collect();
    check(device, &top, &top[2..])?;
    check(device, &[i64::MIN, -1, 0, i64::MAX], &[i64::MIN, 0, i64::MAX])?;
    check(device, &[-5, -4, 0, 3, i32::MIN], &[-4, 0, 4])?;
    check(device, &[0, 7, u32::MAX], &[0, u32::MAX])?;
    check(device, &[0, 7, usize::MAX], &[1, 8, usize::MAX])?;
    check(device, &[-7, 7, isize::MIN], &[-7, 0, 6])
}

fn more_bins_than_shared_memory_holds(device: &Device) -> Result<()> {
    let mut random = Random(53);
    let values: Vec<u32> = (0..20_000).map(|_| random.below(8200) as u32).collect();
    [8191, 8192, 8193].into_iter().try_for_each(|bins| check(device, &values, &Vec::from_iter(0..=bins)))
}

fn views_with_strides(device: &Device) -> Result<()> {
    let table = Array::from_fn(device, [1500, 2], |[i, j]| (i * j) as i32)?;
    assert_eq!(histogram(&table.view().index_axis(1, 1)?, &[0, 100, 2000])?.to_vec()?, [100, 1400]);
    Ok(())
}

fn impossible_edges(device: &Device) -> Result<()> {
    let values = Array::<f64, 1>::zeros(device, 3)?;
    assert_error!(histogram(&values, &[]), Error::Invalid { .. }, "two edges, not 0");
    assert_error!(histogram(&values, &[1.0]), Error::Invalid { .. }, "two edges, not 1");
    assert_error!(histogram(&values, &[0.0, 2.0, 2.0]), Error::Invalid { .. }, "bin 1 is from 2 to 2");
    assert_error!(histogram(&values, &[0.0, f64::NAN]), Error::Invalid { .. }, "NaN");
    Ok(())
}

fn large_count_past_32_bits(device: &Device) -> Result<()> {
    let len = (1_usize << 32) + 5;
    assert_eq!(histogram(&Array::filled(device, len, 1_u32)?, &[0, 1, 2])?.to_vec()?, [0, len as u64]);
    Ok(())
}

fn on_smaller_cards(_: &Device) -> Result<()> {
    warpweft_conformance::smaller_cards().iter().try_for_each(more_bins_than_shared_memory_holds)
}
