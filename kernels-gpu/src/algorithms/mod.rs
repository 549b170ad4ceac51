//! The GPU's side of `warpweft::algorithms`.

#![allow(clippy::missing_safety_doc)] // Each kernel's only caller is its namesake in the host crate.

pub mod histogram;
pub(crate) mod instances;
pub mod key;
pub mod scan;
pub mod select;
pub mod sort;
pub mod tile_tree;

/// The threads of a block, in every kernel here.
pub const THREADS: usize = 256;
pub const LANES: usize = 32;
pub const WARPS: usize = THREADS / LANES;

/// This thread's warp and lane.
#[inline(always)]
fn warp_and_lane() -> (usize, usize) {
    let thread = crate::raw::thread_idx().x as usize % THREADS;
    (thread / LANES, thread % LANES)
}
