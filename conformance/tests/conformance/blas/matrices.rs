use super::whole;
use warpweft::{Array, ArrayViewMut, Device, DeviceKind, Error, Real, Result, Step, Strided, blas};
use warpweft_conformance::{GPU, Random};

cases![
    gemv_is_exact_on_whole_numbers,
    large_gemv on GPU,
    gemv_repeats_within_its_error_bound,
    gemv_skips_what_a_zero_multiplies,
    transpose_in_every_order,
    mismatches,
];

/// How a matrix lies in a larger array, whose other elements are NaN.
#[derive(Clone, Copy, Debug)]
struct Placement {
    by_columns: bool,
    step: usize,
}

const PLACEMENTS: [Placement; 4] = [
    Placement { by_columns: false, step: 1 },
    Placement { by_columns: true, step: 1 },
    Placement { by_columns: false, step: 2 },
    Placement { by_columns: true, step: 2 },
];

impl Placement {
    fn surroundings<T: Real>(self, device: &Device, [m, n]: [usize; 2]) -> Result<Array<T, 2>> {
        let shape = if self.by_columns { [n, m] } else { [m, n] };
        Array::filled(device, shape.map(|extent| extent * self.step + 1), T::from_f64(f64::NAN))
    }

    fn matrix<T: Real>(self, surroundings: &mut Array<T, 2>) -> Result<ArrayViewMut<'_, T, 2, Strided>> {
        let range = surroundings.shape().map(|extent| Step(1..extent, self.step));
        let matrix = surroundings.view_mut().slice_strided(range)?;
        Ok(if self.by_columns { matrix.transposed() } else { matrix })
    }
}

fn check_gemv<T: Real>(device: &Device, [m, n]: [usize; 2], placement: Placement) -> Result<()> {
    let mut random = Random((m * 31 + n) as u64);
    let mut numbers = |count| (0..count).map(|_| whole(&mut random)).collect::<Vec<T>>();
    let step = placement.step;
    let (entries, xs, mut ys) = (numbers(m * n), numbers(n * step), numbers(m * step));
    let mut surroundings = placement.surroundings(device, [m, n])?;
    let mut a = placement.matrix(&mut surroundings)?;
    a.copy_from_slice(&entries)?;
    let (x, mut y) = (Array::from_slice(device, n * step, &xs)?, Array::from_slice(device, m * step, &ys)?);
    let (alpha, beta) = (T::from_f64(2.0), T::from_f64(-0.5));
    blas::gemv(
        alpha,
        &a.with_lower_bounds([1, -4])?,
        &x.view().slice_strided([Step(0..n * step, step)])?,
        beta,
        &mut y.view_mut().slice_strided([Step(0..m * step, step)])?,
    )?;
    for i in 0..m {
        let sum = (0..n).fold(T::ZERO, |sum, j| sum + entries[i * n + j] * xs[j * step]);
        ys[i * step] = alpha * sum + beta * ys[i * step];
    }
    assert!(y.to_vec()? == ys, "{m} × {n}, {placement:?}");
    Ok(())
}

fn gemv_is_exact_on_whole_numbers(device: &Device) -> Result<()> {
    let small = [
        [0, 0],
        [0, 3],
        [3, 0],
        [1, 1],
        [1, 9],
        [9, 1],
        [255, 3],
        [256, 4],
        [257, 5],
        [15, 127],
        [16, 128],
        [17, 129],
    ];
    let long = [[3, 2047], [2, 2048], [1, 2049], [33, 1100], [2, 70_001], [513, 40]];
    for shape in small.into_iter().chain(long) {
        for (number, placement) in PLACEMENTS.into_iter().enumerate() {
            match (number + shape[0]) % 2 {
                0 => check_gemv::<f64>(device, shape, placement),
                _ => check_gemv::<f32>(device, shape, placement),
            }?;
        }
    }
    Ok(())
}

fn large_gemv(device: &Device) -> Result<()> {
    for shape in [[300_001, 7], [7, 300_001], [2049, 1025], [40_000, 130]] {
        check_gemv::<f64>(device, shape, PLACEMENTS[0])?;
        check_gemv::<f32>(device, shape, PLACEMENTS[1])?;
    }
    Ok(())
}

