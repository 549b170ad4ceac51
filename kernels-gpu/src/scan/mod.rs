//! A scan in one pass over memory.
//!
//! A thread has a run of neighbouring elements, a warp 32 runs, and a block a tile of 8 warps. What
//! precedes a run is combined from left to right: the [tree](tile_tree)'s levels from the
//! top, the earlier warps, the earlier lanes. The CPU makes the same calls, so it gets the same bits.

pub(crate) mod instances;
pub mod tile_tree;

use crate::unrolled;
use crate::{raw, Operator};
use bytemuck::{Pod, Zeroable};
use core::mem::size_of;
use tile_tree::{earlier_siblings, scan_lanes, Tree};

/// The threads of a block, in scans and in the runtime's other algorithms.
pub const THREADS: usize = 256;
pub const LANES: usize = 32;
pub const WARPS: usize = THREADS / LANES;

/// This thread's warp and lane.
#[inline(always)]
pub fn warp_and_lane() -> (usize, usize) {
    let thread = raw::thread_idx().x as usize % THREADS;
    (thread / LANES, thread % LANES)
}

/// Each warp reads one level of the tree, which is more than any grid has.
pub const LEVELS: usize = WARPS;

const LONGEST_RUN: usize = 31;

/// The elements of a run: what fits in 124 bytes, and odd, so that lanes use different banks.
#[inline(always)]
pub const fn run_len<T>() -> usize {
    match size_of::<T>() {
        0..=4 => LONGEST_RUN,
        bytes @ 5..=124 => (124 / bytes - 1) | 1,
        _ => 1,
    }
}

pub const fn tile_len<T>() -> usize {
    THREADS * run_len::<T>()
}

pub const fn shared_bytes<T>() -> usize {
    (tile_len::<T>() + WARPS + LEVELS) * size_of::<T>()
}

/// Strides are in elements.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    pub len: usize,
    pub from_stride: usize,
    pub to_stride: usize,
    /// 1 if each result leaves its own element out.
    pub exclusive: u32,
    /// What no word of the tree has in its upper half yet.
    pub mark: u32,
}

/// `before`, if there is anything, combined with `value`.
#[inline(always)]
pub fn append<T: Pod, O: Operator<T>>(before: Option<T>, value: T) -> T {
    match before {
        Some(before) => O::combine(before, value),
        None => value,
    }
}

/// The total of `count` elements, at least one.
#[inline(always)]
pub fn fold<T: Pod, O: Operator<T>>(count: usize, element: impl Fn(usize) -> T) -> T {
    let mut total = element(0);
    for position in 1..count {
        total = O::combine(total, element(position));
    }
    total
}

/// Scans a run of `count` elements, at least one. Each is read before its result is written.
#[inline(always)]
pub fn scan_run<T: Pod, O: Operator<T>>(
    before: Option<T>,
    count: usize,
    exclusive: bool,
    element: impl Fn(usize) -> T,
    write: impl Fn(usize, T),
) {
    let mut total = append::<T, O>(before, element(0));
    let first = if exclusive { before } else { Some(total) };
    write(0, first.unwrap_or_else(O::identity));
    for position in 1..count {
        let next = O::combine(total, element(position));
        write(position, if exclusive { total } else { next });
        total = next;
    }
}

