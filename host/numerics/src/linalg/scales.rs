//! Powers of two for the rows and columns of a matrix. They change no digit, keep its factors in range, and
//! make its condition number independent of its units.

use super::block::Block;
use numerics_kernels::linalg::{Size, column_sizes, merge_sizes};
use warpweft_kernels::Real;
use warpweft_runtime::library::require_room;
use warpweft_runtime::{Array, Device, Result, Strided};

/// Rows, or columns, whose sizes are within this factor of each other count as alike.
const ALIKE: f64 = 256.0;

/// How many elements of a column one thread looks at.
const SHARE: usize = 64;

#[derive(Debug)]
pub(crate) struct Scales {
    pub values: Vec<f64>,
    /// Empty if all are 1.
    on_device: Array<f64, 1>,
}

impl Scales {
    pub fn new(device: &Device, values: Vec<f64>) -> Result<Self> {
        let needed = if values.iter().all(|&value| value == 1.0) { &[][..] } else { &values };
        Ok(Self { on_device: Array::from_slice(device, needed.len(), needed)?, values })
    }

    /// Those that bring each size to between 1 and 2.
    pub fn levelling(device: &Device, sizes: &[Size]) -> Result<Self> {
        Self::new(device, sizes.iter().map(|size| inverse_power(size.largest)).collect())
    }

    pub fn on_device(&self) -> &Array<f64, 1> {
        &self.on_device
    }

    pub fn inverse(&self) -> Result<Self> {
        Self::new(self.on_device.device(), self.values.iter().map(|value| value.recip()).collect())
    }

    /// The greatest over the least.
    pub fn spread(&self) -> f64 {
        spread(&self.values)
    }
}

fn spread(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, &value| value.max(most)) / least(values)
}

fn least(values: &[f64]) -> f64 {
    values.iter().fold(f64::INFINITY, |least, &value| value.min(least))
}

/// One over the largest power of two up to `size`. It is a normal number, as its inverse is.
pub(super) fn inverse_power(size: f64) -> f64 {
    let clamped = size.clamp(f64::MIN_POSITIVE, f64::MIN_POSITIVE.recip());
    f64::from_bits(clamped.to_bits() & f64::INFINITY.to_bits()).recip()
}

/// The size of each column, with the rows multiplied by `weights`.
pub(super) fn sizes<T: Real>(a: Block<T>, weights: Option<&Scales>) -> Result<Array<Size, 1>> {
    let (device, [rows, columns]) = (a.device, a.shape());
    let room_for = |rows: usize| match (rows.div_ceil(SHARE).max(1), a.matrix.runs_along_rows()) {
        (shares, true) => Array::<Size, 2>::unwritten(device, [shares, columns])?.into_layout::<Strided>(),
        (shares, false) => Array::<Size, 2>::unwritten(device, [columns, shares])?.transposed().into_layout(),
    };
    let (mut parts, none) = (room_for(rows)?, Array::zeros(device, 0)?);
    let (shape, weights) = (parts.shape(), weights.map_or(&none, Scales::on_device));
    device.run(column_sizes::<T>, shape, (&mut parts, &a.view(), weights, shape[0]))?;
    while parts.shape()[0] > 1 {
        let mut fewer = room_for(parts.shape()[0])?;
        let shape = fewer.shape();
        device.run(merge_sizes, shape, (&mut fewer, &parts, shape[0]))?;
        parts = fewer;
    }
    parts.reshape(columns)
}

/// Scales for both sides of a square matrix, after which the largest element of each row is near 1.
#[derive(Debug)]
pub(super) struct Balance {
    pub rows: Scales,
    pub columns: Scales,
    /// The largest sum of a scaled row's magnitudes.
    pub norm: f64,
    /// The sum of the exponents that the scales add to the elements that are not 0. The higher it is,
    /// the fewer of those are tiny.
    evenness: f64,
}

