//! Partial pivoting. A thread keeps what is left of one row in registers. Each block posts its best row, and all
//! pick the same one, so a column costs one trip through L2.
//!
//! No row moves. Each knows the place that the swaps so far would have given it, and
//! [`swap_rows`](super::swap_rows) makes them afterwards.

use super::mail::Mail;
use super::{from_word, to_word, Steps, PANEL, STAGED_STRIDE};
use crate::arch::pivots::warp_max;
use crate::linalg::triangular::Vector;
use crate::linalg::Matrix;
use core::mem::size_of;
use core::ptr::addr_of_mut;
use warpweft_kernels::raw::{opaque, Aligned16, Verbatim};
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, raw_kernel, Real};

/// With more, a thread has too few registers for a row of `f64`.
pub const MOST_LU_THREADS: usize = 384;
const MOST_WARPS: usize = MOST_LU_THREADS / 32;

/// The slot of a block's message that follows the row itself.
const PLACE: u32 = PANEL as u32;

/// Magnitudes are compared by their bits, which makes NaN the largest. Ties go to the first place.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Candidate {
    magnitude: u64,
    place: u32,
}

impl Candidate {
    const NONE: Self = Self { magnitude: 0, place: u32::MAX };

    #[inline(always)]
    fn new<T: Real>(element: T, place: u32) -> Self {
        Self { magnitude: if place == Self::NONE.place { 0 } else { to_word(math::abs(element)) }, place }
    }

    #[inline(always)]
    fn beats(self, other: Self) -> bool {
        (self.magnitude > other.magnitude) | (self.magnitude == other.magnitude) & (self.place < other.place)
    }

    /// # Safety
    /// All 32 lanes reach this call.
    #[inline(always)]
    unsafe fn best_of_warp<const SM: u32>(self) -> Self {
        let high = warp_max::<SM>((self.magnitude >> 32) as u32);
        let low =
            warp_max::<SM>(if (self.magnitude >> 32) as u32 == high { self.magnitude as u32 } else { 0 });
        let magnitude = u64::from(high) << 32 | u64::from(low);
        Self { magnitude, place: !warp_max::<SM>(if self.magnitude == magnitude { !self.place } else { 0 }) }
    }

    /// Of each warp's `self`, the place of the best, and the warp that has it.
    ///
    /// # Safety
    /// Every thread of the block reaches this call. A barrier has followed the last use of the `list`.
    #[inline(always)]
    unsafe fn best_of_block<const SM: u32>(self, list: *mut [Self; MOST_WARPS]) -> (u32, u32) {
        let (list, warp, lane) = (list.cast::<Self>(), raw::thread_idx().x / 32, raw::thread_idx().x % 32);
        if lane == 0 {
            *list.add(warp as usize) = self;
        }
        raw::sync_block();
        let listed = if lane < raw::block_dim().x / 32 { *list.add(lane as usize) } else { Self::NONE };
        let place = listed.best_of_warp::<SM>().place;
        (place, raw::ballot(listed.place == place).trailing_zeros())
    }
}

/// The start of shared memory. The block's rows follow it, and receive their results there.
#[repr(C)]
struct Board<T> {
    /// The row that each warp has offered, and then the best that it has received.
    rows: [[T; PANEL]; MOST_WARPS],
    offered: [Candidate; MOST_WARPS],
    received: [Candidate; MOST_WARPS],
}

pub const fn lu_shared_bytes<T>(threads: usize) -> usize {
    size_of::<Board<T>>() + threads * STAGED_STRIDE * size_of::<T>()
}

/// A thread's row.
struct Row<T, const SM: u32> {
    /// From the column that is next.
    rest: Vector<T, PANEL>,
    /// That of no candidate, once it has been a pivot's row or if there is none.
    place: u32,
    warp: u32,
    lane: u32,
}

