//! Factors, solutions, inverses and determinants, by their residuals.

use super::reference::Matrix;
use warpweft::linalg::{self, Cholesky, Lu, Qr};
use warpweft::{Array, Device, Fortran, Real, Result, Step};
use warpweft_conformance::{GPU, Random};

cases![on_smaller_cards on warpweft::DeviceKind::Emulated,
    cholesky_around_the_blocks,
    lu_around_the_blocks,
    lu_takes_the_first_of_equal_pivots_in_any_block,
    qr_around_the_blocks,
    least_squares_of_tall_and_wide_matrices,
    determinants_are_those_of_known_matrices,
    extreme_scales_neither_overflow_nor_underflow,
    views_give_the_same_bits_as_arrays,
    large_matrices_in_many_slabs on GPU,
];

/// `f32` runs the same code, so it takes only a few of the sizes.
fn at_sizes(
    device: &Device,
    single: fn(&Device, usize) -> Result<()>,
    double: fn(&Device, usize) -> Result<()>,
) -> Result<()> {
    [0, 1, 33, 130].into_iter().try_for_each(|n| single(device, n))?;
    [0, 1, 2, 17, 31, 32, 33, 49, 63, 64, 65, 127, 128, 129, 193]
        .into_iter()
        .try_for_each(|n| double(device, n))
}

fn cholesky_around_the_blocks(device: &Device) -> Result<()> {
    at_sizes(device, cholesky::<f32>, cholesky::<f64>)
}

fn lu_around_the_blocks(device: &Device) -> Result<()> {
    at_sizes(device, lu::<f32>, lu::<f64>)
}

/// Every step is exact, and most of its candidates tie, so the factors and the order are those of the textbook.
fn lu_takes_the_first_of_equal_pivots_in_any_block(device: &Device) -> Result<()> {
    let (n, random) = (417, &mut Random(3));
    // Each column has a 1 and at most one −1, which keeps every element at 0 or ±1.
    let mut shuffled: Vec<_> = (0..n).collect();
    (1..n).for_each(|i| shuffled.swap(i, random.below(i + 1)));
    let other: Vec<_> = (0..n).map(|j| j + 1 + random.below(n - j)).collect();
    let element = |i: usize, j: usize| f64::from(shuffled[i] == j) - f64::from(shuffled[i] == other[j]);
    let mut rows: Vec<(u32, Vec<f64>)> =
        (0..n).map(|i| (i as u32, (0..n).map(|j| element(i, j)).collect())).collect();
    for j in 0..n {
        let pivot = (j..n).find(|&i| rows[i].1[j] != 0.0).expect("the matrix is regular");
        rows.swap(j, pivot);
        let top = rows[j].1.clone();
        for (_, row) in &mut rows[j + 1..] {
            let multiplier = row[j] / top[j];
            row.iter_mut().zip(&top).for_each(|(element, above)| *element -= multiplier * above);
        }
    }
    let factors = Lu::new(&Matrix::from_fn([n, n], element).on::<f32>(device)?)?;
    assert_eq!(factors.row_order().to_vec()?, rows.iter().map(|row| row.0).collect::<Vec<_>>());
    assert_eq!(Matrix::of(&factors.u()?)?, Matrix::from_fn([n, n], |i, j| rows[i].1[j]));
    Ok(())
}

fn qr_around_the_blocks(device: &Device) -> Result<()> {
    at_sizes(device, |device, n| qr::<f32>(device, [n, n]), |device, n| qr::<f64>(device, [n, n]))?;
    [[3, 0], [0, 3], [70, 1], [1, 70], [40, 100], [300, 35], [258, 257]]
        .into_iter()
        .try_for_each(|shape| qr::<f64>(device, shape))
}

fn large_matrices_in_many_slabs(device: &Device) -> Result<()> {
    cholesky::<f64>(device, 701)?;
    lu::<f64>(device, 701)?;
    lu::<f32>(device, 513)?;
    qr::<f64>(device, [700, 513])?;
    qr::<f32>(device, [20_001, 40])?;
    // Its slabs do not fit in shared memory.
    qr::<f64>(device, [150_001, 33])
}

/// LAPACK's `get02`, for a vector and for a few right-hand sides.
macro_rules! check_solutions {
    ($real:ty, $device:expr, $a:expr, $factors:expr) => {{
        let n = $a.rows;
        let b = Matrix::random([n, 3], &mut Random(7));
        let first = Matrix::from_fn([n, 1], |i, _| b.at(i, 0));
        let solutions = [
            Matrix::of(&$factors.solve(&b.on::<$real>($device)?)?)?,
            Matrix::of(&$factors.solve(&first.on::<$real>($device)?.reshape(n)?)?)?,
        ];
        for (x, b) in solutions.iter().zip([b, first]) {
            $a.times(x).minus(&b).assert_small::<$real>($a.norm() * x.norm(), "Ax − b");
        }
        let inverse = Matrix::of(&$factors.inverse()?)?;
        let scale = n as f64 * $a.norm() * inverse.norm();
        $a.times(&inverse).minus(&Matrix::identity(n)).assert_small::<$real>(scale, "AA⁻¹ − I");
    }};
}