impl Balance {
    /// The columns are levelled first, as `column_sizes` say, and then the rows.
    pub fn new<T: Real>(a: Block<T>, column_sizes: &[Size]) -> Result<Self> {
        let columns = Scales::levelling(a.device, column_sizes)?;
        let row_sizes = sizes(a.transposed(), Some(&columns))?.to_vec()?;
        let mut rows: Vec<_> = row_sizes.iter().map(|size| inverse_power(size.largest)).collect();
        // Pivots are then chosen as if there were no scales.
        if spread(&rows) <= ALIKE {
            rows = vec![least(&rows); rows.len()];
        }
        let exponents = |scales: &[f64], sizes: &[Size]| -> f64 {
            scales.iter().zip(sizes).map(|(scale, size)| scale.log2() * size.count).sum()
        };
        Ok(Self {
            norm: rows.iter().zip(&row_sizes).fold(0.0, |norm, (scale, size)| (scale * size.sum).max(norm)),
            evenness: exponents(&rows, &row_sizes) + exponents(&columns.values, column_sizes),
            rows: Scales::new(a.device, rows)?,
            columns,
        })
    }

    /// Whether the rows were alike already, and the columns too.
    pub fn is_plain(&self) -> bool {
        self.rows.spread().max(self.columns.spread()) <= ALIKE
    }

    /// Where a matrix has zeros, it matters which side is levelled first. This gives both ways, the better first.
    pub fn and_rows_first<T: Real>(self, a: Block<T>) -> Result<[Self; 2]> {
        let rows = Scales::levelling(a.device, &sizes(a.transposed(), None)?.to_vec()?)?;
        let other = Self::new(a, &sizes(a, Some(&rows))?.to_vec()?)?;
        Ok(if other.evenness > self.evenness { [other, self] } else { [self, other] })
    }

    /// Undoes scales on both sides, wherever the zeros are: those that make the logarithms of the elements
    /// least, in the sense of least squares (Curtis and Reid, 1972). It reads the matrix to the host.
    pub fn by_logarithms<T: Real>(a: Block<T>) -> Result<Self> {
        let (n, elements) = (a.shape()[0], a.to_vec()?);
        // The unknowns are the rows' exponents, and then the columns'.
        let places = (0..n * n).filter(|&at| elements[at] != T::ZERO);
        // A list that grows may take twice its length.
        require_room(2 * size_of::<[u32; 2]>() * places.clone().count())?;
        let places: Vec<_> = places.map(|at| [(at / n) as u32, (n + at % n) as u32]).collect();
        let (mut counts, mut residual) = (vec![0.0_f64; 2 * n], vec![0.0; 2 * n]);
        for [row, column] in places.iter().map(|place| place.map(|at| at as usize)) {
            let exponent = elements[row * n + column - n].to_f64().abs().log2();
            for at in [row, column] {
                (counts[at], residual[at]) = (counts[at] + 1.0, residual[at] + exponent);
            }
        }
        // Conjugate gradients on the normal equations, preconditioned with their diagonal.
        let (mut exponents, mut direction, mut rho) = (vec![0.0; 2 * n], vec![0.0; 2 * n], f64::INFINITY);
        for _ in 0..4 * n {
            let levelled = |at: usize| residual[at] / counts[at].max(1.0);
            let next: f64 = (0..2 * n).map(|at| residual[at] * levelled(at)).sum();
            if next < 1e-4 / (n * n) as f64 {
                break;
            }
            (0..2 * n).for_each(|at| direction[at] = levelled(at) + next / rho * direction[at]);
            let mut product = vec![0.0; 2 * n];
            for [row, column] in places.iter().map(|place| place.map(|at| at as usize)) {
                let sum = direction[row] + direction[column];
                (product[row], product[column]) = (product[row] + sum, product[column] + sum);
            }
            let step = next / direction.iter().zip(&product).map(|(p, q)| p * q).sum::<f64>();
            for at in 0..2 * n {
                exponents[at] += step * direction[at];
                residual[at] -= step * product[at];
            }
            rho = next;
        }
        let size = |at: usize| Size { largest: exponents[at].exp2(), sum: 0.0, count: counts[at] };
        Self::new(a, &(n..2 * n).map(size).collect::<Vec<_>>())
    }
}
