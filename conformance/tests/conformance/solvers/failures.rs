use super::problem::{METHODS, Method, Problem, assert_close};
use warpweft::solvers::Breakdown::{NotFinite, NotPositiveDefinite, ZeroDivisor};
use warpweft::solvers::{Stop, bicgstab, cg, cg_jacobi, cg_multi_shift, operator};
use warpweft::{Array, Device, Error, Result, blas};

cases![
    bicgstab_does_not_give_up_early,
    not_positive_definite,
    not_finite,
    a_nan_on_the_way_keeps_the_iterate,
    bicgstab_restarts_or_breaks_down,
    a_tolerance_below_rounding,
    a_singular_matrix,
    an_operators_error,
    bad_arguments,
];

fn not_positive_definite(device: &Device) -> Result<()> {
    let problem = Problem::dense([[1.0, 0.0], [0.0, -1.0]], [1.0; 2]);
    for method in [Method::Cg, Method::Jacobi, Method::MultiShift] {
        let (outcome, x) = problem.solve::<f64>(device, method, Stop::at(1e-10))?;
        assert_error!(
            outcome,
            Error::Breakdown { cause: NotPositiveDefinite, iterations: 0, residual: 1.0, .. },
            "not positive definite"
        );
        assert_eq!(x, [0.0; 2]);
    }
    let late = Problem::dense([[1.0, 2.0], [2.0, 1.0]], [1.0, 0.0]);
    let (outcome, x) = late.solve::<f32>(device, Method::Jacobi, Stop::at(1e-5))?;
    assert_error!(outcome, Error::Breakdown { cause: NotPositiveDefinite, iterations: 1, residual: 2.0, .. });
    assert_eq!(x, [1.0, 0.0]);
    Ok(())
}

fn not_finite(device: &Device) -> Result<()> {
    for method in METHODS {
        for bad in [f64::NAN, f64::INFINITY] {
            for [diagonal, corner, b] in [[bad, 0.0, 1.0], [1.0, bad, 1.0], [1.0, 0.0, bad]] {
                let problem = Problem::dense([[diagonal, corner], [corner, 1.0]], [b, 1.0]);
                let (outcome, x) = problem.solve::<f64>(device, method, Stop::at(1e-10))?;
                assert_error!(outcome, Error::Breakdown { cause: NotFinite, iterations: 0, .. }, "NaN");
                assert_eq!(x, [0.0; 2]);
            }
        }
    }
    Ok(())
}

fn a_nan_on_the_way_keeps_the_iterate(device: &Device) -> Result<()> {
    let problem = Problem::random(50, 0.0);
    let (a, b) = problem.on(device)?;
    // The first product is for the starting residual.
    let spoiled = |bad: usize| {
        let (a, mut products) = (&a, 0);
        operator(50, move |x, mut y| {
            products += 1;
            blas::spmv(if products == bad { f64::NAN } else { 1.0 }, a, &x, 0.0, &mut y)
        })
    };
    let mut x = Array::zeros(device, 50)?;
    assert_error!(
        cg(spoiled(4), &b, &mut x, Stop::at(1e-10)),
        Error::Breakdown { cause: NotFinite, iterations: 2, .. }
    );
    assert_close(&x.to_vec()?, &problem.textbook_cg(2, false), 1e-13);
    for bad in [4, 5] {
        x.fill(0.0)?;
        assert_error!(
            bicgstab(spoiled(bad), &b, &mut x, Stop::at(1e-10)),
            Error::Breakdown { cause: NotFinite, iterations: 1, .. }
        );
        assert_close(&x.to_vec()?, &problem.textbook_bicgstab(1), 1e-13);
    }
    Ok(())
}

