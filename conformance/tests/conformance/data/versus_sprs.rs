//! Seeded sparse matrices, built and converted here and in sprs.

use sprs::{CsMat, CsMatI, TriMatI};
use warpweft::{Array, Csc, Csr, Device, Error, Result};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::sparse::multiply;

cases![conversions_agree, slices_and_oversized_matrices];

fn conversions_agree(device: &Device) -> Result<()> {
    for seed in 0..40 {
        let random = &mut Random(seed);
        let shape @ [rows, columns] = [1 + random.below(12), 1 + random.below(12)];
        // Positive whole numbers, so that sums are exact in any order and never cancel.
        let triplets: Vec<_> = (0..random.below(2 * rows * columns))
            .map(|_| (random.below(rows), random.below(columns), (1 + random.below(9)) as f64))
            .collect();
        let mut model = TriMatI::<f64, u32>::new((rows, columns));
        triplets.iter().for_each(|&(i, j, value)| model.add_triplet(i, j, value));
        let (by_row, by_column): (CsMatI<f64, u32>, CsMatI<f64, u32>) = (model.to_csr(), model.to_csc());

        let a = Csr::from_triplets(device, shape, triplets.clone())?;
        let b = Csc::from_triplets(device, shape, triplets)?;
        let dense = b.to_dense()?;
        assert_eq!(dense.to_ndarray()?, by_row.to_dense(), "seed {seed}");
        let (i, j) = (random.below(rows), random.below(columns));
        assert_eq!([a.get([i, j])?, b.get([i, j])?], [by_row.get(i, j).copied(); 2], "seed {seed}");
        assert!(a.row(i)?.into_iter().eq(by_row.outer_view(i).unwrap().iter().map(|(j, &value)| (j, value))));

        let x = ndarray::Array1::from_shape_fn(columns, |j| j as f64 - 3.0);
        let mut y = Array::zeros(device, rows)?;
        device.run(multiply, rows, (&mut y, &a, &Array::<f64, 1>::from_ndarray(device, &x)?))?;
        assert_eq!(y.to_ndarray()?, &by_row * &x, "seed {seed}");

        for source in [by_row.view(), by_column.view()] {
            assert_eq!(Csr::from_sprs(device, source)?.to_parts()?, a.to_parts()?, "seed {seed}");
            assert_eq!(Csc::from_sprs(device, source)?.to_parts()?, b.to_parts()?, "seed {seed}");
        }
        for ours in [&a, &b.to_csr()?, &Csr::from_dense(&dense)?] {
            assert_eq!(ours.to_sprs()?, by_row, "seed {seed}");
        }
        for ours in [&b, &a.to_csc()?, &Csc::from_dense(&dense)?] {
            assert_eq!(ours.to_sprs()?, by_column, "seed {seed}");
        }
        assert_eq!(a.transposed().to_csr()?.to_sprs()?, by_row.transpose_view().to_csr(), "seed {seed}");
    }
    Ok(())
}

fn slices_and_oversized_matrices(device: &Device) -> Result<()> {
    let identity = CsMat::<f64>::eye(4);
    let middle = Csr::from_sprs(device, identity.slice_outer(1..3))?;
    assert_eq!(middle.to_triplets()?, [(0, 1, 1.0), (1, 2, 1.0)]);
    let wide = CsMat::new((1, 1 << 33), vec![0, 1], vec![1 << 32], vec![1.0]);
    assert_error!(Csr::from_sprs(device, wide.view()), Error::Invalid { .. }, "8589934592 columns");
    Ok(())
}
