use warpweft::{Array, Csc, Csr, Device, Error, Fortran, Result, SPARSE_LIMIT, Step};
use warpweft_conformance_kernels::sparse::*;

cases![
    triplets_are_sorted_and_summed,
    bad_parts_name_the_line,
    limits_are_checked,
    empty_matrices_work,
    conversions_keep_the_matrix,
    kernels_read_lines_and_entries,
    loops_change_their_own_line,
    bad_indices_give_index_and_shape,
    graphs_keep_a_matrix,
];

const DENSE: [f64; 12] = [1., 0., 2., 0., 0., 0., 0., 0., 0., 3., 4., 5.];

fn example(device: &Device) -> Result<Csr<f64>> {
    Csr::from_dense(&Array::from_slice(device, [3, 4], &DENSE)?)
}

fn triplets_are_sorted_and_summed(device: &Device) -> Result<()> {
    let a = Csr::from_triplets(device, [1, 3], [(0, 2, 4.0), (0, 1, 1.0), (0, 1, 2.0)])?;
    assert_eq!(a.indices().to_vec()?, [1, 2]);
    assert_eq!(a.values().to_vec()?, [3.0, 4.0]);

    let in_order = [1e16, 1.0, -1e16].map(|value| (1, 0, value));
    let b = Csc::from_triplets(device, [2, 2], in_order)?;
    assert_eq!(b.to_triplets()?, [(1, 0, 0.0)]);
    let pairs = [(0, 0, [1_u8, 2]), (0, 0, [3, 4])];
    let last = Csr::from_triplets_with(device, [1, 1], pairs, |_, later| later)?;
    assert_eq!(last.get([0, 0])?, Some([3, 4]));

    assert_error!(
        Csc::from_triplets(device, [2, 3], [(0, 0, 1), (2, 1, 1)]),
        Error::OutOfBounds { .. },
        "triplet 1",
        "[2, 1]",
        "shape [2, 3]"
    );
    Ok(())
}

fn bad_parts_name_the_line(device: &Device) -> Result<()> {
    let bad: [(&[u32], &[u32], &str); 8] = [
        (&[0, 1, 2], &[0, 3], "row 1 has column 3"),
        (&[0, 2, 2], &[2, 1], "row 0 has column 1 after column 2"),
        (&[0, 0, 2], &[1, 1], "row 1 has column 1 after column 1"),
        (&[0, 3, 2], &[0, 1], "row 0 runs from entry 0 to 3"),
        (&[1, 1, 2], &[0, 1], "from 1 to 2"),
        (&[0, 1, 1], &[0, 1], "from 0 to 1"),
        (&[], &[0, 1], "need 3 offsets, not 0"),
        (&[0, 1, 1], &[0], "1 indices and 2 values"),
    ];
    for (offsets, indices, words) in bad {
        let made = Csr::from_parts(device, [2, 3], offsets, indices, &[1, 2]);
        assert_error!(made, Error::Invalid { .. }, words);
    }
    assert_error!(
        Csc::from_parts(device, [2, 3], &[0, 2, 1, 2], &[0, 1], &[1, 2]),
        Error::Invalid { .. },
        "column 1 runs from entry 2 to 1"
    );
    Ok(())
}

fn limits_are_checked(device: &Device) -> Result<()> {
    for shape in [[SPARSE_LIMIT + 1, 1], [1, usize::MAX]] {
        let made = Csr::<f32>::from_triplets(device, shape, []);
        assert_error!(made, Error::Invalid { .. }, "2147483647");
        let made = Csc::<f32>::from_parts(device, shape, &[0, 0], &[], &[]);
        assert_error!(made, Error::Invalid { .. }, "2147483647");
    }
    let endless = Csr::from_triplets(device, [1, 1], std::iter::repeat((0, 0, 1)));
    assert_error!(endless, Error::Invalid { .. }, "entries");
    let last = SPARSE_LIMIT - 1;
    let wide = Csr::from_triplets(device, [1, SPARSE_LIMIT], [(0, last, 7)])?;
    assert_eq!(wide.get([0, last])?, Some(7));
    Ok(())
}

fn empty_matrices_work(device: &Device) -> Result<()> {
    for shape @ [rows, columns] in [[0, 0], [0, 3], [3, 0], [2, 2]] {
        let mut a = Csr::from_dense(&Array::<f64, 2>::zeros(device, shape)?)?;
        device.run(add_column_numbers, rows, (&mut a,))?;
        let b = a.to_csc()?;
        assert_eq!(b.offsets().to_vec()?, vec![0; columns + 1]);
        assert_eq!(b.to_dense()?.to_vec()?, vec![0.0; rows * columns]);
    }
    Ok(())
}

