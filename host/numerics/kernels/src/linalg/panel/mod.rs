//! LU and QR of a tall panel, a column at a time, by blocks that each own some of its rows.
//!
//! Step `s` finishes column `s − 1` with what all blocks have posted about it, and then posts about
//! column `s`. Blocks that are sure to run together take all steps in one launch; others take one a launch.

mod lu;
mod mail;
mod qr;
mod slab;
mod swaps;

pub use lu::{lu_panel, lu_panel_sm75, lu_shared_bytes, MOST_LU_THREADS};
pub use mail::mailbox_words;
pub use qr::{qr_panel, Reflection};
pub use slab::{slab_shared_bytes, Slabs, SLAB_THREADS};
pub use swaps::{swap_rows, SWAP_SHARED_BYTES, SWAP_THREADS};

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::Real;

/// The most columns in a panel.
pub const PANEL: usize = 32;

/// Of a row in shared memory. The padding lets a warp read a column without bank conflicts.
const STAGED_STRIDE: usize = PANEL + 1;

/// What a launch does.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Steps {
    /// The panel's first column in the matrix.
    pub column: u32,
    pub first: u32,
    pub last: u32,
}

#[inline(always)]
fn to_word<T: Real>(value: T) -> u64 {
    value.to_f64().to_bits()
}

#[inline(always)]
fn from_word<T: Real>(word: u64) -> T {
    T::from_f64(f64::from_bits(word))
}