fn cholesky<T: Real>(device: &Device, n: usize) -> Result<()> {
    let root = Matrix::random([n, n + 2], &mut Random(n as u64));
    let a = Matrix::of(&root.times(&root.transposed()).on::<T>(&Device::cpu())?)?;
    let lower = Matrix::from_fn([n, n], |i, j| if i >= j { a.at(i, j) } else { f64::NAN });
    let factors = Cholesky::from_lower(&lower.on::<T>(device)?)?;
    let l = Matrix::of(&factors.l()?)?;
    assert!(l.transposed().is_upper_triangular() && (0..n).all(|i| l.at(i, i) > 0.0));
    l.times(&l.transposed()).minus(&a).assert_small::<T>(n as f64 * a.norm(), "LLᵀ − A");
    check_solutions!(T, device, a, factors);
    Ok(())
}

fn lu<T: Real>(device: &Device, n: usize) -> Result<()> {
    let a = Matrix::random([n, n], &mut Random(n as u64));
    let factors = Lu::new(&a.on::<T>(device)?)?;
    let (l, u, order) =
        (Matrix::of(&factors.l()?)?, Matrix::of(&factors.u()?)?, factors.row_order().to_vec()?);
    assert!(l.transposed().is_upper_triangular() && u.is_upper_triangular());
    assert!(l.values.iter().all(|multiplier| multiplier.abs() <= 1.0), "a pivot was not the largest");
    assert!((0..n).all(|i| l.at(i, i) == 1.0 && order.contains(&(i as u32))));
    let permuted = Matrix::from_fn([n, n], |i, j| a.at(order[i] as usize, j));
    l.times(&u).minus(&permuted).assert_small::<T>(n as f64 * a.norm(), "LU − PA");
    check_solutions!(T, device, a, factors);
    Ok(())
}

fn qr<T: Real>(device: &Device, [m, n]: [usize; 2]) -> Result<()> {
    let a = Matrix::random([m, n], &mut Random((m + n) as u64));
    let factors = check_qr::<T>(device, &a)?;
    if m == n {
        check_solutions!(T, device, a, factors);
    }
    Ok(())
}

/// LAPACK's `qrt01`, with √m for its m, so that tall matrices in `f32` can fail too.
pub fn check_qr<T: Real>(device: &Device, a: &Matrix) -> Result<Qr<T>> {
    let (factors, growth) = (Qr::new(&a.on::<T>(device)?)?, (a.rows as f64).sqrt());
    let (q, r) = (Matrix::of(&factors.q()?)?, Matrix::of(&factors.r()?)?);
    assert!(r.is_upper_triangular() && r.rows == a.rows.min(a.columns));
    q.times(&r).minus(a).assert_small::<T>(growth * a.norm(), "QR − A");
    q.transposed().times(&q).minus(&Matrix::identity(r.rows)).assert_small::<T>(growth, "QᵀQ − I");
    Ok(factors)
}

fn least_squares_of_tall_and_wide_matrices(device: &Device) -> Result<()> {
    let random = &mut Random(3);
    for [m, n] in [[4, 0], [5, 1], [150, 34]] {
        // The best x leaves a residual at right angles to every column: LAPACK's `qrt17`.
        let (a, b) = (Matrix::random([m, n], random), Matrix::random([m, 2], random));
        let x = Matrix::of(&linalg::least_squares(&a.on::<f64>(device)?, &b.on(device)?)?)?;
        a.transposed().times(&a.times(&x).minus(&b)).assert_small::<f64>(a.norm() * b.norm(), "Aᵀ(Ax − b)");
        let pseudo_inverse = Matrix::of(&Qr::new(&a.on::<f64>(device)?)?.inverse()?)?;
        pseudo_inverse.times(&b).minus(&x).assert_small::<f64>(m as f64 * x.norm(), "A⁺b − x");

        // The shortest solution is the one in the space of the rows.
        let (wide, shortest) = (a.transposed(), a.times(&Matrix::random([n, 2], random)));
        let found = linalg::least_squares(&wide.on::<f64>(device)?, &wide.times(&shortest).on(device)?)?;
        Matrix::of(&found)?.minus(&shortest).assert_small::<f64>(shortest.norm(), "x − shortest");
    }
    Ok(())
}

