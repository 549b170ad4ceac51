//! A block's rows of a panel for QR. The first warp leads and the others work, with a lane for each column.

use super::{PANEL, STAGED_STRIDE};
use crate::linalg::Matrix;
use bytemuck::{Pod, Zeroable};
use core::mem::size_of;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, Real};

pub(super) const WORKERS: u32 = 16;
pub const SLAB_THREADS: u32 = 32 * (1 + WORKERS);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slabs {
    /// At least [`PANEL`], so that the first block owns the diagonal. Every block has a row.
    pub rows: u32,
    /// Whether they are kept in shared memory.
    pub staged: u32,
}

/// The start of shared memory.
#[repr(C)]
pub(super) struct Board<T> {
    /// Eliminating a column takes this from each row, times its element there over `divisor`.
    pub pivot_row: [T; PANEL],
    pub divisor: T,
    pub diagonal_row: [T; PANEL],
    /// Each warp's share of a sum over the slab's rows, and of one over the blocks.
    pub own_sums: [[T; PANEL]; WORKERS as usize],
    pub received_sums: [[T; PANEL]; 1 + WORKERS as usize],
}

pub const fn slab_shared_bytes<T>(staged_rows: usize) -> usize {
    size_of::<Board<T>>() + staged_rows * STAGED_STRIDE * size_of::<T>()
}

/// An element of one of the board's rows.
macro_rules! board {
    ($type:ty, $field:ident, $index:expr) => {
        *core::ptr::addr_of_mut!(
            (*warpweft_kernels::raw::shared::<$crate::linalg::panel::slab::Board<$type>>()).$field
        )
        .cast::<$type>()
        .add($index as usize)
    };
}
pub(super) use board;

/// A block's rows, and this thread's place in the block.
#[derive(Clone, Copy)]
pub(super) struct Slab<T> {
    first: *mut T,
    stride: usize,
    rows: u32,
    pub columns: u32,
    /// Of the panel.
    first_row: u32,
    pub warp: u32,
    pub lane: u32,
}

impl<T: Real> Slab<T> {
    /// The panel's rows are contiguous.
    #[inline(always)]
    pub fn of_block(panel: Matrix<T>, slabs: Slabs) -> Self {
        let first_row = raw::block_idx().x * slabs.rows;
        Self {
            first: panel.at(first_row as usize, 0),
            stride: panel.row_stride as usize,
            rows: slabs.rows.min(panel.rows as u32 - first_row),
            columns: panel.columns as u32,
            first_row,
            warp: raw::thread_idx().x / 32,
            lane: raw::thread_idx().x % 32,
        }
    }

    /// Room for it in shared memory.
    #[inline(always)]
    pub fn staged(self) -> Self {
        Self { first: raw::shared::<Board<T>>().wrapping_add(1).cast(), stride: STAGED_STRIDE, ..self }
    }

    /// # Safety
    /// The slab has this element.
    #[inline(always)]
    pub unsafe fn at(self, row: u32, column: u32) -> *mut T {
        self.first.add(row as usize * self.stride + column as usize)
    }

    /// The first of this slab's rows that is not above row `j` of the panel.
    #[inline(always)]
    pub fn rows_from(self, j: u32) -> u32 {
        j.saturating_sub(self.first_row)
    }

    /// Visits this worker's rows from `start` on, four at a time: all are read before any is used.
    #[inline(always)]
    pub fn each_row(self, start: u32, read: impl Fn(u32) -> [T; 2], mut consume: impl FnMut(u32, [T; 2])) {
        let mut base = self.warp - 1;
        while base < self.rows {
            let mut values = [[T::ZERO; 2]; 4];
            let row = |n: usize| base + n as u32 * WORKERS;
            unrolled!(n < 4, up to 4 => {
                if (row(n) >= start) & (row(n) < self.rows) {
                    values[n] = read(row(n));
                }
            });
            unrolled!(n < 4, up to 4 => {
                if (row(n) >= start) & (row(n) < self.rows) {
                    consume(row(n), values[n]);
                }
            });
            base += 4 * WORKERS;
        }
    }

    /// # Safety
    /// Every thread of the block reaches this call. `other` has this shape.
    #[inline(always)]
    pub unsafe fn copy_to(self, other: Self) {
        let lane = self.lane;
        if (self.warp > 0) & (lane < self.columns) {
            self.each_row(0, |row| [*self.at(row, lane); 2], |row, [value, _]| *other.at(row, lane) = value);
        }
        raw::sync_block();
    }

    /// Turns column `j` below the diagonal into multipliers, and updates the next column first so
    /// that the leader can go on with it.
    ///
    /// # Safety
    /// The whole block of a panel reaches this call, and `j` is one of its columns.
    #[inline(always)]
    pub unsafe fn eliminate(self, j: u32) {
        let (start, lane) = (self.rows_from(j + 1), self.lane);
        let mut row = start + raw::thread_idx().x;
        while row < self.rows {
            let multiplier = *self.at(row, j) / board!(T, divisor, 0);
            *self.at(row, j) = multiplier;
            if j + 1 < self.columns {
                let next = self.at(row, j + 1);
                *next = math::mul_add(-multiplier, board!(T, pivot_row, j + 1), *next);
            }
            row += SLAB_THREADS;
        }
        raw::sync_block();
        if (self.warp > 0) & (lane > j + 1) & (lane < self.columns) {
            let pivot = board!(T, pivot_row, lane);
            self.each_row(
                start,
                |row| [*self.at(row, j), *self.at(row, lane)],
                |row, [multiplier, value]| *self.at(row, lane) = math::mul_add(-multiplier, pivot, value),
            );
        }
    }
}