/// One block for each tile, with [`shared_bytes`]. `from` and `to` are the same or apart.
///
/// # Safety
/// Both have the job's elements, and `tree` has [`words_for`](tile_tree::words_for) words without its mark.
#[inline(always)]
pub unsafe fn scan_tile<T: Pod, O: Operator<T>>(from: *const T, to: *mut T, tree: *mut u64, job: Job) {
    let (warp, lane) = warp_and_lane();
    // A tile waits for earlier ones. CUDA promises no order, but every card starts a grid's blocks by rising
    // index, and NVIDIA's own scan in CUB relies on that in the same way, so a new card cannot drop it.
    let tree = Tree {
        words: tree,
        mark: job.mark,
        tiles: raw::grid_dim().x as usize,
        tile: raw::block_idx().x as usize,
    };
    let (run_len, warp_len) = (run_len::<T>(), LANES * run_len::<T>());
    let start = tree.tile * tile_len::<T>() + warp * warp_len;
    let in_warp = job.len.saturating_sub(start).min(warp_len);
    let in_run = in_warp.saturating_sub(lane * run_len).min(run_len);
    let staged = raw::shared::<T>().add(warp * warp_len);
    let run = staged.add(lane * run_len);
    let warp_totals = raw::shared::<T>().add(tile_len::<T>());
    let level_totals = warp_totals.add(WARPS);

    let from = from.wrapping_add((start + lane) * job.from_stride);
    copy_rows((from, job.from_stride), (staged.add(lane), 1), lane, in_warp);
    raw::sync_warp();
    // Here and below, a count that the compiler knows lets it unroll.
    let total = if in_run == run_len {
        fold::<T, O>(run_len, |position| *run.add(position))
    } else if in_run > 0 {
        fold::<T, O>(in_run, |position| *run.add(position))
    } else {
        T::zeroed()
    };
    let through_run = scan_lanes::<T, O>(total, lane, (in_warp + run_len - 1) / run_len);
    let earlier_lanes = raw::shuffle_up(through_run, 1);
    if lane == LANES - 1 {
        *warp_totals.add(warp) = through_run;
    }
    raw::sync_block();
    meet_other_tiles::<T, O>(tree, warp_totals, level_totals);
    raw::sync_block();

    if in_run > 0 {
        let mut before = None;
        for level in (0..LEVELS).rev() {
            if earlier_siblings(tree.tile, level) > 0 {
                before = Some(append::<T, O>(before, *level_totals.add(level)));
            }
        }
        for earlier in 0..WARPS - 1 {
            if earlier < warp {
                before = Some(append::<T, O>(before, *warp_totals.add(earlier)));
            }
        }
        if lane > 0 {
            before = Some(append::<T, O>(before, earlier_lanes));
        }
        let element = |position| *run.add(position);
        let write = |position, value| *run.add(position) = value;
        if in_run == run_len {
            scan_run::<T, O>(before, run_len, job.exclusive != 0, element, write);
        } else {
            scan_run::<T, O>(before, in_run, job.exclusive != 0, element, write);
        }
    }
    raw::sync_warp();
    let to = to.wrapping_add((start + lane) * job.to_stride);
    copy_rows((staged.add(lane), 1), (to, job.to_stride), lane, in_warp);
}

/// Copies a warp's `count` elements, 32 neighbours at a time. Each side is this lane's first
/// element and a stride.
///
/// # Safety
/// Both sides have those elements.
#[inline(always)]
unsafe fn copy_rows<T: Pod>(from: (*const T, usize), to: (*mut T, usize), lane: usize, count: usize) {
    if (count == LANES * run_len::<T>()) & (from.1 == 1) & (to.1 == 1) {
        // All loads come before any store, so that they are in flight together.
        let mut rows = [T::zeroed(); LONGEST_RUN];
        unrolled!(row < run_len::<T>() => rows[row] = *from.0.add(row * LANES));
        unrolled!(row < run_len::<T>() => *to.0.add(row * LANES) = rows[row]);
    } else {
        let mut offset = 0;
        while offset + lane < count {
            *to.0.add(offset * to.1) = *from.0.add(offset * from.1);
            offset += LANES;
        }
    }
}

/// Each warp fetches one of `level_totals`. The first also publishes the nodes that end with this tile.
///
/// # Safety
/// Every thread of the block reaches this call. The totals are in its shared memory.
#[inline(always)]
unsafe fn meet_other_tiles<T: Pod, O: Operator<T>>(tree: Tree, warp_totals: *const T, level_totals: *mut T) {
    let (warp, lane) = warp_and_lane();
    // Nothing reads the last tile's nodes, and only that tile can be partly empty.
    let publishes = (warp == 0) & (tree.tile + 1 < tree.tiles);
    let mut node = T::zeroed();
    if publishes {
        node = fold::<T, O>(WARPS, |warp| *warp_totals.add(warp));
    }
    let mut level = warp;
    loop {
        if publishes & (lane == 0) {
            tree.publish(level, node);
        }
        let count = earlier_siblings(tree.tile, level);
        let ends_parent = publishes & (count == LANES - 1);
        if (count == 0) | ((level != warp) & !ends_parent) {
            return;
        }
        let siblings = tree.total_of_siblings::<T, O>(level, lane);
        if (level == warp) & (lane == 0) {
            *level_totals.add(level) = siblings;
        }
        if !ends_parent {
            return;
        }
        node = O::combine(siblings, node);
        level += 1;
    }
}
