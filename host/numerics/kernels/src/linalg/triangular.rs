//! Substitution and Cholesky's method on a triangle of at most [`TRIANGLE`] rows.
//!
//! A thread keeps one vector in registers. Each step finishes its first element and moves the others
//! up by one as it updates them, so that the loop over steps needs no unrolling.

use super::matrix::Matrix;
use crate::arch::pivots::inverse_root;
use warpweft_kernels::raw::Aligned16;
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, raw_kernel, Real};

pub const TRIANGLE: usize = 64;
pub const TRIANGLE_THREADS: usize = 2 * TRIANGLE;

/// The elements of shared memory that the two kernels need.
pub const SUBSTITUTION_SHARED: usize = TRIANGLE * TRIANGLE;
pub const CHOLESKY_SHARED: usize = 2 * TRIANGLE;

/// Past its end a vector holds arbitrary values, which never get as far as the front.
pub(super) struct Vector<T, const N: usize>(pub [T; N]);

impl<T: Real> Vector<T, TRIANGLE> {
    /// Reads the first `len` elements of a row.
    ///
    /// # Safety
    /// The matrix has them.
    #[inline(always)]
    unsafe fn load(matrix: Matrix<T>, row: usize, len: usize) -> Self {
        let (mut values, mut at) = ([T::ZERO; TRIANGLE], matrix.at(row, 0));
        unrolled!(run < TRIANGLE / 4, up to 16 => {
            unrolled!(e < 4, up to 4 => {
                if ((4 * run + e) as u32) < len as u32 {
                    values[4 * run + e] = *at;
                }
                at = raw::settled(at.wrapping_offset(matrix.column_stride) as usize) as *mut T;
            });
        });
        Self(values)
    }
}

impl<T: Real, const N: usize> Vector<T, N> {
    /// Drops the first element.
    #[inline(always)]
    pub fn shift(&mut self) {
        unrolled!(e < N - 1 => self.0[e] = self.0[e + 1]);
    }

    /// Subtracts `factor` times `column` from the first `4 * RUNS` elements, and drops the first.
    ///
    /// # Safety
    /// `column` has that many elements, and is aligned to 16 bytes.
    #[inline(always)]
    pub unsafe fn advance<const RUNS: usize>(&mut self, factor: T, column: *const T) {
        unrolled!(run < RUNS, up to 16 => {
            let Aligned16(others) = *column.cast::<Aligned16<[T; 4]>>().add(run);
            unrolled!(e < 4, up to 4 => {
                if let Some(before) = (4 * run + e).checked_sub(1) {
                    self.0[before] = math::mul_add(-factor, others[e], self.0[before + 1]);
                }
            });
        });
    }
}

/// Runs `$steps` steps. Each gives the arguments of [`Vector::advance`], which is spared the
/// elements that the vector no longer has.
macro_rules! steps {
    ($vector:ident, $j:ident in $steps:expr, $step:block) => {
        let mut $j = 0;
        steps!($vector, $j, $steps, $step, 16 12 8 4);
    };
    ($vector:ident, $j:ident, $steps:expr, $step:block, $($runs:literal)*) => {$(
        while $j + 4 * ($runs - 4) < $steps {
            let (factor, column) = $step;
            $vector.advance::<$runs>(factor, column);
            $j += 1;
        }
    )*};
}

/// Replaces each column x of `b` by L⁻¹x. The diagonal of L is that of `lower` times `diagonal`, or
/// all ones if that is 0.
///
/// # Safety
/// There is a thread for each column, in blocks of [`TRIANGLE_THREADS`].
#[raw_kernel(instances(f32, f64), threads = 128, min_blocks = 2)]
pub unsafe fn substitute<T: Real>(
    Verbatim(lower): Verbatim<Matrix<T>>,
    diagonal: T,
    Verbatim(b): Verbatim<Matrix<T>>,
) {
    let (thread, n) = (raw::thread_idx().x as usize, lower.rows);
    // Column `j` is kept from its diagonal element down. Two threads share each row.
    let (columns, i) = (raw::shared::<T>(), thread % TRIANGLE);
    unrolled!(batch < 2, up to 4 => {
        let first = thread / TRIANGLE * 32 + batch * 16;
        let mut values = [T::ZERO; 16];
        unrolled!(e < 16, up to 16 => {
            if (first + e <= i) & (i < n) {
                values[e] = *lower.at(i, first + e);
            }
        });
        unrolled!(e < 16, up to 16 => {
            *columns.add((first + e) * TRIANGLE + i.wrapping_sub(first + e) % TRIANGLE) = values[e];
        });
    });
    let mine = raw::block_idx().x as usize * TRIANGLE_THREADS + thread;
    let mut x = Vector::load(b.transposed(), mine, if mine < b.columns { n } else { 0 });
    raw::sync_block();
    if mine >= b.columns {
        return;
    }
    steps!(x, j in n, {
        let column = columns.add(j * TRIANGLE);
        let solved = if diagonal == T::ZERO { x.0[0] } else { x.0[0] / (diagonal * *column) };
        *b.at(j, mine) = solved;
        (solved, column)
    });
}

/// Factors the square at the top of `panel` into `top`, whose diagonal gets the squares, and solves for the rows below it in place.
/// Every block factors the square for itself, which is why that cannot be overwritten yet.
///
/// # Safety
/// A block of [`TRIANGLE_THREADS`] takes [`TRIANGLE`] of the rows below; there is at least one.
#[raw_kernel(instances(f32, f64), threads = 128, min_blocks = 2)]
pub unsafe fn cholesky_panel<T: Real>(
    Verbatim(panel): Verbatim<Matrix<T>>,
    Verbatim(top): Verbatim<Matrix<T>>,
) {
    let (thread, block, n) = (raw::thread_idx().x as usize, raw::block_idx().x as usize, panel.columns);
    let in_square = thread < TRIANGLE;
    let row = if in_square { thread } else { n + block * TRIANGLE + thread - TRIANGLE };
    let exists = row < if in_square { n } else { panel.rows };
    let len = if exists { n.min(row + 1) } else { 0 };
    let mut x = Vector::load(panel, row, len);
    let (to, stride) =
        if in_square { (top.at(row, 0), top.column_stride) } else { (panel.at(row, 0), panel.column_stride) };
    let stored = if in_square & (block > 0) { 0 } else { len };
    steps!(x, j in n, {
        let column = raw::shared::<T>().add(j % 2 * TRIANGLE);
        if in_square {
            *column.add(thread.wrapping_sub(j) % TRIANGLE) = x.0[0];
        }
        raw::sync_block();
        let inverse = inverse_root(*column);
        let solved = x.0[0] * inverse;
        if j < stored {
            *to.offset(j as isize * stride) = if row == j { x.0[0] } else { solved };
        }
        (solved * inverse, column)
    });
}

/// Puts the triangles that [`cholesky_panel`] left, one below the other, on the diagonal of `a`.
///
/// # Safety
/// There is a block of [`TRIANGLE`] threads for each column of `a`.
#[raw_kernel(instances(f32, f64))]
pub unsafe fn place_triangles<T: Real>(
    Verbatim(a): Verbatim<Matrix<T>>,
    Verbatim(tops): Verbatim<Matrix<T>>,
) {
    let j = raw::block_idx().x as usize;
    let i = j - j % TRIANGLE + raw::thread_idx().x as usize;
    if (j..a.rows).contains(&i) {
        let value = *tops.at(i, j % TRIANGLE);
        *a.at(i, j) = if i == j { math::sqrt(value) } else { value };
    }
}
