//! Textbook arithmetic on the host in `f64`, and the test ratios of LAPACK.

use warpweft::storage::Storage;
use warpweft::{Array, Dense, Device, Real, Result};
use warpweft_conformance::Random;

/// A residual may be this many times its bound from error analysis, as in LAPACK's tests.
const THRESHOLD: f64 = 30.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Matrix {
    pub fn from_fn([rows, columns]: [usize; 2], mut element: impl FnMut(usize, usize) -> f64) -> Self {
        let values = (0..rows * columns).map(|x| element(x / columns, x % columns)).collect();
        Self { rows, columns, values }
    }

    /// From −1 to 1, and exact in `f32`.
    pub fn random(shape: [usize; 2], random: &mut Random) -> Self {
        Self::from_fn(shape, |_, _| f64::from(random.signed() as f32))
    }

    pub fn identity(n: usize) -> Self {
        Self::from_fn([n, n], |i, j| f64::from(i == j))
    }

    /// A vector becomes one column.
    pub fn of<T: Real, const R: usize>(array: &Dense<impl Storage, T, R>) -> Result<Self> {
        let values = array.to_vec()?.into_iter().map(T::to_f64).collect();
        Ok(Self { rows: array.shape()[0], columns: array.shape()[1..].iter().product(), values })
    }

    pub fn on<T: Real>(&self, device: &Device) -> Result<Array<T, 2>> {
        Array::from_fn(device, self.shape(), |[i, j]| T::from_f64(self.at(i, j)))
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    pub fn at(&self, i: usize, j: usize) -> f64 {
        self.values[i * self.columns + j]
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn([self.columns, self.rows], |i, j| self.at(j, i))
    }

    pub fn times(&self, other: &Self) -> Self {
        assert_eq!(self.columns, other.rows);
        let mut product = Self::from_fn([self.rows, other.columns], |_, _| 0.0);
        for (i, sums) in product.values.chunks_mut(other.columns.max(1)).enumerate() {
            for (k, row) in other.values.chunks(other.columns).enumerate() {
                let factor = self.at(i, k);
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
            }
        }
        product
    }

    pub fn minus(&self, other: &Self) -> Self {
        assert_eq!(self.shape(), other.shape());
        Self::from_fn(self.shape(), |i, j| self.at(i, j) - other.at(i, j))
    }

    /// The largest sum of a column's magnitudes, or NaN.
    pub fn norm(&self) -> f64 {
        let sum = |j| (0..self.rows).map(|i| self.at(i, j).abs()).sum();
        (0..self.columns).map(sum).fold(0.0, warpweft_kernels::math::max)
    }

    pub fn is_upper_triangular(&self) -> bool {
        (0..self.rows).all(|i| (0..i.min(self.columns)).all(|j| self.at(i, j) == 0.0))
    }

    /// Asserts that this residual is at most a few ε times `scale`.
    #[track_caller]
    pub fn assert_small<T: Real>(&self, scale: f64, what: &str) {
        let (norm, bound) = (self.norm(), scale * T::EPSILON.to_f64());
        assert!(
            norm <= THRESHOLD * bound,
            "{what} of shape {:?} is {} times its bound",
            self.shape(),
            norm / bound
        );
    }
}
