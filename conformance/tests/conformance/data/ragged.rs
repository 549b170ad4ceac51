use warpweft::{Array, ColumnMajor, Device, DynamicRagged, Error, FaultCause, Growable, Ragged, Result};
use warpweft::{Scalar, Step};
use warpweft_conformance::fault_of;
use warpweft_conformance_kernels::ragged::*;

cases![
    lengths_come_from_the_device,
    many_rows_and_none,
    columns_of_structs,
    bad_indices_give_index_and_shape,
    no_push_is_lost,
    a_push_too_many_names_the_row,
    capacities_may_differ,
    loops_resize_their_own_row,
    lists_grow,
    impossible_sizes_are_errors,
    graphs_change_lengths,
];

fn computed_lengths(device: &Device, lines: usize) -> Result<Array<u32, 1>> {
    let mut lengths = Array::zeros(device, lines)?;
    device.run(choose_lengths, lines, (&mut lengths,))?;
    Ok(lengths)
}

fn sorted(mut values: Vec<u32>) -> Vec<u32> {
    values.sort_unstable();
    values
}

fn lengths_come_from_the_device(device: &Device) -> Result<()> {
    let mut array = Ragged::from_lengths(&computed_lengths(device, 3)?)?;
    assert_eq!(array.offsets().to_vec()?, [0, 2, 2, 5]);
    assert_error!(array.get([1, 0]), Error::OutOfBounds { .. }, "[1, 0]", "shape [3, 0]");
    assert_error!(device.run(element, (), (&array, [1, 0])), Error::Fault(_), "[1, 0]", "shape [3, 0]");

    device.run(number_row, array.rows(), (&mut array, 0))?;
    array.set([0, 1], 7)?;
    assert_eq!(array.to_device(&Device::cpu())?.to_vecs()?, [vec![0, 7], vec![], vec![20, 21, 22]]);
    assert_eq!((array.get([2, 1])?, device.run(element, (), (&array, [2, 2]))?), (21, 22));
    assert_eq!(array.row(2)?.to_vec()?, [20, 21, 22]);
    assert_eq!(array.transposed().get([1, 0])?, 7);

    let one_based = Array::from_slice(device, 1..=5, &[1, 9, 2, 9, 3])?;
    let stepped = one_based.view().slice_strided([Step(1..=5, 2)])?.with_lower_bounds([-1])?;
    assert_eq!(Ragged::<u8>::from_lengths(&stepped)?.offsets().to_vec()?, [0, 1, 3, 6]);
    Ok(())
}

fn many_rows_and_none(device: &Device) -> Result<()> {
    for rows in [0, 1, 10_001] {
        let mut array = Ragged::from_lengths(&computed_lengths(device, rows)?)?;
        device.run(number_row, rows, (&mut array, 0))?;
        let row = |i: u32| Vec::from_iter((0..(2 + 3 * i) % 5).map(|j| 10 * i + j));
        let expected: Vec<_> = (0..rows as u32).map(row).collect();
        assert_eq!(array.to_vecs()?, expected);
        let total: u64 = expected.iter().flatten().map(|&value| u64::from(value)).sum();
        assert_eq!(device.run(sum_rows, rows, (&Ragged::from_slices(device, &expected)?,))?, total);
    }
    let mut none = DynamicRagged::<u32>::new(device, 0, 5)?;
    none.clear()?;
    assert!(none.lengths()?.is_empty() && none.to_ragged()?.values().is_empty());
    Ok(())
}

fn columns_of_structs(device: &Device) -> Result<()> {
    let mut bonds = Ragged::from_lengths(&computed_lengths(device, 4)?)?;
    device.run(bond_column, 4, (&mut bonds,))?;
    assert_eq!(bonds.get([1, 2])?, Bond { direction: [1.0; 3], other: 2 });
    assert_eq!((bonds.columns(), bonds.column(3)?.len()), (4, 1));
    assert_eq!(device.run(bond_partner, (), (&bonds, [0, 3]))?, 3);
    assert_error!(device.run(bond_partner, (), (&bonds, [2, 0])), Error::Fault(_), "[2, 0]", "shape [2, 4]");
    assert_error!(bonds.get([2, 0]), Error::OutOfBounds { .. }, "[2, 0]", "shape [2, 4]");
    Ok(())
}

