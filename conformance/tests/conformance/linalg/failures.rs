//! Matrices that cannot be factored, and arguments that do not fit.

use super::factorisations::check_qr;
use super::reference::Matrix;
use warpweft::linalg::{self, Cholesky, Lu, Qr};
use warpweft::{Array, Device, Error, Result};
use warpweft_conformance::Random;

cases![
    lu_of_a_singular_matrix_names_the_pivot,
    cholesky_names_the_first_pivot_that_is_not_positive,
    dependent_columns_factor_but_do_not_solve,
    nan_and_infinity_are_errors,
    mismatches_are_errors,
];

const N: usize = 70;

/// A symmetric positive definite matrix, but for the elements that `change` gives.
fn changed(change: impl Fn(usize, usize) -> Option<f64>) -> Matrix {
    let noise = Matrix::random([N, N], &mut Random(6));
    Matrix::from_fn([N, N], |i, j| {
        change(i, j).unwrap_or(if i == j { N as f64 } else { noise.at(i.max(j), i.min(j)) })
    })
}

fn lu_of_a_singular_matrix_names_the_pivot(device: &Device) -> Result<()> {
    let doubled = Array::from_slice(device, [2, 2], &[1.0_f32, 2.0, 2.0, 4.0])?;
    assert_error!(Lu::new(&doubled), Error::Singular { pivot: 1, .. }, "singular", "pivot 1");
    for column in [0, 31, 32, N - 1] {
        let a = changed(|_, j| (j == column).then_some(0.0)).on::<f64>(device)?;
        assert_error!(linalg::inverse(&a), Error::Singular { .. }, &format!("pivot {column} "));
        assert_eq!(linalg::determinant(&a)?, 0.0);
    }
    Ok(())
}

fn cholesky_names_the_first_pivot_that_is_not_positive(device: &Device) -> Result<()> {
    for pivot in [0, 63, 64, N - 1] {
        let a = changed(|i, j| (i == j && i >= pivot).then_some(-1.0)).on::<f64>(device)?;
        assert_error!(
            Cholesky::new(&a),
            Error::NotPositiveDefinite { .. },
            "not positive definite",
            &format!("pivot {pivot} ")
        );
    }
    let semidefinite = Array::filled(device, [3, 3], 1.0_f32)?;
    assert_error!(Cholesky::new(&semidefinite), Error::NotPositiveDefinite { pivot: 1, .. });
    Ok(())
}

fn dependent_columns_factor_but_do_not_solve(device: &Device) -> Result<()> {
    let (full, b) = (changed(|_, _| None), Array::filled(device, N, 1.0)?);
    let repeated = changed(|i, j| (j == 40).then(|| 3.0 * full.at(i, 2)));
    assert_error!(check_qr::<f64>(device, &repeated)?.solve(&b), Error::Singular { pivot: 40, .. });
    assert_error!(
        check_qr::<f64>(device, &Matrix::from_fn([N, 2], |_, _| 0.0))?.solve(&b),
        Error::Singular { pivot: 0, .. }
    );
    Ok(())
}

fn nan_and_infinity_are_errors(device: &Device) -> Result<()> {
    for (value, place) in
        [(f64::NAN, (66, 3)), (f64::INFINITY, (66, 3)), (f64::NAN, (0, 0)), (f64::INFINITY, (69, 69))]
    {
        let a = changed(|i, j| ((i, j) == place).then_some(value)).on::<f64>(device)?;
        assert_error!(Cholesky::new(&a), Error::NotPositiveDefinite { .. }, &format!("pivot {} ", place.0));
        assert_error!(Lu::new(&a), Error::NotFinite { .. }, "NaN");
        assert_error!(linalg::determinant(&a.view().transposed()), Error::NotFinite { .. });
        assert_error!(Qr::new(&a), Error::NotFinite { .. }, &format!("pivot {} ", place.1));
    }
    Ok(())
}

fn mismatches_are_errors(device: &Device) -> Result<()> {
    let (square, wide) = (Matrix::identity(2).on::<f64>(device)?, Array::filled(device, [2, 3], 1.0)?);
    let (long, elsewhere) = (Array::zeros(device, 5)?, Array::zeros(&Device::cpu(), 2)?);
    assert_error!(Cholesky::new(&wide), Error::Invalid { .. }, "[2, 3]", "not square");
    assert_error!(linalg::inverse(&wide), Error::Invalid { .. }, "[2, 3]", "not square");
    assert_error!(Qr::new(&wide)?.determinant(), Error::Invalid { .. }, "[2, 3]", "not square");
    assert_error!(Qr::new(&wide)?.solve(&square), Error::Invalid { .. }, "least_squares");
    for outcome in [
        linalg::solve(&square, &long),
        linalg::least_squares(&square, &long),
        Cholesky::new(&square)?.solve(&long),
        Lu::new(&square)?.solve(&long),
        Qr::new(&square)?.solve(&long),
    ] {
        assert_error!(outcome, Error::ShapeMismatch { .. }, "[2, 2]", "[5]");
    }
    assert_error!(linalg::solve(&square, &elsewhere), Error::WrongDevice { .. });
    Ok(())
}
