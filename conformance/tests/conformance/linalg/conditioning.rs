//! Rank, scale and condition: what is singular is refused, and what is only badly scaled is solved.

use super::reference::Matrix;
use warpweft::linalg::{self, Cholesky, Lu, Qr};
use warpweft::{Array, Device, DeviceKind, Error, Real, Result, blas};
use warpweft_conformance::Random;

cases![
    well_known_singular_matrices,
    products_of_lower_rank_are_singular,
    the_scale_of_rows_and_columns_does_not_matter,
    weighted_fits_are_ordinary,
    heavy_rows_are_constraints,
    estimates_are_near_the_true_condition,
    hilbert_matrices_solve_until_they_are_singular,
    extreme_pivots,
    cholesky_takes_symmetric_and_lower_matrices,
    long_sums_keep_their_digits,
];

fn matrix<const M: usize, const N: usize>(device: &Device, rows: [[f64; N]; M]) -> Result<Array<f64, 2>> {
    Array::from_slice(device, [M, N], rows.as_flattened())
}

fn vector(device: &Device, elements: &[f64]) -> Result<Array<f64, 1>> {
    Array::from_slice(device, elements.len(), elements)
}

#[track_caller]
fn assert_near<T: Real>(found: Array<T, 1>, expected: &[f64], tolerance: f64) {
    let found: Vec<_> = found.to_vec().unwrap().into_iter().map(T::to_f64).collect();
    let near = found.iter().zip(expected).all(|(x, right)| (x - right).abs() <= tolerance * right.abs());
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// The emulator is slow, and runs the same kernels whatever the values.
fn rounds(device: &Device) -> usize {
    if device.kind() == DeviceKind::Emulated { 1 } else { 12 }
}

fn well_known_singular_matrices(device: &Device) -> Result<()> {
    let (counting, b) = (
        matrix(device, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]])?,
        vector(device, &[1.0, 0.0, 0.0])?,
    );
    assert_error!(linalg::solve(&counting, &b), Error::Singular { .. }, "singular");
    assert_error!(linalg::inverse(&counting), Error::Singular { .. });
    assert_error!(linalg::inverse(&matrix(device, [[49.0, 1.0]; 2])?), Error::Singular { pivot: 1, .. });
    assert_error!(
        Cholesky::new(&matrix(device, [[2.0; 2]; 2])?).and_then(|factors| factors.inverse()),
        Error::Singular { .. } | Error::NotPositiveDefinite { .. }
    );
    let (years, counts) = ([1990.0, 2001.0, 1985.0, 2010.0, 1999.0], [3.0, 1.0, 7.0, 4.0, 2.0]);
    let with_their_sum =
        matrix::<5, 3>(device, std::array::from_fn(|i| [years[i], counts[i], years[i] + counts[i]]))?;
    let b = vector(device, &[1.0, 2.0, 3.0, 4.0, 5.0])?;
    assert_error!(linalg::least_squares(&with_their_sum, &b), Error::Singular { .. });
    Ok(())
}

fn whole_numbers(shape: [usize; 2], random: &mut Random) -> Matrix {
    Matrix::from_fn(shape, |_, _| random.below(19) as f64 - 9.0)
}

fn products_of_lower_rank_are_singular(device: &Device) -> Result<()> {
    fn check<T: Real>(device: &Device, n: usize, random: &mut Random) -> Result<()> {
        let mut thin = |rows| whole_numbers([rows, n - 1], random);
        let (left, tall, right) = (thin(n), thin(3 * n), thin(n).transposed());
        let (square, tall) = (left.times(&right).on::<T>(device)?, tall.times(&right).on::<T>(device)?);
        let ones = |len: usize| Array::filled(device, len, T::ONE);
        assert_error!(linalg::solve(&square, &ones(n)?), Error::Singular { .. });
        assert_error!(linalg::least_squares(&tall, &ones(3 * n)?), Error::Singular { .. });
        assert_error!(linalg::least_squares(&tall.view().transposed(), &ones(n)?), Error::Singular { .. });
        assert_error!(
            Cholesky::new(&left.times(&left.transposed()).on::<T>(device)?)
                .and_then(|factors| factors.solve(&ones(n)?)),
            Error::Singular { .. } | Error::NotPositiveDefinite { .. }
        );
        Ok(())
    }
    let random = &mut Random(11);
    for n in [2, 3, 4, 5, 8, 20, 40].repeat(rounds(device)) {
        check::<f64>(device, n, random)?;
        check::<f32>(device, n, random)?;
    }
    Ok(())
}

