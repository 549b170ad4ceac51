//! Partial pivoting: each block offers its best row, and all pick the same one.

use super::{board, factor, from_word, to_word, Mail, Matrix, Method, PanelPlan, Slab, PANEL};
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, raw_kernel, Real};

/// The slots of a block's message that follow the row itself.
const MAGNITUDE: u32 = PANEL as u32;
const ROW: u32 = PANEL as u32 + 1;

/// Magnitudes are compared by their bits, which makes NaN the largest. Ties go to the first.
#[derive(Clone, Copy)]
struct Candidate {
    magnitude: u64,
    index: u32,
}

impl Candidate {
    const NONE: Self = Self { magnitude: 0, index: u32::MAX };

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        if (other.magnitude > self.magnitude)
            | (other.magnitude == self.magnitude) & (other.index < self.index)
        {
            other
        } else {
            self
        }
    }

    /// # Safety
    /// All 32 lanes reach this call.
    #[inline(always)]
    unsafe fn best_of_warp(mut self) -> Self {
        unrolled!(level < 5, up to 8 => {
            let words = [self.magnitude as u32, (self.magnitude >> 32) as u32, self.index];
            let [low, high, index] = raw::shuffle_xor(words, 1 << level);
            self = self.or(Self { magnitude: u64::from(high) << 32 | u64::from(low), index });
        });
        self
    }
}

#[derive(Clone, Copy)]
struct Pivoting {
    pivots: *mut u32,
}

impl<T: Real> Method<T> for Pivoting {
    #[inline(always)]
    unsafe fn post(self, slab: Slab<T>, mail: Mail, j: u32) {
        let (block, mut best) = (raw::block_idx().x, Candidate::NONE);
        if slab.warp == 0 {
            let mut index = slab.rows_from(j) + slab.lane;
            while index < slab.rows {
                best = best.or(Candidate { magnitude: to_word(math::abs(*slab.at(index, j))), index });
                index += 32;
            }
            best = best.best_of_warp();
            // These travel while the workers finish the rest of the row.
            if slab.lane == 0 {
                mail.post(block, MAGNITUDE, best.magnitude);
                mail.post(block, ROW, u64::from(slab.first_row + best.index));
            }
        }
        raw::sync_block();
        if slab.warp == 0 {
            slab.post_row(mail, block, best.index);
            if block == 0 {
                slab.post_row(mail, raw::grid_dim().x, j);
            }
        }
    }

    #[inline(always)]
    unsafe fn choose(self, slab: Slab<T>, mail: Mail, j: u32) {
        if slab.warp > 0 {
            return;
        }
        let (block, blocks, lane) = (raw::block_idx().x, raw::grid_dim().x, slab.lane);
        let offer = |n: u32| (lane + 32 * n, MAGNITUDE);
        let magnitudes = mail.receive([offer(0), offer(1), offer(2), offer(3)], blocks);
        let mut best = Candidate::NONE;
        unrolled!(n < 4, up to 4 => { best = best.or(Candidate { magnitude: magnitudes[n], index: lane + 32 * n as u32 }) });
        let winner = best.best_of_warp().index;

        let [chosen, row, displaced] =
            mail.receive([(winner, lane), (winner, ROW), (blocks, lane)], blocks + 1);
        let (chosen, row) = (from_word::<T>(chosen), row as u32);
        board!(T, pivot_row, lane) = chosen;
        if lane == j {
            board!(T, divisor, 0) = chosen;
        }
        if (block == winner) & (lane < slab.columns) {
            *slab.at(row - slab.first_row, lane) = from_word(displaced);
        }
        if (block == 0) & (lane < slab.columns) {
            *slab.at(j, lane) = chosen;
            if lane == j {
                *self.pivots.add(j as usize) = row;
            }
        }
    }
}

/// Factors a panel in place. Its row `j` changed places with its row `pivots[plan.column + j]`.
///
/// # Safety
/// The grid and the steps are as the [module](super) says, and the mailbox has seen no later column.
#[raw_kernel(instances(f32, f64), threads = 544, min_blocks = 1)]
pub unsafe fn lu_panel<T: Real>(
    Verbatim(panel): Verbatim<Matrix<T>>,
    plan: PanelPlan,
    mailbox: *mut u64,
    pivots: *mut u32,
) {
    factor(Pivoting { pivots: pivots.add(plan.column as usize) }, panel, plan, mailbox);
}

pub const SWAP_THREADS: u32 = 256;
pub const SWAP_SHARED_BYTES: usize = 5 * PANEL * 4;

/// Repeats the swaps of the panel at `column` in all other columns of the square matrix `a`. Each
/// row that moves is first traced back to its source, so that all can be read at once.
///
/// # Safety
/// There is a block for each [`PANEL`] columns, and `column` is a multiple of that.
#[raw_kernel(instances(f32, f64), threads = 256)]
pub unsafe fn swap_rows<T: Real>(Verbatim(a): Verbatim<Matrix<T>>, column: usize, pivots: *const u32) {
    let (thread, first) = (raw::thread_idx().x as usize, raw::block_idx().x as usize * PANEL);
    if first == column {
        return;
    }
    let swaps = PANEL.min(a.columns - column);
    let (partners, moves) = (raw::shared::<u32>(), raw::shared::<u32>().add(PANEL).cast::<[u32; 2]>());
    if thread < PANEL {
        *partners.add(thread) = if thread < swaps { *pivots.add(column + thread) } else { thread as u32 };
    }
    raw::sync_block();
    if thread < 2 * PANEL {
        let to = if thread < PANEL { thread as u32 } else { *partners.add(thread - PANEL) };
        let from = (0..PANEL as u32).rev().fold(to, |row, j| match *partners.add(j as usize) {
            partner if row == j => partner,
            partner if row == partner => j,
            _ => row,
        });
        // A partner among the top rows is moved as one of those.
        let repeated = (thread >= PANEL) & (to < PANEL as u32);
        *moves.add(thread) = [to, if repeated { to } else { from }];
    }
    raw::sync_block();
    let (j, mut values, mut targets) = (first + thread % 32, [T::ZERO; 8], [None; 8]);
    unrolled!(n < 8, up to 8 => {
        let [to, from] = *moves.add(thread / 32 * 8 + n);
        if (to != from) & (j < a.columns) {
            values[n] = *a.at(column + from as usize, j);
            targets[n] = Some(to);
        }
    });
    raw::sync_block();
    unrolled!(n < 8, up to 8 => {
        if let Some(to) = targets[n] {
            *a.at(column + to as usize, j) = values[n];
        }
    });
}
