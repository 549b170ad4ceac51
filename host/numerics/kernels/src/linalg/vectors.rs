//! Substitution for a few vectors, in one launch.
//!
//! A block has [`TRIANGLE`] rows of one vector. It subtracts the share of each earlier block as soon as that
//! has posted its elements, solves its own triangle with one warp, and posts the result.

use super::matrix::Matrix;
use super::triangular::TRIANGLE;
use core::mem::size_of;
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, raw_kernel, Real};

/// Four share a row, and take its elements in turn, which reads whole sectors in either layout.
pub const VECTOR_THREADS: usize = 4 * TRIANGLE;

/// In elements: the triangle, with a column's padding; two earlier blocks' results; its own; a ticket.
pub const VECTOR_SHARED: usize = TRIANGLE * (PITCH + 3) + 1;
const PITCH: usize = TRIANGLE + 1;

/// The size of the mailbox: a counter, and then a word for each 32 bits of each element.
pub const fn vector_mailbox_words<T>(rows: usize, columns: usize) -> usize {
    1 + columns * ((rows + TRIANGLE - 1) / TRIANGLE) * TRIANGLE * (size_of::<T>() / 4)
}

/// As [`substitute`](super::triangular::substitute), for a triangle of any size.
///
/// # Safety
/// There is a block for each [`TRIANGLE`] rows of each column of `b`, and the mailbox is all zeros.
#[raw_kernel(instances(f32, f64), threads = 256)]
pub unsafe fn substitute_vectors<T: Real>(
    Verbatim(lower): Verbatim<Matrix<T>>,
    diagonal: T,
    Verbatim(b): Verbatim<Matrix<T>>,
    mailbox: *mut u64,
) {
    let (thread, n, words) = (raw::thread_idx().x as usize, lower.rows, size_of::<T>() / 4);
    let triangle = raw::shared::<T>();
    let (known, own) = (triangle.add(TRIANGLE * PITCH), triangle.add(TRIANGLE * (PITCH + 2)));
    // Blocks take their rows in the order in which they start, so none waits for one that has not.
    let ticket = own.add(TRIANGLE).cast::<u32>();
    if thread == 0 {
        *ticket = raw::atomic_add(mailbox.cast::<u32>(), 1);
    }
    raw::sync_block();
    let (top, column) =
        ((*ticket / b.columns as u32) as usize * TRIANGLE, (*ticket % b.columns as u32) as usize);
    let posts = mailbox.add(vector_mailbox_words::<T>(n, column));

    let (i, quarter) = (thread / 4, thread % 4);
    let (row, exists) = ((top + i).min(n - 1), top + i < n);
    let mut values = [T::ZERO; 16];
    unrolled!(e < 16, up to 16 => {
        if exists & (quarter + 4 * e < i) {
            values[e] = *lower.at(row, top + quarter + 4 * e);
        }
    });
    unrolled!(e < 16, up to 16 => *triangle.add((quarter + 4 * e) * PITCH + i) = values[e]);
    let mut inverses = [T::ONE; 2];
    unrolled!(half < 2, up to 4 => {
        let at = top + 32 * half + thread;
        if (thread < 32) & (at < n) & (diagonal != T::ZERO) {
            inverses[half] = T::ONE / (diagonal * *lower.at(at, at));
        }
    });

    let mut sums = [if quarter == 0 { *b.at(row, column) } else { T::ZERO }, T::ZERO];
    let mut left = 0;
    while left < top {
        unrolled!(e < 16, up to 16 => values[e] = *lower.at(row, left + quarter + 4 * e));
        let known = known.add(left % (2 * TRIANGLE));
        if thread < TRIANGLE * words {
            *known.cast::<u32>().add(thread) = wait_for(posts.add(left * words + thread));
        }
        raw::sync_block();
        unrolled!(e < 16, up to 16 => sums[e % 2] = math::mul_add(-values[e], *known.add(quarter + 4 * e), sums[e % 2]));
        left += TRIANGLE;
    }
    let mut sum = sums[0] + sums[1];
    sum += raw::shuffle_xor(sum, 1);
    sum += raw::shuffle_xor(sum, 2);
    if quarter == 0 {
        *own.add(i) = if exists { sum } else { T::ZERO };
    }
    raw::sync_block();
    if thread >= 32 {
        return;
    }

    let mut x = [*own.add(thread), *own.add(32 + thread)];
    unrolled!(half < 2, up to 4 => {
        unrolled!(j < 32 => {
            let (solved, below) = (raw::shuffle(x[half] * inverses[half], j as u32), triangle.add((32 * half + j) * PITCH));
            if half == 0 {
                x[0] = math::mul_add(-solved, *below.add(thread), x[0]);
            }
            x[1] = math::mul_add(-solved, *below.add(32 + thread), x[1]);
        });
    });
    unrolled!(half < 2, up to 4 => {
        let (at, solved) = (top + 32 * half + thread, x[half] * inverses[half]);
        unrolled!(position < words, up to 4 => {
            let word = *(&solved as *const T).cast::<u32>().add(position);
            raw::post(posts.add(at * words + position), 1 << 32 | u64::from(word));
        });
        if at < n {
            *b.at(at, column) = solved;
        }
    });
}

/// # Safety
/// `post` is a word of the mailbox, which a block that has started will post.
#[inline(always)]
unsafe fn wait_for(post: *mut u64) -> u32 {
    loop {
        let word = raw::peek(post);
        if word != 0 {
            return word as u32;
        }
        raw::spin();
    }
}
