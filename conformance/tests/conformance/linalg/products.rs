//! GEMM. The inputs are small whole numbers, whose products are exact in any order, so a lost or
//! doubled term cannot hide in a tolerance.

use super::reference::Matrix;
use warpweft::blas::{gemm, gemm_up_to};
use warpweft::{Array, ArrayViewMut, Device, DeviceKind, Error, Real, Result, Step, Strided};
use warpweft_conformance::{GPU, Random};

cases![on_smaller_cards on warpweft::DeviceKind::Emulated,
    sizes_around_the_tiles,
    every_order_and_stride,
    few_tiles_share_the_inner_dimension,
    beta_zero_overwrites_nan,
    alpha_zero_reads_neither_operand,
    rounding_is_bounded_and_repeats,
    mismatches_are_errors,
    large_tiles_on_a_full_card on GPU,
];

#[derive(Clone, Copy, Debug)]
enum Order {
    /// With aligned rows.
    Rows,
    Columns,
    /// With rows that start between multiples of 16 bytes.
    Shifted,
    /// With gaps along both axes.
    Gaps,
}
use Order::{Columns, Gaps, Rows, Shifted};

const ORDERS: [Order; 4] = [Rows, Columns, Shifted, Gaps];

/// A matrix inside a larger array of NaNs.
struct Embedded<T> {
    array: Array<T, 2>,
    shape: [usize; 2],
    order: Order,
}

impl<T: Real> Embedded<T> {
    fn new(device: &Device, matrix: &Matrix, order: Order) -> Result<Self> {
        let (m, n) = (matrix.rows, matrix.columns);
        let outer = match order {
            Rows | Shifted => [m + 1, (n + 2).next_multiple_of(4)],
            Columns => [n + 1, (m + 2).next_multiple_of(4)],
            Gaps => [2 * m + 1, 3 * n + 1],
        };
        let array = Array::from_fn(device, outer, |[i, j]| {
            let [row, column] = match order {
                Rows => [i, j],
                Columns => [j, i],
                Shifted => [i, j.wrapping_sub(1)],
                Gaps => {
                    if i % 2 == 0 && j % 3 == 0 {
                        [i / 2, j / 3]
                    } else {
                        [m, n]
                    }
                }
            };
            T::from_f64(if row < m && column < n { matrix.at(row, column) } else { f64::NAN })
        })?;
        Ok(Self { array, shape: [m, n], order })
    }

    fn view(&mut self) -> Result<ArrayViewMut<'_, T, 2, Strided>> {
        let ([m, n], whole) = (self.shape, self.array.view_mut());
        match self.order {
            Rows => whole.slice_strided([0..m, 0..n]),
            Columns => whole.transposed().slice_strided([0..m, 0..n]),
            Shifted => whole.slice_strided([0..m, 1..n + 1]),
            Gaps => whole.slice_strided([Step(0..2 * m, 2), Step(0..3 * n, 3)]),
        }
    }
}

fn whole(shape: [usize; 2], random: &mut Random) -> Matrix {
    Matrix::from_fn(shape, |_, _| [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0][random.below(6)])
}

/// Checks the kernels of every architecture, and that nothing around C is written.
fn check(device: &Device, [m, n, k]: [usize; 3], orders: [Order; 3], beta: f64) -> Result<()> {
    fn check_as<T: Real>(
        device: &Device,
        arch: u32,
        matrices: [&Matrix; 4],
        orders: [Order; 3],
        beta: f64,
    ) -> Result<()> {
        let [a, b, c, expected] =
            [0, 1, 2, 3].map(|x| Embedded::<T>::new(device, matrices[x], orders[x.min(2)]));
        let mut c = c?;
        gemm_up_to(arch, T::from_f64(-2.0), &a?.view()?, &b?.view()?, T::from_f64(beta), &mut c.view()?)?;
        let (found, expected) = (c.array.to_vec()?, expected?.array.to_vec()?);
        let wrong = found.iter().zip(&expected).position(|(x, y)| x != y && !(x.is_nan() && y.is_nan()));
        let (bytes, shapes) = (size_of::<T>(), matrices.map(Matrix::shape));
        assert_eq!(wrong, None, "{bytes} bytes, sm_{arch}, {shapes:?}, {orders:?}, β = {beta}");
        Ok(())
    }

    let random = &mut Random((m * 7 + n * 11 + k) as u64);
    let (a, b) = (whole([m, k], random), whole([k, n], random));
    let c = if beta == 0.0 { Matrix::from_fn([m, n], |_, _| f64::NAN) } else { whole([m, n], random) };
    let product = a.times(&b);
    let expected = Matrix::from_fn([m, n], |i, j| {
        -2.0 * product.at(i, j) + if beta == 0.0 { 0.0 } else { beta * c.at(i, j) }
    });
    let architectures: &[u32] = if device.kind() == DeviceKind::Cpu { &[90] } else { &[75, 80, 90] };
    for &arch in architectures {
        check_as::<f64>(device, arch, [&a, &b, &c, &expected], orders, beta)?;
        if arch != 80 {
            check_as::<f32>(device, arch, [&a, &b, &c, &expected], orders, beta)?;
        }
    }
    Ok(())
}