/// D A E (E⁻¹ x) = D b, with a diagonally dominant A and scales of up to 10¹⁰⁰ apart.
fn the_scale_of_rows_and_columns_does_not_matter(device: &Device) -> Result<()> {
    let random = &mut Random(12);
    for (n, spreads) in
        [(2, [50.0, 50.0]), (7, [50.0, 0.0]), (7, [0.0, 50.0]), (35, [50.0, 50.0])].repeat(rounds(device))
    {
        let noise = Matrix::random([n, n], random);
        let a = Matrix::from_fn([n, n], |i, j| {
            noise.at(i.min(j), i.max(j)) + if i == j { n as f64 + 1.0 } else { 0.0 }
        });
        let [rows, columns] =
            spreads.map(|spread| Vec::from_iter((0..n).map(|_| 10_f64.powf(spread * random.signed()))));
        let b = a.times(&Matrix::from_fn([n, 1], |_, _| 1.0));
        let system = |rows: &[f64]| -> Result<_> {
            let scaled = Matrix::from_fn([n, n], |i, j| a.at(i, j) * (rows[i] * columns[j]));
            Ok((scaled.on::<f64>(device)?, Array::from_fn(device, n, |i| rows[i] * b.at(i, 0))?))
        };
        let (expected, (general, rhs)) =
            (Vec::from_iter(columns.iter().map(|scale| scale.recip())), system(&rows)?);
        assert_near(linalg::solve(&general, &rhs)?, &expected, 1e-11);
        assert_near(linalg::least_squares(&general, &rhs)?, &expected, 1e-11);
        let (symmetric, rhs) = system(&columns)?;
        assert_near(Cholesky::new(&symmetric)?.solve(&rhs)?, &expected, 1e-11);
    }
    Ok(())
}