fn conversions_keep_the_matrix(device: &Device) -> Result<()> {
    let a = example(device)?;
    assert_eq!((a.shape(), a.nnz()), ([3, 4], 5));
    assert_eq!((a.row(0)?, a.row(1)?), (vec![(0, 1.0), (2, 2.0)], vec![]));
    let b = a.to_csc()?;
    assert_eq!(b.offsets().to_vec()?, [0, 1, 2, 4, 5]);
    assert_eq!(b.column(2)?, [(0, 2.0), (2, 4.0)]);
    assert_eq!((b.get([2, 1])?, b.get([1, 2])?), (Some(3.0), None));
    assert_eq!(b.to_csr()?.to_parts()?, a.to_parts()?);
    assert_eq!(b.to_device(&Device::cpu())?.to_dense()?.to_vec()?, DENSE);

    let mut fortran = Array::zeros(device, Fortran([1..=3, 1..=4]))?;
    fortran.copy_from(&a.to_dense()?)?;
    assert_eq!(Csc::from_dense(&fortran)?.to_parts()?, b.to_parts()?);
    let transpose = Csr::from_dense(&fortran.transposed())?;
    assert_eq!(b.transposed().to_triplets()?, transpose.to_triplets()?);
    Ok(())
}

fn kernels_read_lines_and_entries(device: &Device) -> Result<()> {
    let a = example(device)?;
    let b = a.to_csc()?;
    let mut x = Array::zeros(device, 4)?;
    device.run(column_sums, 4, (&mut x, &b))?;
    assert_eq!(x.to_vec()?, [1.0, 3.0, 6.0, 5.0]);
    let mut y = Array::zeros(device, 3)?;
    device.run(multiply, 3, (&mut y, &a, &x))?;
    assert_eq!(y.to_vec()?, [13.0, 0.0, 58.0]);
    let mut dense = Array::filled(device, [3, 4], 9.0)?;
    device.run(look_up, [3, 4], (&mut dense, &a, &b))?;
    assert_eq!(dense.to_vec()?, DENSE);
    Ok(())
}

fn loops_change_their_own_line(device: &Device) -> Result<()> {
    let n = 3000;
    let band = |i: usize| (i.saturating_sub(i % 4)..=i).map(move |j| (i, j, 1.0));
    let mut a = Csr::from_triplets(device, [n, n], (0..n).flat_map(band))?;
    device.run(add_column_numbers, Step(1..n, 2), (&mut a,))?;
    let mut b = a.to_csc()?;
    device.run(negate_diagonal, n, (&mut b,))?;
    for (i, j, value) in b.to_triplets()? {
        let expected = (1 + i % 2 * j) as f64;
        assert_eq!(value, if i == j { -expected } else { expected });
    }
    assert_error!(
        device.run(add_column_numbers, n + 1, (&mut a,)),
        Error::OutOfBounds { .. },
        "shape [3000]"
    );
    Ok(())
}

fn bad_indices_give_index_and_shape(device: &Device) -> Result<()> {
    let a = example(device)?;
    let b = a.to_csc()?;
    assert_error!(b.get([3, 0]), Error::OutOfBounds { .. }, "[3, 0]", "[3, 4]");
    assert_error!(a.row(usize::MAX), Error::OutOfBounds { .. }, "shape [3]");
    for (row, words) in [(3, "index [3]"), (-1, "index [-1]")] {
        let length = device.run(row_length, 1, (&a, row));
        assert_error!(length, Error::Fault(_), words, "shape [3]");
    }
    let mut dense = Array::zeros(device, [4, 4])?;
    let launch = device.run(look_up, [3..4, 1..2], (&mut dense, &a, &b));
    assert_error!(launch.and_then(|()| device.sync()), Error::Fault(_), "index [3, 1]", "shape [3, 4]");
    assert_error!(Device::cpu().run(row_length, 1, (&a, 0)), Error::WrongDevice { .. });
    assert_eq!(device.run(row_length, 1, (&a, 2))?, 3);
    Ok(())
}

fn graphs_keep_a_matrix(device: &Device) -> Result<()> {
    let (b, mut sums) = (example(device)?.to_csc()?, Array::zeros(device, 4)?);
    let mut graph = device.record(|graph| graph.run(column_sums, 4, (&mut sums, &b)))?;
    let held = device.bytes_in_use();
    drop(b);
    assert_eq!(device.bytes_in_use(), held);
    graph.replay()?;
    assert_eq!(sums.to_vec()?, [1.0, 3.0, 6.0, 5.0]);
    Ok(())
}