fn bad_indices_give_index_and_shape(device: &Device) -> Result<()> {
    let mut array = Ragged::from_slices(device, &[&[1, 2][..], &[3]])?;
    for (index, shape) in [([0, 2], "[2, 2]"), ([1, -1], "[2, 1]"), ([2, 0], "[2, 0]"), ([-1, 0], "[2, 0]")] {
        let read = device.run(element, (), (&array, index));
        assert_error!(read, Error::Fault(_), &format!("index {index:?}"), &format!("shape {shape}"));
    }
    let fault = fault_of(device, device.run(number_row, 1..2, (&mut array, 1)));
    assert!(fault.file.ends_with("ragged.rs"), "{fault}");
    assert_eq!(fault.cause.to_string(), "index [1, 1] is outside the array of shape [2, 1]");
    assert_error!(device.run(sum_rows, 3, (&array,)), Error::Fault(_), "index [2]", "shape [2]");
    assert_error!(device.run(number_row, 3, (&mut array, 0)), Error::OutOfBounds { .. }, "shape [2]");
    assert_error!(array.row(2), Error::OutOfBounds { .. }, "shape [2]");
    assert_error!(array.set([usize::MAX, 0], 0), Error::OutOfBounds { .. });
    assert_error!(Device::cpu().run(sum_rows, 2, (&array,)), Error::WrongDevice { .. });

    let mut classes = DynamicRagged::new(device, 2, 9)?;
    let fault = fault_of(device, device.run(push_by_residue, 2..3, (&mut classes, 3)));
    assert_eq!(fault.cause.to_string(), "index [2] is outside the array of shape [2]");
    // Spare room is not part of a row.
    assert_error!(device.run(element, (), (&classes, [0, 0])), Error::Fault(_), "shape [2, 0]");
    assert_error!(classes.get([0, 0]), Error::OutOfBounds { .. }, "shape [2, 0]");
    Ok(())
}

fn no_push_is_lost(device: &Device) -> Result<()> {
    let n = 60_000;
    for rows in [1, 3] {
        let mut classes = DynamicRagged::new(device, rows as usize, n / rows)?;
        device.run(push_by_residue, n, (&mut classes, rows))?;
        for (residue, row) in (0..).zip(classes.to_vecs()?) {
            assert_eq!(sorted(row), Vec::from_iter((residue..n).step_by(rows as usize)));
        }
    }
    Ok(())
}

fn a_push_too_many_names_the_row(device: &Device) -> Result<()> {
    let mut classes = DynamicRagged::new(device, 3, 1000)?;
    let fault = fault_of(device, device.run(push_by_residue, 1..3002, (&mut classes, 3)));
    assert!(matches!(fault.cause, FaultCause::Full { row: Some(1), capacity: 1000, .. }), "{fault}");
    assert!(fault.file.ends_with("ragged.rs"), "{fault}");
    assert_eq!(fault.cause.to_string(), "row 1 is full: its capacity is 1000");
    assert_eq!(classes.row(1)?.len(), 1000);

    // Many too many, all at once.
    classes.clear()?;
    fault_of(device, device.run(push_by_residue, 1..20_000, (&mut classes, 1)));
    assert_eq!(classes.lengths()?.to_vec()?, [1000, 0, 0]);
    let kept = sorted(classes.row(0)?.to_vec()?);
    assert!(kept[0] > 0 && kept.is_sorted_by(|a, b| a < b));
    Ok(())
}

fn capacities_may_differ(device: &Device) -> Result<()> {
    let mut columns = DynamicRagged::<u32, ColumnMajor>::with_capacities(&computed_lengths(device, 3)?)?;
    assert_eq!(device.run(offer_to_column, 5000, (&mut columns, 0))?, 4998);
    assert_eq!(device.run(offer_to_column, 5000, (&mut columns, 1))?, 5000);
    device.run(extend_column, 2..3, (&mut columns,))?;
    assert_eq!(columns.try_clone()?.lengths()?.to_vec()?, [2, 0, 1]);
    assert_eq!((columns.get([0, 2])?, columns.column(2)?.to_vec()?), (3, vec![3]));
    let fault = fault_of(device, device.run(extend_column, 1, (&mut columns,)));
    assert_eq!(fault.cause.to_string(), "column 0 is full: its capacity is 2");
    Ok(())
}

