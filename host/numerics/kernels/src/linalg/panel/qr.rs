//! Householder reflections. One exchange gives the products of a column with itself and with all
//! later ones, which is enough both to make its reflection and to apply it.

use super::mail::Mail;
use super::slab::{board, Slab, Slabs, WORKERS};
use super::{from_word, to_word, Steps, PANEL};
use crate::linalg::Matrix;
use warpweft_kernels::raw::Verbatim;
use warpweft_kernels::unrolled;
use warpweft_kernels::{math, raw, raw_kernel, Real};

/// I − 2vvᵀ/vᵀv, where v is 1 followed by the column's tail over `divisor`. A column with no tail is
/// reflected too, so that v alone says all.
pub struct Reflection<T> {
    /// What becomes of the column's head.
    pub diagonal: T,
    pub divisor: T,
    weight: T,
}

impl<T: Real> Reflection<T> {
    /// The columns of the matrix began with their largest elements near 1.
    #[inline(always)]
    pub fn new(head: T, tail_squared: T) -> Self {
        // Far below rounding errors, and far above the squares that underflow. A tail that is only that small
        // beside its head still counts: it may be the light rows of a weighted fit.
        let squared = math::mul_add(head, head, tail_squared);
        if squared < T::EPSILON * T::EPSILON * T::EPSILON * T::EPSILON {
            return Self { diagonal: -head, divisor: T::GREATEST, weight: T::ONE + T::ONE };
        }
        let diagonal = -math::copysign(math::sqrt(squared), head);
        Self { diagonal, divisor: head - diagonal, weight: (diagonal - head) / diagonal }
    }

    /// The multiple of v that another column loses, from its head and its tail's product with ours.
    #[inline(always)]
    pub fn loss(&self, head: T, tail_product: T) -> T {
        self.weight * (head + tail_product / self.divisor)
    }
}

/// Posts about column `j`, which is up to date. The workers are still updating their later ones.
///
/// # Safety
/// The whole block of a panel reaches this call, and `j` is one of its columns.
#[inline(always)]
unsafe fn post<T: Real>(slab: Slab<T>, mail: Mail, j: u32) {
    let (lane, mut sum) = (slab.lane, T::ZERO);
    if slab.warp > 0 {
        if (lane >= j) & (lane < slab.columns) {
            let read = |row| [*slab.at(row, j), *slab.at(row, lane)];
            slab.each_row(slab.rows_from(j + 1), read, |_, [x, y]| sum = math::mul_add(x, y, sum));
        }
        board!(T, own_sums, (slab.warp - 1) * PANEL as u32 + lane) = sum;
    }
    raw::sync_block();
    if slab.warp == 0 {
        let total = sum_of_sixteen(|worker| board!(T, own_sums, worker * PANEL + lane as usize));
        mail.post(raw::block_idx().x, lane, to_word(total));
        if raw::block_idx().x == 0 {
            let head = if lane < slab.columns { *slab.at(j, lane) } else { T::ZERO };
            mail.post(raw::grid_dim().x, lane, to_word(head));
        }
    }
}

/// Fills in the board's pivot row and divisor, and finishes row `j`.
///
/// # Safety
/// The whole block of a panel reaches this call, and `j` is one of its columns.
#[inline(always)]
unsafe fn choose<T: Real>(slab: Slab<T>, mail: Mail, j: u32) {
    let (blocks, lane) = (raw::grid_dim().x, slab.lane);
    let (mut first, mut sum) = (slab.warp, T::ZERO);
    while first <= blocks {
        let from = |n: usize| (first + n as u32 * (1 + WORKERS), lane);
        let words = mail.receive([from(0), from(1), from(2), from(3)], blocks + 1);
        unrolled!(n < 4, up to 4 => {
            if from(n).0 == blocks {
                board!(T, diagonal_row, lane) = from_word(words[n]);
            } else {
                sum += from_word(words[n]);
            }
        });
        first += 4 * (1 + WORKERS);
    }
    board!(T, received_sums, slab.warp * PANEL as u32 + lane) = sum;
    raw::sync_block();
    if slab.warp > 0 {
        return;
    }
    let product =
        sum + sum_of_sixteen(|worker| board!(T, received_sums, (1 + worker) * PANEL + lane as usize));
    let reflection = Reflection::new(board!(T, diagonal_row, j), raw::shuffle(product, j));
    if (lane < j) | (lane >= slab.columns) {
        return;
    }
    let head = board!(T, diagonal_row, lane);
    let loss = reflection.loss(head, product);
    board!(T, pivot_row, lane) = loss;
    if lane == j {
        board!(T, divisor, 0) = reflection.divisor;
    }
    if raw::block_idx().x == 0 {
        *slab.at(j, lane) = if lane == j { reflection.diagonal } else { head - loss };
    }
}

/// # Safety
/// Every thread of the block reaches this call. `mailbox` is as for [`Mail::new`].
#[inline(always)]
unsafe fn take_steps<T: Real>(slab: Slab<T>, steps: Steps, mailbox: *mut u64) {
    for step in steps.first..steps.last + 1 {
        if step > 0 {
            choose(slab, Mail::new(mailbox, steps.column + step - 1), step - 1);
            raw::sync_block();
            slab.eliminate(step - 1);
        }
        if step < slab.columns {
            post(slab, Mail::new(mailbox, steps.column + step), step);
        }
    }
}

#[inline(always)]
fn sum_of_sixteen<T: Real>(term: impl Fn(usize) -> T) -> T {
    let mut sums = [T::ZERO; 4];
    unrolled!(n < 16, up to 16 => { sums[n % 4] += term(n) });
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Factors a panel in place: R on and above the diagonal, and each [`Reflection`]'s v below it.
///
/// # Safety
/// The grid and shared memory are those of the slabs. The panel's rows are contiguous, and no fewer than its columns.
/// The mailbox has a message for each block and one more, and has seen no later column.
#[raw_kernel(instances(f32, f64), threads = 544, min_blocks = 1)]
pub unsafe fn qr_panel<T: Real>(
    Verbatim(panel): Verbatim<Matrix<T>>,
    slabs: Slabs,
    steps: Steps,
    mailbox: *mut u64,
) {
    let slab = Slab::of_block(panel, slabs);
    if slabs.staged == 0 {
        return take_steps(slab, steps, mailbox);
    }
    slab.copy_to(slab.staged());
    take_steps(slab.staged(), steps, mailbox);
    raw::sync_block();
    slab.staged().copy_to(slab);
}
