#![allow(clippy::missing_safety_doc)] // The tests beside each kernel give it the grid it needs.

use warpweft_kernels::raw::{self, RawViewMut};
use warpweft_kernels::{raw_kernel, Max, Sum, View};

pub const FILE: &str = file!();

/// # Safety
/// `out` has the shape of the grid and then of a block.
#[raw_kernel]
pub unsafe fn positions(out: RawViewMut<[u32; 2], 6>) {
    let (block, thread) = (raw::block_idx(), raw::thread_idx());
    *out.at([block.z, block.y, block.x, thread.z, thread.y, thread.x]) = [raw::warp(), raw::lane()];
}

/// # Safety
/// Warps are whole, and both arrays have an element for each thread.
#[raw_kernel(threads = 64)]
pub unsafe fn warp_operations(out: *mut [u64; 7], x: *const u64) {
    let thread = raw::thread_idx().x as usize;
    let value = *x.add(thread);
    raw::sync_warp();
    *out.add(thread) = [
        raw::shuffle(value, 5),
        raw::shuffle_up(value, 3),
        raw::shuffle_down(value, 3),
        raw::shuffle_xor(value, 9),
        raw::ballot(value % 3 == 0).into(),
        raw::warp_reduce(Max, value),
        raw::warp_scan(Sum, value),
    ];
}

/// # Safety
/// As for [`warp_operations`], with 8 bytes of shared memory for each warp.
#[raw_kernel(threads = 1024, min_blocks = 1)]
pub unsafe fn block_operations(out: *mut [u64; 2], x: *const u64) {
    let thread = (raw::block_idx().x * raw::block_dim().x + raw::thread_idx().x) as usize;
    let value = *x.add(thread);
    *out.add(thread) =
        [raw::block_reduce(Sum, value, raw::shared()), raw::block_scan(Sum, value, raw::shared())];
}

/// Reverses `len` elements through shared memory, in one block.
///
/// # Safety
/// `data` and shared memory have `len` elements.
#[raw_kernel]
pub unsafe fn reverse(data: *mut u64, len: usize) {
    let mine = (raw::thread_idx().x as usize..len).step_by(raw::block_dim().x as usize);
    let staged = raw::shared::<u64>();
    for i in mine.clone() {
        *staged.add(i) = *data.add(i);
    }
    raw::sync_block();
    for i in mine {
        *data.add(i) = *staged.add(len - 1 - i);
    }
}

/// Each block adds its element to the running total that the block before it publishes.
///
/// # Safety
/// `totals` has a 0 for each block.
#[raw_kernel]
pub unsafe fn relay(totals: *mut u32, x: View<u32, 1>, positions: View<u32, 1>) {
    let block = raw::block_idx().x as usize;
    let mine = x[positions[block]];
    while block > 0 && totals.add(block - 1).read_volatile() == 0 {
        raw::spin();
    }
    raw::fence();
    let before = if block > 0 { totals.add(block - 1).read_volatile() } else { 0 };
    totals.add(block).write_volatile(before + mine);
}

pub const PARTIAL_BARRIER_LINE: u32 = line!() + 6;
/// # Safety
/// It runs in the emulator, which reports the mistake.
#[raw_kernel]
pub unsafe fn partial_barrier(arriving: u32) {
    if raw::thread_idx().x < arriving {
        raw::sync_block();
    }
}

/// # Safety
/// As for [`partial_barrier`].
#[raw_kernel]
pub unsafe fn partial_shuffle(arriving: u32) {
    if raw::thread_idx().x < arriving {
        raw::shuffle(1_u32, 0);
    }
    raw::sync_block();
}
