use super::{assert_same, sizes_around};
use std::fmt::Debug;
use warpweft::algorithms::{select, select_positions};
use warpweft::{Array, Device, Error, Pod, Result, Step};
use warpweft_conformance::{GPU, Random};

cases![
    at_every_edge,
    elements_of_any_size,
    views_with_strides,
    mismatched_arrays,
    large_selection_past_32_bit_positions on GPU,
];

/// About `percent` of the flags are set, to any value but 0.
fn check<T: Pod + Debug>(device: &Device, len: usize, percent: usize, element: fn(usize) -> T) -> Result<()> {
    let mut random = Random(len as u64);
    let flags: Vec<u8> =
        (0..len).map(|_| if random.below(100) < percent { 1 << random.below(8) } else { 0 }).collect();
    let positions: Vec<usize> = (0..len).filter(|&i| flags[i] != 0).collect();
    let keep = Array::from_slice(device, len, &flags)?;
    assert_same(&select_positions(&keep)?.to_vec()?, &positions);
    let kept = select(&Array::from_fn(device, len, element)?, &keep)?;
    assert_same(&kept.to_vec()?, &Vec::from_iter(positions.into_iter().map(element)));
    Ok(())
}

fn at_every_edge(device: &Device) -> Result<()> {
    for len in sizes_around(&[32, 128, 1024, 8192]).into_iter().chain([40_000]) {
        for percent in [0, 40, 100] {
            check(device, len, percent, |i| i as f64)?;
        }
    }
    Ok(())
}

fn elements_of_any_size(device: &Device) -> Result<()> {
    check(device, 2500, 50, |i| i as u16)?;
    check(device, 2500, 50, |i| [i as f32, 1.0, -(i as f32)])?;
    check(device, 2500, 50, |i| [i, !i])?;
    check(device, 2500, 50, |_| ())
}

fn views_with_strides(device: &Device) -> Result<()> {
    let table = Array::from_fn(device, [2000, 3], |[i, j]| [i as u32, j as u32])?;
    let flags = Array::from_fn(device, 4000, |i| u8::from(i % 3 == 0))?;
    let kept =
        select(&table.view().index_axis(1, 1)?, &flags.view().slice_strided([Step(1..4000_usize, 2)])?)?;
    assert_same(&kept.to_vec()?, &Vec::from_iter((1..2000).step_by(3).map(|i| [i, 1])));
    Ok(())
}

fn mismatched_arrays(device: &Device) -> Result<()> {
    let elements = Array::<f32, 1>::zeros(device, 3)?;
    assert_error!(select(&elements, &Array::zeros(device, 4)?), Error::ShapeMismatch { .. }, "[3]", "[4]");
    assert_error!(select(&elements, &Array::zeros(&Device::cpu(), 3)?), Error::WrongDevice { .. }, "select");
    Ok(())
}

fn large_selection_past_32_bit_positions(device: &Device) -> Result<()> {
    let (mut flags, set) = (Array::zeros(device, (1_usize << 32) + 5)?, [3, 1 << 31, (1_usize << 32) + 4]);
    set.iter().zip(7..).try_for_each(|(&position, flag)| flags.set(position, flag))?;
    assert_eq!(select_positions(&flags)?.to_vec()?, set);
    assert_eq!(select(&flags, &flags)?.to_vec()?, [7, 8, 9]);
    Ok(())
}