fn gemv_repeats_within_its_error_bound(device: &Device) -> Result<()> {
    let [m, n] = [5, 40_000];
    let product = |device: &Device| {
        let mut random = Random(1);
        let a = Array::from_fn(device, [m, n], |_| random.signed() as f32)?;
        let x = Array::from_fn(device, n, |_| random.signed() as f32)?;
        let mut y = Array::zeros(device, m)?;
        blas::gemv(1.0, &a, &x, 0.0, &mut y)?;
        Ok::<_, Error>((a.to_vec()?, x.to_vec()?, y.to_vec()?))
    };
    let (a, x, y) = product(device)?;
    for (row, &found) in a.chunks(n).zip(&y) {
        let terms = || row.iter().zip(&x).map(|(&a, &x)| f64::from(a) * f64::from(x));
        let bound = f64::from(f32::EPSILON) * terms().map(f64::abs).sum::<f64>();
        assert!((f64::from(found) - terms().sum::<f64>()).abs() <= bound);
    }
    let again = match device.kind() {
        DeviceKind::Cpu => Device::cpu_with_threads(3)?,
        _ => Device::emulated(),
    };
    assert_eq!(product(&again)?.2, y);
    Ok(())
}

fn gemv_skips_what_a_zero_multiplies(device: &Device) -> Result<()> {
    for n in [3, 70_000] {
        let (mut a, x) = (Array::filled(device, [2, n], 1.0)?, Array::filled(device, n, 2.0)?);
        let mut y = Array::filled(device, 2, f64::NAN)?;
        blas::gemv(1.0, &a, &x, 0.0, &mut y)?;
        assert_eq!(y.to_vec()?, [2.0 * n as f64; 2]);
        a.fill(f64::NAN)?;
        blas::gemv(0.0, &a, &x, 0.5, &mut y)?;
        assert_eq!(y.to_vec()?, [n as f64; 2]);
        y.fill(f64::NAN)?;
        blas::gemv(0.0, &a, &x, 0.0, &mut y)?;
        assert_eq!(y.to_vec()?, [0.0; 2]);
    }
    Ok(())
}

fn transpose_in_every_order(device: &Device) -> Result<()> {
    fn check<T: Real>(device: &Device, [m, n]: [usize; 2], from: Placement, to: Placement) -> Result<()> {
        let (mut source, mut target) = (from.surroundings(device, [m, n])?, to.surroundings(device, [n, m])?);
        let (mut a, mut transposed) = (from.matrix(&mut source)?, to.matrix(&mut target)?);
        a.copy_from_slice(&(0..m * n).map(T::from_usize).collect::<Vec<_>>())?;
        blas::transpose(&a, &mut transposed)?;
        let expected: Vec<_> = (0..m * n).map(|k| T::from_usize(k % m * n + k / m)).collect();
        assert!(transposed.to_vec()? == expected, "{m} × {n}, {from:?} to {to:?}");
        assert_eq!(target.to_vec()?.iter().filter(|value| !value.is_nan()).count(), m * n);
        Ok(())
    }
    for shape in [[0, 9], [1, 1], [7, 40], [8, 33], [63, 65], [64, 64], [129, 31]] {
        for (from, to) in [(0, 0), (1, 1), (0, 1), (2, 0), (1, 3)] {
            check::<f32>(device, shape, PLACEMENTS[from], PLACEMENTS[to])?;
        }
        check::<f64>(device, shape, PLACEMENTS[0], PLACEMENTS[2])?;
    }
    Ok(())
}

fn mismatches(device: &Device) -> Result<()> {
    let a = Array::<f64, 2>::zeros(device, [2, 3])?;
    let vector = |n: usize| Array::zeros(device, n);
    assert_error!(
        blas::gemv(1.0, &a, &vector(4)?, 0.0, &mut vector(2)?),
        Error::ShapeMismatch { .. },
        "[2, 3]",
        "[4]"
    );
    assert_error!(
        blas::gemv(1.0, &a, &vector(3)?, 0.0, &mut vector(5)?),
        Error::ShapeMismatch { .. },
        "[2, 3]",
        "[5]"
    );
    assert_error!(
        blas::transpose(&a, &mut Array::zeros(device, [3, 3])?),
        Error::ShapeMismatch { .. },
        "[2, 3]",
        "[3, 3]"
    );
    let elsewhere = Device::cpu();
    assert_error!(
        blas::gemv(1.0, &a, &vector(3)?, 0.0, &mut Array::zeros(&elsewhere, 2)?),
        Error::WrongDevice { .. }
    );
    assert_error!(blas::transpose(&a, &mut Array::zeros(&elsewhere, [3, 2])?), Error::WrongDevice { .. });
    Ok(())
}
