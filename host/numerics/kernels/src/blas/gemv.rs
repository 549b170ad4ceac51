//! A dense matrix times a vector, for any shape and strides.
//!
//! A block takes a few rows and one slice of the columns. Each row is shared among some of its
//! threads, its lanes, which are laid out so that a warp reads neighbouring elements.

use crate::arch;
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::raw::{self, RawViewMut};
use warpweft_kernels::{math, raw_kernel, Real, Strided, View};

pub const THREAD_BITS: u32 = 8;
pub const THREADS: u32 = 1 << THREAD_BITS;

/// The loads that a thread has in flight.
pub const BATCH: usize = 8;

/// How a matrix is shared among blocks and threads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Split {
    /// The columns of each block along the grid's y.
    pub slice_columns: usize,
    /// A row has 2 to this power lanes.
    pub lane_bits: u32,
    /// Where a thread's number holds its lane: in the lowest bits, or the highest.
    pub lane_shift: u32,
}

/// α `sum` + β `old`, which is not read if β is 0.
///
/// # Safety
/// `old` can be read.
#[inline(always)]
pub unsafe fn blend<T: Real>(alpha: T, sum: T, beta: T, old: *const T) -> T {
    if beta == T::ZERO {
        alpha * sum
    } else {
        alpha * sum + beta * *old
    }
}

/// Column s of `y` becomes α times slice s of the product, plus β times itself. An empty `x`
/// stands for ones, which is how the slices are then added up.
///
/// # Safety
/// The shapes agree, the grid covers them as `split` says, and shared memory holds a `T` for each
/// of [`THREADS`] threads.
#[raw_kernel(threads = 256, min_blocks = 4, instances(f32, f64))]
pub unsafe fn gemv<T: Real>(
    y: RawViewMut<T, 2, Strided>,
    a: View<T, 2, Strided>,
    x: View<T, 1, Strided>,
    alpha: T,
    beta: T,
    split: Split,
) {
    let (thread, block) = (raw::thread_idx().x, raw::block_idx());
    let row_bits = THREAD_BITS - split.lane_bits;
    let lane_mask = ((1 << split.lane_bits) - 1) << split.lane_shift;
    let lane = (thread & lane_mask) >> split.lane_shift;
    let row_in_block = if split.lane_shift == 0 { thread >> split.lane_bits } else { thread & !lane_mask };
    let row = ((block.x as usize) << row_bits) + row_in_block as usize;
    let [rows, columns] = a.shape();

    let start = block.y as usize * split.slice_columns;
    let (first, end) = (start + lane as usize, columns.min(start + split.slice_columns));
    let mut sum = T::ZERO;
    if row < rows && first < end {
        let [row_stride, column_stride] = a.strides();
        let left = Run {
            next: a.as_ptr().add(row * row_stride + first * column_stride),
            step: column_stride << split.lane_bits,
        };
        let right = Run {
            next: x.as_ptr().wrapping_add(first * x.strides()[0]),
            step: x.strides()[0] << split.lane_bits,
        };
        sum = dot(left, right, x.is_empty(), ((end - first - 1) >> split.lane_bits) + 1);
    }

    sum = add_lanes(sum, thread, lane_mask);
    if lane == 0 && row < rows {
        let target = y.as_mut_ptr().add(row * y.strides()[0] + block.y as usize * y.strides()[1]);
        *target = blend(alpha, sum, beta, target);
    }
}

/// Evenly spaced elements.
struct Run<T> {
    next: *const T,
    step: usize,
}

impl<T> Run<T> {
    #[inline(always)]
    fn advance(&mut self) -> *const T {
        let current = self.next;
        self.next = current.wrapping_add(self.step);
        current
    }
}

/// # Safety
/// `a` has `left` elements, and so has `x` unless `ones`.
#[inline(always)]
unsafe fn dot<T: Real>(mut a: Run<T>, mut x: Run<T>, ones: bool, mut left: usize) -> T {
    let mut sum = T::ZERO;
    // A macro, so that each use is compiled for its own constants.
    macro_rules! add_batch {
        ($size:expr, $count:expr, $ones:expr) => {{
            let mut factors = [(T::ZERO, T::ONE); $size];
            for (item, pair) in factors.iter_mut().enumerate() {
                let (from_a, from_x) = (a.advance(), x.advance());
                if item < $count {
                    pair.0 = arch::load_once(from_a);
                }
                if item < $count && !$ones {
                    pair.1 = *from_x;
                }
            }
            for pair in &factors {
                sum = math::mul_add(pair.0, pair.1, sum);
            }
        }};
    }
    while left >= BATCH && !ones {
        add_batch!(BATCH, BATCH, false);
        left -= BATCH;
    }
    while left > 0 {
        let count = left.min(BATCH / 2);
        add_batch!(BATCH / 2, count, ones);
        left -= count;
    }
    sum
}

/// Gives lane 0 the sum over the threads whose numbers differ from its own only in `lane_mask`.
///
/// # Safety
/// Every thread of the block reaches this call. Shared memory has a `T` for each.
#[inline(always)]
unsafe fn add_lanes<T: Real>(mut sum: T, thread: u32, lane_mask: u32) -> T {
    for bit in 0..5 {
        if lane_mask & (1 << bit) != 0 {
            sum += raw::shuffle_xor(sum, 1 << bit);
        }
    }
    let warp_mask = lane_mask & !(raw::WARP_LANES - 1);
    if warp_mask != 0 {
        let sums = raw::shared::<T>().add(thread as usize);
        *sums = sum;
        raw::sync_block();
        if thread & lane_mask == 0 {
            for warp in 1..THREADS / raw::WARP_LANES {
                let distance = warp * raw::WARP_LANES;
                if distance & !warp_mask == 0 {
                    sum += *sums.add(distance as usize);
                }
            }
        }
    }
    sum
}
