//! How a thread's sums get into C.

use super::Matrix;
use crate::arch::staging::{read_run, write_run};
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, Real};

/// Where a thread's sums belong in its tile: runs of `N` columns, in groups of `GROUP` rows.
pub(super) struct Places<const GROUP: usize, const N: usize> {
    pub first: [u32; 2],
    /// From one group of rows to the next, and from one run to the next.
    pub steps: [usize; 2],
}

impl<const GROUP: usize, const N: usize> Places<GROUP, N> {
    #[inline(always)]
    fn row(&self, r: usize) -> usize {
        self.first[0] as usize + r / GROUP * self.steps[0] + r % GROUP
    }

    #[inline(always)]
    fn column(&self, run: usize) -> usize {
        self.first[1] as usize + run * self.steps[1]
    }

    /// Writes α `sums` + β C. Loads come in batches before their stores, which they cannot pass.
    ///
    /// # Safety
    /// `c` is this block's tile, which nothing else uses.
    #[inline(always)]
    pub unsafe fn store<T: Real, const ROWS: usize, const RUNS: usize>(
        &self,
        c: Matrix<T>,
        edge: usize,
        sums: &mut [[[T; N]; RUNS]; ROWS],
        [alpha, beta]: [T; 2],
    ) {
        unrolled!(r < ROWS, up to 16 => { scale(&mut sums[r], alpha) });
        if c.has_aligned_rows() & (c.rows == edge) & (c.columns == edge) {
            if beta != T::ZERO {
                unrolled!(r < ROWS, up to 16 => { self.add_whole_row(c.at(self.row(r), 0), &mut sums[r], beta) });
            }
            unrolled!(r < ROWS, up to 16 => {
                unrolled!(run < RUNS, up to 4 => {
                    write_run(c.at(self.row(r), 0).add(self.column(run)), sums[r][run]);
                });
            });
        } else {
            unrolled!(r < ROWS, up to 16 => {
                if self.row(r) < c.rows {
                    self.store_clipped_row(c, self.row(r), &sums[r], beta);
                }
            });
        }
    }

    /// # Safety
    /// The row is whole and aligned.
    #[inline(always)]
    unsafe fn add_whole_row<T: Real, const RUNS: usize>(
        &self,
        row: *const T,
        sums: &mut [[T; N]; RUNS],
        beta: T,
    ) {
        unrolled!(run < RUNS, up to 4 => {
            let old: [T; N] = read_run(row.add(self.column(run)));
            unrolled!(e < N, up to 4 => { sums[run][e] = math::mul_add(beta, old[e], sums[run][e]) });
        });
    }

    /// # Safety
    /// As for [`Self::store`].
    #[inline(always)]
    unsafe fn store_clipped_row<T: Real, const RUNS: usize>(
        &self,
        c: Matrix<T>,
        row: usize,
        sums: &[[T; N]; RUNS],
        beta: T,
    ) {
        let mut old = [[T::ZERO; N]; RUNS];
        unrolled!(x < RUNS * N, up to 8 => {
            let column = self.column(x / N) + x % N;
            if (beta != T::ZERO) & (column < c.columns) {
                old[x / N][x % N] = *c.at(row, column);
            }
        });
        unrolled!(x < RUNS * N, up to 8 => {
            let column = self.column(x / N) + x % N;
            if column < c.columns {
                *c.at(row, column) = math::mul_add(beta, old[x / N][x % N], sums[x / N][x % N]);
            }
        });
    }
}

#[inline(always)]
fn scale<T: Real, const N: usize, const RUNS: usize>(sums: &mut [[T; N]; RUNS], factor: T) {
    unrolled!(x < RUNS * N, up to 8 => { sums[x / N][x % N] *= factor });
}
