//! Counting values into bins.

use crate::digits;
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::__runtime::scan::THREADS;
use warpweft_kernels::__runtime::Integer;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel, Number};

/// Up to this many bins, a block counts in shared memory first.
pub const SHARED_BINS: usize = 8192;

/// Loads in flight for each thread.
pub const BATCH: usize = 4;

/// How many bins there are, and where a value would fall if they were even.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Bins {
    pub count: usize,
    pub origin: f64,
    pub per_unit: f64,
}

impl Bins {
    /// Only comparisons with the edges decide, so rounding cannot move a value to another bin.
    ///
    /// # Safety
    /// There is one more edge than bins, of which there are some.
    #[inline(always)]
    pub unsafe fn find<T: Number>(self, edges: *const T, value: T) -> Option<usize> {
        let guess = (((value.to_f64() - self.origin) * self.per_unit) as usize).min(self.count - 1);
        if (*edges.add(guess) <= value) & (value < *edges.add(guess + 1)) {
            return Some(guess);
        }
        if !((*edges <= value) & (value <= *edges.add(self.count))) {
            return None;
        }
        let (mut low, mut high) = (0, self.count);
        while high - low > 1 {
            let middle = (low + high) / 2;
            if *edges.add(middle) <= value {
                low = middle;
            } else {
                high = middle;
            }
        }
        Some(low)
    }
}

/// Adds to `counts`. Shared memory has a `u32` for each bin, unless they are over [`SHARED_BINS`].
///
/// # Safety
/// `values` has `len` elements `stride` apart, and `edges` and `counts` are those of `bins`.
#[raw_kernel(threads = 256, min_blocks = 4, instances(u32, i32, f32, u64, i64, f64))]
pub unsafe fn count_bins<T: Number>(
    values: *const T,
    [len, stride]: [usize; 2],
    edges: *const T,
    bins: Bins,
    counts: *mut u64,
) {
    let (thread, counters) = (raw::thread_idx().x as usize, raw::shared::<u32>());
    let staged = if bins.count <= SHARED_BINS { bins.count } else { 0 };
    let mut bin = thread;
    while bin < staged {
        *counters.add(bin) = 0;
        bin += THREADS;
    }
    raw::sync_block();
    let mut next = raw::block_idx().x as usize * THREADS * BATCH + thread;
    while next < len {
        let mut batch = [T::ZERO; BATCH];
        unrolled!(item < BATCH => batch[item] = *values.add((next + item * THREADS).min(len - 1) * stride));
        unrolled!(item < BATCH => if next + item * THREADS < len {
            match bins.find(edges, batch[item]) {
                Some(bin) if staged > 0 => digits::count(counters, bin as u32),
                Some(bin) => _ = <u64 as Integer>::add(counts.add(bin), 1),
                None => {}
            }
        });
        next += raw::grid_dim().x as usize * THREADS * BATCH;
    }
    raw::sync_block();
    bin = thread;
    while bin < staged {
        if *counters.add(bin) > 0 {
            <u64 as Integer>::add(counts.add(bin), u64::from(*counters.add(bin)));
        }
        bin += THREADS;
    }
}