fn weighted_fits_are_ordinary(device: &Device) -> Result<()> {
    let a = matrix(device, [[1e16, -1e15, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
    assert_near(linalg::least_squares(&a, &vector(device, &[0.0, 1.0, 1.0])?)?, &[0.1, 1.0, 1.0], 1e-14);
    // The line nearest to (1, 2) and (2, 6) among those through (0, 1).
    for weight in [1e9, 1e20, 1e100] {
        let a = matrix(device, [[1.0, 1.0], [weight, 0.0], [1.0, 2.0]])?;
        assert_near(linalg::least_squares(&a, &vector(device, &[2.0, weight, 6.0])?)?, &[1.0, 2.2], 1e-13);
    }
    Ok(())
}

/// Rows so heavy that they are constraints, in any places, beside the same fit with those solved for first.
fn heavy_rows_are_constraints(device: &Device) -> Result<()> {
    let random = &mut Random(14);
    for (m, n, heavy) in [(6, 3, 1), (9, 4, 3), (70, 35, 5)].repeat(rounds(device)) {
        // Heavy row i says that x[i] = 1.
        let (light, wanted) =
            (Matrix::random([m - heavy, n], random), Matrix::random([m - heavy, 1], random));
        let rest = Matrix::from_fn([m - heavy, n - heavy], |i, j| light.at(i, heavy + j));
        let left = wanted.minus(&light.times(&Matrix::from_fn([n, 1], |j, _| f64::from(j < heavy))));
        let cpu = Device::cpu();
        let fit = linalg::least_squares(&rest.on::<f64>(&cpu)?, &left.on(&cpu)?)?.to_vec()?;

        let weights = Vec::from_iter((0..heavy).map(|_| 10_f64.powf(60.0 + 40.0 * random.signed())));
        let turn = random.below(m);
        let element = |i: usize, of_heavy: &dyn Fn(usize) -> bool, of_light: &dyn Fn(usize) -> f64| match (i
            + turn)
            % m
        {
            i if i < heavy => weights[i] * f64::from(of_heavy(i)),
            i => of_light(i - heavy),
        };
        let a = Array::from_fn(device, [m, n], |[i, j]| element(i, &|i| i == j, &|i| light.at(i, j)))?;
        let b = Array::from_fn(device, m, |i| element(i, &|_| true, &|i| wanted.at(i, 0)))?;
        assert_near(linalg::least_squares(&a, &b)?, &[vec![1.0; heavy], fit].concat(), 1e-8);
    }
    Ok(())
}

/// As LAPACK's `latms`: Q S Qᵀ, with singular values that fall evenly from 1.
fn estimates_are_near_the_true_condition(device: &Device) -> Result<()> {
    let random = &mut Random(13);
    for (n, condition) in [(5, 1e3), (20, 1e8), (40, 1e12), (40, 1e2_f64)].repeat(rounds(device)) {
        let q = Matrix::of(&Qr::new(&Matrix::random([n, n], random).on::<f64>(&Device::cpu())?)?.q()?)?;
        let root =
            Matrix::from_fn([n, n], |i, j| q.at(i, j) * condition.powf(-0.5 * j as f64 / (n - 1) as f64));
        let a = root.times(&root.transposed()).on::<f64>(device)?;
        let estimates = [
            Lu::new(&a)?.reciprocal_condition()?,
            Cholesky::new(&a)?.reciprocal_condition()?,
            Qr::new(&a)?.reciprocal_condition()?,
        ];
        // Norms differ by up to n, and scaling may improve on the matrix.
        let is_near = |estimate: &f64| (0.5 / n as f64..100.0).contains(&(estimate * condition));
        assert!(estimates.iter().all(is_near), "{estimates:?} for {condition:e}");
    }
    Ok(())
}

fn hilbert_matrices_solve_until_they_are_singular(device: &Device) -> Result<()> {
    let hilbert = |n| Matrix::from_fn([n, n], |i, j| 1.0 / (i + j + 1) as f64);
    let sums = |a: &Matrix| vector(device, &a.times(&Matrix::from_fn([a.rows, 1], |_, _| 1.0)).values);
    let (a, b) = (hilbert(9).on(device)?, sums(&hilbert(9))?);
    for x in [linalg::solve(&a, &b)?, Cholesky::new(&a)?.solve(&b)?, linalg::least_squares(&a, &b)?] {
        assert_near(x, &[1.0; 9], 1e-3);
    }
    let (a, b) = (hilbert(14), sums(&hilbert(14))?);
    let factors = Lu::new(&a.on(device)?)?;
    assert_error!(factors.solve(&b), Error::Singular { .. }, "condition");
    let x = Matrix::of(&factors.solve_regardless(&b)?)?;
    a.times(&x).minus(&Matrix::of(&b)?).assert_small::<f64>(a.norm() * x.norm(), "Ax − b");
    Ok(())
}

fn extreme_pivots(device: &Device) -> Result<()> {
    let a = Array::from_slice(device, [2, 2], &[1.0, 0.0, 0.0, 1e-40_f32])?;
    let b = Array::from_slice(device, 2, &[1.0, 1e-40])?;
    for x in [linalg::solve(&a, &b)?, Cholesky::new(&a)?.solve(&b)?, linalg::least_squares(&a, &b)?] {
        assert_near(x, &[1.0; 2], 1e-4);
    }
    let (a, b) = (matrix(device, [[1e-100]])?, vector(device, &[1e300])?);
    for outcome in [linalg::solve(&a, &b), Cholesky::new(&a)?.solve(&b), linalg::least_squares(&a, &b)] {
        assert_error!(outcome, Error::NotFinite { .. }, "overflows");
    }
    assert_error!(
        linalg::determinant(&matrix(device, [[0.0, 1.0], [0.0, f64::NAN]])?),
        Error::NotFinite { .. }
    );
    Ok(())
}

fn cholesky_takes_symmetric_and_lower_matrices(device: &Device) -> Result<()> {
    let b = vector(device, &[3.0, 3.0])?;
    for upper in [0.0, 1.0, 1.0 + f64::EPSILON] {
        assert_near(
            Cholesky::new(&matrix(device, [[2.0, upper], [1.0, 2.0]])?)?.solve(&b)?,
            &[1.0; 2],
            1e-14,
        );
    }
    for [upper, lower] in [[1.0, 0.0], [1.001, 1.0], [f64::NAN, 1.0]] {
        let a = matrix(device, [[2.0, upper], [lower, 2.0]])?;
        assert_error!(Cholesky::new(&a), Error::NotSymmetric { row: 0, column: 1, .. }, "from_lower");
        assert_near(Cholesky::from_lower(&a)?.solve(&b)?, &[3.0 / (2.0 + lower); 2], 1e-14);
    }
    Ok(())
}

fn long_sums_keep_their_digits(device: &Device) -> Result<()> {
    let n = if device.kind() == DeviceKind::Emulated { 20_000 } else { 20_000_000 };
    let (tenths, ones) = (Array::filled(device, [n, 2], 0.1_f32)?, Array::filled(device, [1, n], 1.0)?);
    let mut means = Array::zeros(device, [1, 2])?;
    blas::gemm(1.0 / n as f32, &ones, &tenths, 0.0, &mut means)?;
    assert_near(means.reshape(2)?, &[0.1; 2], 1e-3);
    let (ones, mut means) = (ones.reshape(n)?, Array::zeros(device, 2)?);
    blas::gemv(1.0 / n as f32, &tenths.view().transposed(), &ones, 0.0, &mut means)?;
    assert_near(means, &[0.1; 2], 1e-3);
    let fit = linalg::least_squares(&ones.reshape([n, 1])?, &tenths.view().slice([0..n, 0..1])?)?;
    assert_near(fit.reshape(1)?, &[0.1], 1e-3);
    Ok(())
}