fn sizes_around_the_tiles(device: &Device) -> Result<()> {
    let random = &mut Random(1);
    let edges = [0, 1, 63, 64, 65, 127, 128, 129].into_iter().flat_map(|edge| [[edge, 66, 9], [3, edge, 17]]);
    let depths = [0, 1, 7, 8, 9, 15, 16, 17, 47, 48, 49, 63, 64, 65, 81].map(|depth| [64, 65, depth]);
    // The emulator's card takes large tiles for the last three, and the one before has two bands.
    let others = [[0; 3], [1; 3], [833, 65, 3], [128, 256, 96], [127, 255, 97], [255, 249, 90]];
    for shape in edges.chain(depths).chain(others) {
        check(device, shape, [(); 3].map(|()| ORDERS[random.below(2)]), 3.0)?;
    }
    Ok(())
}

fn every_order_and_stride(device: &Device) -> Result<()> {
    for (x, a) in ORDERS.into_iter().enumerate() {
        for (y, b) in ORDERS.into_iter().enumerate() {
            check(device, [65, 64, 19], [a, b, ORDERS[(x + y) % 4]], 1.0)?;
            // Whole runs of 16 bytes, in tiles and stages that are not whole.
            check(device, [68, 12, 20], [a, b, Rows], 1.0)?;
        }
        check(device, [128, 256, 81], [a, a, a], -1.0)?;
        check(device, [1, 70, 33], [a, a, a], 1.0)?;
        check(device, [70, 1, 33], [a, a, a], 1.0)?;
    }
    Ok(())
}

fn few_tiles_share_the_inner_dimension(device: &Device) -> Result<()> {
    check(device, [5, 40, 1001], [Rows, Columns, Gaps], 0.0)?;
    check(device, [64, 64, 640], [Columns, Rows, Columns], 2.0)
}

fn beta_zero_overwrites_nan(device: &Device) -> Result<()> {
    for shape in [[3, 2, 0], [1, 9, 1], [9, 1, 5], [9, 9, 1], [5, 4, 3], [64, 70, 20]] {
        ORDERS.into_iter().try_for_each(|order| check(device, shape, [Rows, Rows, order], 0.0))?;
    }
    Ok(())
}

fn alpha_zero_reads_neither_operand(device: &Device) -> Result<()> {
    let (nan, mut c) = (Array::filled(device, [2, 2], f64::NAN)?, Array::filled(device, [2, 2], 3.0)?);
    gemm(0.0, &nan, &nan, 2.0, &mut c)?;
    assert_eq!(c.to_vec()?, [6.0; 4]);
    Ok(())
}

fn rounding_is_bounded_and_repeats(device: &Device) -> Result<()> {
    fn check_as<T: Real>(device: &Device) -> Result<()> {
        let random = &mut Random(2);
        let [a, b] = [[20, 700], [700, 30]]
            .map(|shape| Matrix::from_fn(shape, |_, _| T::from_f64(random.signed()).to_f64()));
        let product = || {
            let mut c = Array::zeros(device, [20, 30])?;
            gemm(T::ONE, &a.on(device)?, &b.on(device)?, T::ZERO, &mut c)?;
            Matrix::of(&c)
        };
        product()?.minus(&a.times(&b)).assert_small::<T>(a.norm() * b.norm() / 30.0, "AB − C");
        assert_eq!(product()?, product()?);
        Ok(())
    }
    check_as::<f32>(device)?;
    check_as::<f64>(device)
}

fn mismatches_are_errors(device: &Device) -> Result<()> {
    let zeros = |shape: [usize; 2]| Array::<f64, 2>::zeros(device, shape);
    let (a, b, elsewhere) = (zeros([2, 3])?, zeros([3, 4])?, Array::zeros(&Device::cpu(), [3, 4])?);
    assert_error!(
        gemm(1.0, &b, &a, 0.0, &mut zeros([3, 3])?),
        Error::ShapeMismatch { .. },
        "[3, 4]",
        "[2, 3]"
    );
    assert_error!(
        gemm(1.0, &a, &b, 0.0, &mut zeros([4, 2])?),
        Error::ShapeMismatch { .. },
        "[2, 4]",
        "[4, 2]"
    );
    assert_error!(gemm(1.0, &a, &elsewhere, 0.0, &mut zeros([2, 4])?), Error::WrongDevice { .. });
    Ok(())
}

fn large_tiles_on_a_full_card(device: &Device) -> Result<()> {
    for orders in [[Rows; 3], [Columns, Rows, Rows], [Rows, Columns, Columns], [Shifted; 3]] {
        check(device, [1407, 1409, 171], orders, 2.0)?;
        check(device, [1404, 1412, 172], orders, 2.0)?;
    }
    check(device, [256, 384, 9001], [Columns, Rows, Rows], 0.0)
}

fn on_smaller_cards(_: &Device) -> Result<()> {
    warpweft_conformance::smaller_cards().iter().try_for_each(|card| {
        sizes_around_the_tiles(card)?;
        few_tiles_share_the_inner_dimension(card)
    })
}
