//! A stable sort of a few keys in one launch: each has a thread, which follows its place as sorted runs merge.

use crate::key::{Order, Word};
use bytemuck::Pod;
use warpweft_kernels::{raw, raw_kernel};

pub const MOST_KEYS: usize = 1024;

/// # Safety
/// One block has a thread and a `K` of shared memory for each element of the arrays.
#[raw_kernel(threads = 1024, instances(<u32, ()>, <u32, u32>, <u32, u64>, <u64, ()>, <u64, u32>, <u64, u64>))]
pub unsafe fn sort_by_merging<K: Word, V: Pod>(keys: *mut K, values: *mut V, order: Order) {
    let (mut place, len, words) = (raw::thread_idx().x, raw::block_dim().x, raw::shared::<K>());
    let (key, value) = (*keys.add(place as usize), *values.add(place as usize));
    let (word, mut run) = (key.encode(order).ranked(order.greatest), 1);
    while run < len {
        *words.add(place as usize) = word;
        raw::sync_block();
        let own = place & !(run - 1);
        let (other, mut before, mut step) = (own ^ run, 0, run);
        let other_len = len.saturating_sub(other).min(run);
        while step > 0 {
            if before + step <= other_len {
                let theirs = *words.add((other + before + step - 1) as usize);
                before += if (theirs < word) | ((theirs == word) & (other < own)) { step } else { 0 };
            }
            step /= 2;
        }
        place = (own & other) + (place - own) + before;
        raw::sync_block();
        run *= 2;
    }
    *keys.add(place as usize) = key;
    *values.add(place as usize) = value;
}