fn determinants_are_those_of_known_matrices(device: &Device) -> Result<()> {
    for n in [0_usize, 1, 2, 3, 70] {
        let close = |found: f64, expected: f64| {
            assert!((found - expected).abs() <= 1e-11 * expected.abs(), "{found} at {n}")
        };
        // Second differences have the determinant n + 1, and reversing the rows is n / 2 swaps.
        let entry = |i: usize, j: usize| [2.0, -1.0, 0.0][i.abs_diff(j).min(2)];
        let a = Array::from_fn(device, [n, n], |[i, j]| entry(i, j))?;
        let reversed = Array::from_fn(device, [n, n], |[i, j]| entry(n - 1 - i, j))?;
        let (size, sign) = (n as f64 + 1.0, if n / 2 % 2 == 0 { 1.0 } else { -1.0 });
        close(Cholesky::new(&a)?.determinant(), size);
        close(Cholesky::new(&a)?.ln_determinant(), size.ln());
        close(linalg::determinant(&reversed)?, sign * size);
        close(Lu::new(&reversed)?.ln_abs_determinant(), size.ln());
        close(Qr::new(&reversed)?.determinant()?, sign * size);
    }
    Ok(())
}

fn extreme_scales_neither_overflow_nor_underflow(device: &Device) -> Result<()> {
    let scales = [1e200, 1e200, 1e-200, 1e-200];
    let diagonal = Matrix::from_fn([4, 4], |i, j| if i == j { scales[i] } else { 0.0 }).on::<f64>(device)?;
    for found in [
        linalg::determinant(&diagonal)?,
        Cholesky::new(&diagonal)?.determinant(),
        Qr::new(&diagonal)?.determinant()?,
    ] {
        assert!((found - 1.0).abs() < 1e-14, "{found}");
    }
    let a = Matrix::random([9, 4], &mut Random(4));
    for scale in [1e200, 1e-200] {
        check_qr::<f64>(device, &Matrix::from_fn([9, 4], |i, j| scale * a.at(i, j)))?;
        check_qr::<f64>(
            device,
            &Matrix::from_fn([9, 4], |i, j| if i == 0 { scale } else { 1.0 } * a.at(i, j)),
        )?;
    }
    check_qr::<f32>(device, &Matrix::from_fn([9, 4], |i, j| 2_f64.powi(100) * a.at(i, j)))?;

    let mixed = Matrix::from_fn([9, 4], |i, j| scales[j] * a.at(i, j));
    let b = a.times(&Matrix::from_fn([4, 1], |_, _| 1.0));
    let x = linalg::least_squares(&mixed.on::<f64>(device)?, &b.on(device)?)?.to_vec()?;
    assert!(x.iter().zip(scales).all(|(x, scale)| (x * scale - 1.0).abs() < 1e-13), "{x:?}");
    Ok(())
}

fn views_give_the_same_bits_as_arrays(device: &Device) -> Result<()> {
    let (n, random) = (37, &mut Random(5));
    let noise = Matrix::random([n, n], random);
    let a = Matrix::from_fn([n, n], |i, j| noise.at(i, j) + if i == j { 20.0 } else { 0.0 });
    let b = Matrix::random([n, 2], random);
    let (packed, rhs) = (a.on::<f64>(device)?, b.on(device)?);
    let spread = Array::from_fn(device, Fortran([2 * n, 3 * n]), |[i, j]| a.at(i / 2, j / 3))?;
    let view = spread.view().slice_strided([Step(0..2 * n, 2), Step(0..3 * n, 3)])?;
    let numbered_from_one = Array::from_fn(device, Fortran([1..=n, 1..=2]), |[i, j]| b.at(i - 1, j - 1))?;
    let pairs = [
        (linalg::solve(&packed, &rhs)?, linalg::solve(&view, &numbered_from_one)?),
        (linalg::least_squares(&packed, &rhs)?, linalg::least_squares(&view, &numbered_from_one)?),
        (
            Cholesky::from_lower(&packed)?.solve(&rhs)?,
            Cholesky::from_lower(&view)?.solve(&numbered_from_one)?,
        ),
        (linalg::inverse(&packed)?, linalg::inverse(&view)?),
    ];
    for (plain, viewed) in pairs {
        assert_eq!(plain.to_vec()?, viewed.to_vec()?);
    }
    assert_eq!((Matrix::of(&packed)?, Matrix::of(&rhs)?), (a, b), "an input was changed");
    Ok(())
}

fn on_smaller_cards(_: &Device) -> Result<()> {
    warpweft_conformance::smaller_cards().iter().try_for_each(|card| {
        cholesky::<f64>(card, 129)?;
        lu::<f64>(card, 129)?;
        qr::<f64>(card, [700, 35])
    })
}