fn loops_resize_their_own_row(device: &Device) -> Result<()> {
    let mut array = DynamicRagged::new(device, 4, 4)?;
    device.run(push_and_pop, 4, (&mut array,))?;
    assert_eq!(array.to_vecs()?, [vec![0], vec![1], vec![0, 3], vec![0, 1, 5]]);
    let fault = fault_of(device, device.run(push_and_pop, 2..3, (&mut array,)));
    assert_eq!(fault.cause.to_string(), "row 2 is full: its capacity is 4");
    assert_eq!(array.lengths()?.to_vec()?, [1, 1, 2, 3]);

    device.run(clear_row, Step(0..4, 3), (&mut array,))?;
    device.run(number_row, 4, (&mut array, 0))?;
    let packed = array.to_ragged()?;
    assert_eq!(
        (packed.offsets().to_vec()?, packed.values().to_vec()?),
        (vec![0, 0, 1, 3, 3], vec![10, 20, 21])
    );
    assert_eq!(device.run(sum_rows, 4, (&array,))?, 51);

    let mut many = DynamicRagged::new(device, 5000, 2)?;
    device.run(push_by_residue, 10_000, (&mut many, 5000))?;
    device.run(clear_row, 1..5000, (&mut many,))?;
    assert_eq!(device.run(sum_rows, 5000, (&many,))?, 5000);
    Ok(())
}

fn lists_grow(device: &Device) -> Result<()> {
    let (mut list, mut indices) = (Growable::with_capacity(device, 0)?, Array::zeros(device, 5000)?);
    assert!(list.is_empty()?);
    list.extend_from_slice(&[7, 8])?;
    list.reserve(5000)?;
    device.run(append, 5000, (&mut indices, &mut list))?;
    let values = list.to_vec()?;
    assert_eq!((values.len(), &values[..2]), (5002, &[7, 8][..]));
    assert!((0..).zip(indices.to_vec()?).all(|(n, index)| values[index] == n));

    let fault = fault_of(device, device.run(append, 5000, (&mut indices, &mut list)));
    assert_eq!(fault.cause.to_string(), "the array is full: its capacity is 5002");
    assert_eq!(list.to_vec()?, values);
    list.extend_from_slice(&[9])?;
    assert_eq!((list.len()?, list.capacity()), (5003, 10_004));

    list.truncate(2)?;
    list.truncate(9)?;
    list.view_mut()?.set(0, 1)?;
    assert_eq!(device.run(sum_list, (), (&list,))?, 9);
    Ok(())
}

fn impossible_sizes_are_errors(device: &Device) -> Result<()> {
    assert_error!(DynamicRagged::<f64>::new(device, usize::MAX, 0), Error::ShapeOverflow { .. });
    assert_error!(DynamicRagged::<f64>::new(device, 1 << 40, u32::MAX), Error::ShapeOverflow { .. });
    let lengths = Array::filled(device, 4096, u32::MAX)?;
    assert_error!(Ragged::<f64>::from_lengths(&lengths), Error::OutOfMemory { .. }, "140737488322560");
    let mut list = Growable::with_capacity(device, 1)?;
    list.extend_from_slice(&[1_u8])?;
    assert_error!(list.reserve(usize::MAX), Error::ShapeOverflow { .. });
    assert_eq!(list.to_vec()?, [1]);
    Ok(())
}

fn graphs_change_lengths(device: &Device) -> Result<()> {
    let (mut list, mut indices) = (Growable::with_capacity(device, 8)?, Array::zeros(device, 4)?);
    let mut sum = Scalar::new(device, 0)?;
    let mut push = device.record(|graph| {
        graph.run(append, 4, (&mut indices, &mut list))?;
        graph.run_into(sum_list, (), (&list,), &mut sum)
    })?;
    let mut clear = device.record(|graph| graph.run(clear_row, 1, (&mut list,)))?;
    for (len, total) in [(4, 6), (8, 12)] {
        push.replay()?;
        assert_eq!((list.len()?, sum.get()?), (len, total));
    }
    assert_error!(list.reserve(1), Error::Invalid { .. }, "graph");
    clear.replay()?;
    list.extend_from_slice(&[100])?;
    push.replay()?;
    assert_eq!((list.len()?, sum.get()?), (5, 106));
    drop((push, clear));
    list.reserve(100)?;
    assert_eq!(sorted(list.to_vec()?), [0, 1, 2, 3, 100]);
    Ok(())
}
