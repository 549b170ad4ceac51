//! The loops around the factorisations, which every device runs.

use crate::arch::unrolled::unrolled;
use crate::{for_all, math, Real, Strided, View};
use bytemuck::{Pod, Zeroable};

/// Which elements of a matrix count. The others are taken as 0, or as 1 on the diagonal.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Part(u32);

impl Part {
    const BELOW: u32 = 1;
    const DIAGONAL: u32 = 2;
    const ABOVE: u32 = 4;

    pub const IDENTITY: Self = Self(0);
    pub const UNIT_LOWER: Self = Self(Self::BELOW);
    pub const LOWER: Self = Self(Self::BELOW | Self::DIAGONAL);
    pub const UPPER: Self = Self(Self::ABOVE | Self::DIAGONAL);
    pub const WHOLE: Self = Self(Self::BELOW | Self::DIAGONAL | Self::ABOVE);

    #[inline(always)]
    pub fn has(self, row: usize, column: usize) -> bool {
        self.0 & (Self::BELOW << (u32::from(row <= column) + u32::from(row < column))) != 0
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self(self.0 & Self::DIAGONAL | (self.0 & Self::BELOW) << 2 | (self.0 & Self::ABOVE) >> 2)
    }
}

/// Copies a part of a matrix, taking its rows in `order` and multiplying its columns by `scales`,
/// unless those are empty.
#[for_all(instances(f32, f64))]
pub fn arrange<T: Real>(
    [i, j]: [usize; 2],
    to: &mut T,
    from: View<T, 2, Strided>,
    part: Part,
    order: View<u32, 1>,
    scales: View<T, 1>,
) {
    *to = if part.has(i, j) {
        let value = from[[order.get(i).map_or(i, |&row| row as usize), j]];
        scales.get(j).map_or(value, |&scale| value * scale)
    } else if i == j {
        T::ONE
    } else {
        T::ZERO
    };
}

/// How many rows [`column_maxima`] makes one of.
pub const ROWS_PER_MAXIMUM: usize = 64;

/// The largest magnitude in a stretch of a column, or NaN.
#[for_all(instances(f32, f64), unroll = false)]
pub fn column_maxima<T: Real>([stretch, j]: [usize; 2], largest: &mut T, a: View<T, 2, Strided>) {
    let (first, rows) = (stretch * ROWS_PER_MAXIMUM, a.shape()[0]);
    let magnitude = |i: usize| a.get([i, j]).map_or(T::ZERO, |&value| math::abs(value));
    *largest = (first..rows.min(first + ROWS_PER_MAXIMUM)).map(magnitude).fold(T::ZERO, math::max);
}

/// C = α (the sum of the slices) + β C, where β = 0 overwrites.
#[for_all(instances(f32, f64), unroll = false)]
pub fn sum_slices<T: Real>([i, j]: [usize; 2], c: &mut T, slices: View<T, 3>, alpha: T, beta: T) {
    let (mut sum, mut slice) = (T::ZERO, 0);
    while slice < slices.shape()[0] {
        let mut terms = [T::ZERO; 8];
        unrolled!(term < 8, up to 8 => {
            terms[term] = slices.get([slice + term, i, j]).map_or(T::ZERO, |&value| value);
        });
        unrolled!(term < 8, up to 8 => { sum += terms[term] });
        slice += 8;
    }
    *c = if beta == T::ZERO { alpha * sum } else { alpha * sum + beta * *c };
}