impl<T: Real, const SM: u32> Row<T, SM> {
    #[inline(always)]
    fn is_open(&self) -> bool {
        self.place != Candidate::NONE.place
    }

    /// Where the row of one of this warp's lanes is staged.
    #[inline(always)]
    fn staged(&self, lane: u32) -> *mut T {
        let rows = raw::shared::<Board<T>>().wrapping_add(1).cast::<T>();
        rows.wrapping_add((32 * self.warp + lane) as usize * STAGED_STRIDE)
    }

    #[inline(always)]
    fn board_row(warp: u32) -> *mut T {
        raw::shared::<T>().wrapping_add(warp as usize * PANEL)
    }

    #[inline(always)]
    fn follow_swap(&mut self, j: u32, pivot: u32) {
        if self.place == pivot {
            self.place = Candidate::NONE.place;
        } else if self.place == j {
            self.place = pivot;
        }
    }

    /// Puts the block's best row on the board, and posts it if there are other blocks. Returns as
    /// [`choose`](Self::choose) does.
    ///
    /// # Safety
    /// Every thread of the block reaches this call.
    #[inline(always)]
    unsafe fn offer(&self, mail: Mail) -> (u32, u32) {
        let best = Candidate::new(self.rest.0[0], self.place).best_of_warp::<SM>();
        let (place, warp) = best.best_of_block::<SM>(addr_of_mut!((*raw::shared::<Board<T>>()).offered));
        if self.warp == warp {
            let row = Self::board_row(warp);
            if self.is_open() & (self.place == place) {
                unrolled!(run < PANEL / 4, up to 8 => {
                    let at = |e: usize| self.rest.0[4 * run + e];
                    *row.cast::<Aligned16<[T; 4]>>().add(run) = Aligned16([at(0), at(1), at(2), at(3)]);
                });
            }
            raw::sync_warp();
            if raw::grid_dim().x > 1 {
                mail.post(raw::block_idx().x, self.lane, to_word(*row.add(self.lane as usize)));
                if self.lane == 0 {
                    mail.post(raw::block_idx().x, PLACE, place.into());
                }
            }
        }
        (place, warp)
    }

    /// The place of the best of all blocks' rows, and where on the board that row is.
    ///
    /// # Safety
    /// Every thread of the block reaches this call.
    #[inline(always)]
    unsafe fn choose(&self, mail: Mail) -> (u32, u32) {
        let (blocks, warps) = (raw::grid_dim().x, raw::block_dim().x / 32);
        let (mut first, mut best, mut element) = (self.warp, Candidate::NONE, T::ZERO);
        while first < blocks {
            let second = first + warps;
            let words = mail
                .receive([(first, self.lane), (first, PLACE), (second, self.lane), (second, PLACE)], blocks);
            unrolled!(n < 2, up to 4 => {
                let offered = from_word::<T>(words[2 * n]);
                let candidate = Candidate::new(raw::shuffle(offered, 0), words[2 * n + 1] as u32);
                if ((n == 0) | (second < blocks)) & candidate.beats(best) {
                    (best, element) = (candidate, offered);
                }
            });
            first = second + warps;
        }
        *Self::board_row(self.warp).add(self.lane as usize) = element;
        best.best_of_block::<SM>(addr_of_mut!((*raw::shared::<Board<T>>()).received))
    }

    /// Finishes column `j`, with the row that was at the place `pivot`.
    ///
    /// # Safety
    /// All 32 lanes reach this call, and a barrier has followed the writing of `pivot_row`.
    #[inline(always)]
    unsafe fn eliminate(&mut self, j: u32, pivot: u32, pivot_row: *const T) {
        let holders = raw::ballot(self.place == pivot);
        if (holders != 0) & (j + self.lane < PANEL as u32) {
            *self.staged(holders.trailing_zeros()).add((j + self.lane) as usize) =
                *pivot_row.add(self.lane as usize);
        }
        self.follow_swap(j, pivot);
        let mut multiplier = T::ZERO;
        if self.is_open() {
            multiplier = self.rest.0[0] / *pivot_row;
            *self.staged(self.lane).add(j as usize) = multiplier;
        }
        self.rest.advance::<{ PANEL / 4 }>(multiplier, pivot_row);
    }
}

