//! LU and QR of a tall panel, a column at a time, by blocks that each own a slab of its rows.
//!
//! Step `s` finishes column `s − 1` with what all blocks have posted about it, and then posts about
//! column `s`. Blocks that are sure to run together take all steps in one launch; others take one a
//! launch. In a block the first warp leads and the others work, with a lane for each column.

mod lu;
mod mail;
mod qr;

pub use lu::{lu_panel, swap_rows, SWAP_SHARED_BYTES, SWAP_THREADS};
pub use mail::{MAILBOX_WORDS, MAX_PANEL_BLOCKS};
pub use qr::{qr_panel, Reflection};

use super::matrix::Matrix;
use bytemuck::{Pod, Zeroable};
use core::mem::size_of;
use mail::Mail;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, Real};

/// The most columns in a panel.
pub const PANEL: usize = 32;

const WORKERS: u32 = 16;
pub const PANEL_THREADS: u32 = 32 * (1 + WORKERS);

/// The padding lets a warp read a column without bank conflicts.
const STAGED_STRIDE: usize = PANEL + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PanelPlan {
    /// At least [`PANEL`], so that the first block owns the diagonal. Every block has a row.
    pub slab_rows: u32,
    /// Whether the slabs are kept in shared memory.
    pub staged: u32,
    /// The panel's first column in the matrix.
    pub column: u32,
    pub first_step: u32,
    pub last_step: u32,
}

/// The start of shared memory.
#[repr(C)]
struct Board<T> {
    /// Eliminating a column takes this from each row, times its element there over `divisor`.
    pivot_row: [T; PANEL],
    divisor: T,
    diagonal_row: [T; PANEL],
    /// Each warp's share of a sum over the slab's rows, and of one over the blocks.
    own_sums: [[T; PANEL]; WORKERS as usize],
    received_sums: [[T; PANEL]; 1 + WORKERS as usize],
}

pub const fn panel_shared_bytes<T>(staged_rows: usize) -> usize {
    size_of::<Board<T>>() + staged_rows * STAGED_STRIDE * size_of::<T>()
}

/// An element of one of the board's rows.
macro_rules! board {
    ($type:ty, $field:ident, $index:expr) => {
        *core::ptr::addr_of_mut!(
            (*warpweft_kernels::raw::shared::<$crate::linalg::panel::Board<$type>>()).$field
        )
        .cast::<$type>()
        .add($index as usize)
    };
}
use board;

/// A block's rows, and this thread's place in the block.
#[derive(Clone, Copy)]
struct Slab<T> {
    first: *mut T,
    stride: usize,
    rows: u32,
    columns: u32,
    /// Of the panel.
    first_row: u32,
    warp: u32,
    lane: u32,
}

/// What LU and QR do differently.
trait Method<T>: Copy {
    /// Fills in the board's pivot row and divisor, and finishes row `j`.
    ///
    /// # Safety
    /// The whole block of a panel reaches this call, and `j` is one of its columns.
    unsafe fn choose(self, slab: Slab<T>, mail: Mail, j: u32);
    /// Posts about column `j`, which is up to date. The workers are still updating their later ones.
    ///
    /// # Safety
    /// The whole block of a panel reaches this call, and `j` is one of its columns.
    unsafe fn post(self, slab: Slab<T>, mail: Mail, j: u32);
}

impl<T: Real> Slab<T> {
    /// # Safety
    /// The slab has this element.
    #[inline(always)]
    unsafe fn at(self, row: u32, column: u32) -> *mut T {
        self.first.add(row as usize * self.stride + column as usize)
    }

    /// The first of this slab's rows that is not above row `j` of the panel.
    #[inline(always)]
    fn rows_from(self, j: u32) -> u32 {
        j.saturating_sub(self.first_row)
    }

    /// Visits this worker's rows from `start` on, four at a time: all are read before any is used.
    #[inline(always)]
    fn each_row(self, start: u32, read: impl Fn(u32) -> [T; 2], mut consume: impl FnMut(u32, [T; 2])) {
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
    unsafe fn copy_to(self, other: Self) {
        let lane = self.lane;
        if (self.warp > 0) & (lane < self.columns) {
            self.each_row(0, |row| [*self.at(row, lane); 2], |row, [value, _]| *other.at(row, lane) = value);
        }
        raw::sync_block();
    }

    /// Posts a row as a message. One warp calls it.
    ///
    /// # Safety
    /// The slab has this row, and the message is this block's to post.
    #[inline(always)]
    unsafe fn post_row(self, mail: Mail, message: u32, row: u32) {
        let value = if self.lane < self.columns { *self.at(row, self.lane) } else { T::ZERO };
        mail.post(message, self.lane, to_word(value));
    }

    /// Turns column `j` below the diagonal into multipliers, and updates the next column first so
    /// that the leader can go on with it.
    ///
    /// # Safety
    /// The whole block of a panel reaches this call, and `j` is one of its columns.
    #[inline(always)]
    unsafe fn eliminate(self, j: u32) {
        let (start, lane) = (self.rows_from(j + 1), self.lane);
        let mut row = start + raw::thread_idx().x;
        while row < self.rows {
            let multiplier = *self.at(row, j) / board!(T, divisor, 0);
            *self.at(row, j) = multiplier;
            if j + 1 < self.columns {
                let next = self.at(row, j + 1);
                *next = math::mul_add(-multiplier, board!(T, pivot_row, j + 1), *next);
            }
            row += PANEL_THREADS;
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

    /// # Safety
    /// Every thread of the block reaches this call. `mailbox` is as for [`Mail::new`].
    #[inline(always)]
    unsafe fn take_steps(self, method: impl Method<T>, plan: PanelPlan, mailbox: *mut u64) {
        for step in plan.first_step..plan.last_step + 1 {
            if step > 0 {
                method.choose(self, Mail::new(mailbox, plan.column + step - 1), step - 1);
                raw::sync_block();
                self.eliminate(step - 1);
            }
            if step < self.columns {
                method.post(self, Mail::new(mailbox, plan.column + step), step);
            }
        }
    }
}

#[inline(always)]
fn to_word<T: Real>(value: T) -> u64 {
    value.to_f64().to_bits()
}

#[inline(always)]
fn from_word<T: Real>(word: u64) -> T {
    T::from_f64(f64::from_bits(word))
}

/// The panel's rows are contiguous, and it has at least as many rows as columns.
///
/// # Safety
/// The grid and shared memory are the plan's, and `mailbox` is as for [`Mail::new`].
#[inline(always)]
unsafe fn factor<T: Real>(method: impl Method<T>, panel: Matrix<T>, plan: PanelPlan, mailbox: *mut u64) {
    let first_row = raw::block_idx().x * plan.slab_rows;
    let slab = Slab {
        first: panel.at(first_row as usize, 0),
        stride: panel.row_stride as usize,
        rows: plan.slab_rows.min(panel.rows as u32 - first_row),
        columns: panel.columns as u32,
        first_row,
        warp: raw::thread_idx().x / 32,
        lane: raw::thread_idx().x % 32,
    };
    if plan.staged == 0 {
        return slab.take_steps(method, plan, mailbox);
    }
    let staged = Slab { first: raw::shared::<Board<T>>().add(1).cast(), stride: STAGED_STRIDE, ..slab };
    slab.copy_to(staged);
    staged.take_steps(method, plan, mailbox);
    raw::sync_block();
    staged.copy_to(slab);
}
