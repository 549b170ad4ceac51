//! The swaps of rows that a panel of LU has chosen.

use super::PANEL;
use crate::linalg::Matrix;
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel, Real};

pub const SWAP_THREADS: u32 = 256;
pub const SWAP_SHARED_BYTES: usize = 5 * PANEL * 4;

/// Makes the swaps of the panel at `column` in all columns of the square matrix `a`. Each
/// row that moves is first traced back to its source, so that all can be read at once.
///
/// # Safety
/// There is a block for each [`PANEL`] columns, and `column` is a multiple of that.
#[raw_kernel(instances(f32, f64), threads = 256)]
pub unsafe fn swap_rows<T: Real>(Verbatim(a): Verbatim<Matrix<T>>, column: usize, pivots: *const u32) {
    let (thread, first) = (raw::thread_idx().x as usize, raw::block_idx().x as usize * PANEL);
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