fn bicgstab_restarts_or_breaks_down(device: &Device) -> Result<()> {
    let rotation = Problem::dense([[0.0, 1.0], [-1.0, 0.0]], [1.0, 3.0]);
    let (outcome, x) = rotation.solve::<f64>(device, Method::Bicgstab, Stop::at(1e-10))?;
    assert_error!(outcome, Error::Breakdown { cause: ZeroDivisor, residual: 1.0, .. }, "zero");
    assert_eq!(x, [0.0; 2]);

    // After one iteration the residual is orthogonal to the first.
    let lower = Problem::dense([[1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [0.0, 1.0, 3.0]], [1.0, 0.0, 0.0]);
    let (outcome, x) = lower.solve::<f64>(device, Method::Bicgstab, Stop::at(1e-12))?;
    outcome?;
    assert_close(&x, &[1.0, -0.5, 1.0 / 6.0], 1e-11);
    Ok(())
}

fn a_tolerance_below_rounding(device: &Device) -> Result<()> {
    let problem = Problem::random(40, 0.0);
    for method in METHODS {
        let (outcome, x) = problem.solve::<f32>(device, method, Stop::at(0.0).max_iterations(usize::MAX))?;
        assert_error!(outcome, Error::NotConverged { iterations: 5..400, .. }, "did not converge");
        assert!(problem.residual(&x) < 1e-6);
    }
    Ok(())
}

fn a_singular_matrix(device: &Device) -> Result<()> {
    let problem = Problem::dense([[1.0, 1.0], [1.0, 1.0]], [1.0, 0.0]);
    for method in METHODS {
        let (outcome, x) = problem.solve::<f64>(device, method, Stop::at(1e-10))?;
        let (Err(Error::Breakdown { residual, .. }) | Err(Error::NotConverged { residual, .. })) = outcome
        else {
            panic!("{method:?}: {outcome:?}");
        };
        assert_close(&[residual], &[problem.residual(&x)], 1e-12);
    }
    Ok(())
}

fn an_operators_error(device: &Device) -> Result<()> {
    let (b, mut x) = (Array::filled(device, 3, 1.0)?, Array::zeros(device, 3)?);
    let (short, before) = (Array::zeros(device, 2)?, device.bytes_in_use());
    let failing = operator(3, |_, mut y| y.copy_from(&short));
    assert_error!(cg(failing, &b, &mut x, Stop::at(1e-10)), Error::ShapeMismatch { .. }, "copy_from");
    assert_eq!(device.bytes_in_use(), before);
    Ok(())
}

fn bad_arguments(device: &Device) -> Result<()> {
    let ((a, b), stop) = (Problem::random(3, 0.0).on::<f64>(device)?, Stop::at(1e-10));
    let (mut x, mut long) = (Array::zeros(device, 3)?, Array::zeros(device, 4)?);
    assert_error!(cg(&a, &long, &mut x, stop), Error::ShapeMismatch { .. }, "[3, 3]", "[4]");
    assert_error!(bicgstab(&a, &b, &mut long, stop), Error::ShapeMismatch { .. }, "[3, 3]", "[4]");
    assert_error!(cg_jacobi(&a, &long, &b, &mut x, stop), Error::ShapeMismatch { .. }, "[3, 3]", "[4]");
    let mut wide = Array::zeros(device, [3, 4])?;
    assert_error!(cg(&wide, &b, &mut long, stop), Error::Invalid { .. }, "[3, 4]", "square");
    assert_error!(
        cg_multi_shift(&a, &[1.0], &b, &mut wide, stop),
        Error::ShapeMismatch { .. },
        "[1, 3]",
        "[3, 4]"
    );
    let mut one = Array::zeros(device, [1, 3])?;
    assert_error!(cg_multi_shift(&a, &[f64::NAN], &b, &mut one, stop), Error::Invalid { .. }, "shift");
    for tolerance in [-1.0, f64::NAN, f64::INFINITY] {
        assert_error!(cg(&a, &b, &mut x, Stop::at(tolerance)), Error::Invalid { .. }, "tolerance");
    }
    assert_error!(cg(&a.to_device(&Device::cpu())?, &b, &mut x, stop), Error::WrongDevice { .. });
    Ok(())
}

/// Strong convection, on which the residual first grows by many orders of magnitude.
fn bicgstab_does_not_give_up_early(device: &Device) -> Result<()> {
    let n = 100_usize;
    let row = |i: usize| [(i, i.wrapping_sub(1), -1.9), (i, i, 2.0), (i, i + 1, -0.1)];
    let problem =
        Problem { entries: (0..n).flat_map(row).filter(|&(_, j, _)| j < n).collect(), b: vec![1.0; n] };
    let (outcome, x) = problem.solve::<f64>(device, Method::Bicgstab, Stop::at(1e-10))?;
    outcome?;
    assert!((0..50).all(|i| (x[i] - (i + 1) as f64 / 1.8).abs() < 1e-7), "{x:?}");
    Ok(())
}