/// # Safety
/// As for [`lu_panel`].
#[inline(always)]
unsafe fn factor<T: Real, const SM: u32>(
    panel: Matrix<T>,
    steps: Steps,
    mailbox: *mut u64,
    pivots: *mut u32,
) {
    let (thread, columns) = (raw::thread_idx().x, panel.columns as u32);
    let (own, lane) = (raw::block_idx().x * raw::block_dim().x + thread, thread % 32);
    let place = if (own as usize) < panel.rows { own } else { Candidate::NONE.place };
    let mut row = Row::<T, SM> { rest: Vector([T::ZERO; PANEL]), place, warp: thread / 32, lane };

    // A warp moves its rows with a lane for each column. Those that it lacks repeat one that it has.
    let top = (own - lane).min(panel.rows as u32 - 1);
    let (column, height) =
        (panel.at(top as usize, lane.min(columns - 1) as usize), (panel.rows as u32 - top).min(32));
    unrolled!(i < 32 => row.rest.0[i] = *column.add((i as u32).min(height - 1) as usize * panel.row_stride as u32 as usize));
    unrolled!(i < 32 => *row.staged(i as u32).add(lane as usize) = row.rest.0[i]);
    raw::sync_warp();
    unrolled!(e < PANEL => row.rest.0[e] = *row.staged(lane).add(e));
    raw::sync_warp();
    let mut j = 0;
    while j + 1 < steps.first {
        row.follow_swap(j, *pivots.add(j as usize));
        row.rest.shift();
        j = opaque(j + 1);
    }

    let mut best = (0, 0);
    let mut step = steps.first;
    while step <= steps.last {
        if step > 0 {
            if raw::grid_dim().x > 1 {
                best = row.choose(Mail::new(mailbox, steps.column + step - 1));
            } else {
                raw::sync_block();
            }
            if own == 0 {
                *pivots.add(step as usize - 1) = best.0;
            }
            row.eliminate(step - 1, best.0, Row::<T, SM>::board_row(best.1));
        }
        if step < columns {
            best = row.offer(Mail::new(mailbox, steps.column + step));
        }
        step = opaque(step + 1);
    }

    j = steps.last;
    while row.is_open() & (j < columns) {
        *row.staged(lane).add(j as usize) = row.rest.0[0];
        row.rest.shift();
        j = opaque(j + 1);
    }
    raw::sync_warp();
    if (top == own - lane) & (lane < columns) {
        for i in 0..height {
            *column.add(i as usize * panel.row_stride as u32 as usize) = *row.staged(i).add(lane as usize);
        }
    }
}

macro_rules! kernels {
    ($($name:ident: $sm:literal, [$($option:tt)*];)*) => {$(
        /// Factors a panel in place, but for the swaps: its row `j` is to change places with its row
        /// `pivots[steps.column + j]`.
        ///
        /// # Safety
        /// There is a thread for each row, in blocks of whole warps with [`lu_shared_bytes`]; one block alone takes
        /// all steps. The panel's rows are contiguous, and no fewer than its columns. The mailbox has a message for
        /// each block, and has seen no later column.
        #[raw_kernel(instances(f32, f64), threads = 384, min_blocks = 1, $($option)*)]
        pub unsafe fn $name<T: Real>(Verbatim(panel): Verbatim<Matrix<T>>, steps: Steps, mailbox: *mut u64, pivots: *mut u32) {
            factor::<T, $sm>(panel, steps, mailbox, pivots.add(steps.column as usize));
        }
    )*};
}
kernels! {
    lu_panel: 80, [sm = 80];
    lu_panel_sm75: 75, [];
}
