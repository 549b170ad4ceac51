use warpweft::{Array, Device, FaultCause, Fortran, Result};
use warpweft_conformance::{GPU, fault_of};
use warpweft_conformance_kernels::forms::*;

cases![
    any_bounds_give_the_same_result,
    fields_a_power_of_two_apart,
    the_first_bad_index_is_reported,
    scratch_of_many_shapes,
    large_offsets_do_not_wrap on GPU,
];

fn link(i: isize, k: usize) -> i32 {
    (7 * i + 3 * k as isize).rem_euclid(50) as i32
}

fn value(row: isize, k: isize) -> f64 {
    (row * 100 + k) as f64
}

fn running_sum(i: isize, k: usize) -> f64 {
    (0..=k).map(|m| value(link(i, m) as isize, m as isize)).sum::<f64>() - 0.5 * k as f64
}

/// Arrays that start at 0 take a narrow form of the kernel, and others the general one.
fn any_bounds_give_the_same_result(device: &Device) -> Result<()> {
    for (first, first_row) in [(0, 0), (-3, 0), (0, -2), (1 << 40, 0)] {
        let range = first..first + 300;
        let links = Array::from_fn(device, range.clone(), |i| std::array::from_fn(|k| link(i, k)))?;
        let x = Array::from_fn(device, Fortran([first_row..50, 0..20]), |[row, k]| value(row, k))?;
        let table = Array::from_fn(device, 20, |k| [k as f64, 0.5])?;
        let mut out = Array::filled(device, [range.clone(), 0..20], f64::NAN)?;
        device.run(running_sums, range.clone(), (&mut out, &links, &x, &table))?;
        let expected: Vec<_> = range.flat_map(|i| (0..20).map(move |k| running_sum(i, k))).collect();
        assert_eq!(out.to_vec()?, expected, "from {first} and {first_row}");
    }
    Ok(())
}

/// The CPU works on a packed copy of such parts, and must put back what the kernel leaves alone.
fn fields_a_power_of_two_apart(device: &Device) -> Result<()> {
    let links = Array::from_fn(device, 0..512_isize, |i| std::array::from_fn(|k| link(i, k)))?;
    let x = Array::from_fn(device, [0..50_isize, 0..20], |[row, k]| value(row, k))?;
    let table = Array::from_fn(device, 20, |k| [k as f64, 0.5])?;
    let mut out = Array::from_fn(device, Fortran([0..512_isize, 0..22]), |[i, k]| -value(i, k))?;
    device.run(running_sums, 3..500, (&mut out, &links, &x, &table))?;
    for (position, found) in out.to_vec()?.into_iter().enumerate() {
        let (i, k) = ((position % 512) as isize, position / 512);
        let is_written = (3..500).contains(&i) && k < 20;
        assert_eq!(found, if is_written { running_sum(i, k) } else { -value(i, k as isize) }, "[{i}, {k}]");
    }
    Ok(())
}

fn the_first_bad_index_is_reported(device: &Device) -> Result<()> {
    let x = Array::filled(device, [50, 20], 1.0)?;
    let fault = |bad_links: &[usize], table_len: usize, out_len: usize| -> Result<_> {
        let links = std::array::from_fn(|k| if bad_links.contains(&k) { -1 - k as i32 } else { 49 });
        let (links, table) = (Array::filled(device, 1, links)?, Array::filled(device, table_len, [1.0; 2])?);
        let mut out = Array::zeros(device, [1, out_len])?;
        let fault = fault_of(device, device.run(running_sums, 0..1, (&mut out, &links, &x, &table)));
        let FaultCause::OutOfBounds { index, shape, .. } = fault.cause else { panic!("{fault}") };
        assert_eq!(fault.file, FILE);
        Ok((fault.line - GATHER_LINE, index, shape))
    };
    for k in 0..20 {
        let signed = k as isize;
        assert_eq!(fault(&[k, 19], 0, 0)?, (0, vec![-1 - signed, signed], vec![50, 20]));
        assert_eq!(fault(&[], k, k)?, (4, vec![signed], vec![k]));
        assert_eq!(fault(&[], k + 1, k)?, (5, vec![signed], vec![k]));
    }
    Ok(())
}

/// A GPU compiles the first few for their shapes, and runs the others in one general copy.
fn scratch_of_many_shapes(device: &Device) -> Result<()> {
    let shapes = [[8, 8], [8, 9], [1, 1], [33, 40], [9, 8], [3, 700], [8, 8], [17, 5], [33, 40]];
    for [rows, columns] in shapes {
        let a = Array::from_fn(device, [2, rows, columns], |[t, i, j]| (t * 100_000 + i * 1000 + j) as u32)?;
        let mut out = Array::zeros(device, [2, columns, rows])?;
        if columns == 9 {
            let fault = fault_of(device, device.run(transpose, 2, (&mut out, [rows, 8], &a)));
            let is_exact = |index: &[isize], shape: &[usize]| index[1] == 8 && shape == [rows, 8];
            assert!(
                matches!(&fault.cause, FaultCause::OutOfBounds { index, shape, .. } if is_exact(index, shape)),
                "{fault}"
            );
            assert_eq!(fault.line, SCRATCH_LINE);
        }
        device.run(transpose, 2, (&mut out, [rows, columns], &a))?;
        let expected =
            Array::from_fn(device, [2, columns, rows], |[t, j, i]| (t * 100_000 + i * 1000 + j) as u32)?;
        assert_eq!(out.to_vec()?, expected.to_vec()?, "{rows} × {columns}");
    }
    Ok(())
}

/// Every extent and stride fits 31 bits, and the last matrix lies beyond 2³² elements.
fn large_offsets_do_not_wrap(device: &Device) -> Result<()> {
    let (teams, side) = (17, 1 << 14);
    let mut a = Array::zeros(device, [teams, side, side])?;
    a.set([teams - 1, 1, 0], 7)?;
    let mut out = Array::zeros(device, [teams, 2, 2])?;
    device.run(transpose, teams, (&mut out, [2, 2], &a))?;
    assert_eq!((out.get([teams - 1, 0, 1])?, out.to_vec()?.iter().sum::<u32>()), (7, 7));
    Ok(())
}
