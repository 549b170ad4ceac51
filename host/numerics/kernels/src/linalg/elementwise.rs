//! The loops around the factorisations, which every device runs.

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::unrolled;
use warpweft_kernels::{for_all, Real, Strided, View};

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

/// Copies a part of a matrix, taking its rows in `order`. The source's `rows` and `columns` are multiplied
/// by those powers of two. Any of the three may be empty.
#[for_all(instances(f32, f64))]
pub fn arrange<T: Real>(
    [i, j]: [usize; 2],
    to: &mut T,
    from: View<T, 2, Strided>,
    part: Part,
    order: View<u32, 1>,
    rows: View<f64, 1>,
    columns: View<f64, 1>,
) {
    *to = if part.has(i, j) {
        let row = order.get(i).map_or(i, |&row| row as usize);
        let (value, down, across) = (from[[row, j]].to_f64(), scale(rows, row), scale(columns, j));
        // Scales whose product is out of range point the same way, and can be applied in turn.
        let both = down * across;
        T::from_f64(if (f64::MIN_POSITIVE..=f64::MAX).contains(&both) {
            value * both
        } else {
            value * down * across
        })
    } else if i == j {
        T::ONE
    } else {
        T::ZERO
    };
}

#[inline(always)]
pub(super) fn scale(scales: View<f64, 1>, at: usize) -> f64 {
    scales.get(at).map_or(1.0, |&scale| scale)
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
