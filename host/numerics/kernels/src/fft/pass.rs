//! What the host tells a kernel.

use bytemuck::{Pod, Zeroable};

/// The most threads in a block.
pub const MOST_THREADS: usize = 512;

/// The input or the output of a pass. Element `e` of line `l` is at
/// `(l / step)·pitch + l % step + e·step`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Side {
    /// The distance between a line's elements.
    pub step: usize,
    /// The distance between groups of `step` interleaved lines.
    pub pitch: usize,
    /// `step` in positions along the whole axis.
    pub axis_step: usize,
    /// The length of the whole axis in memory.
    pub axis_len: usize,
    /// What the elements in memory are: [`Self::PLAIN`] or one of the constants after it.
    pub form: u32,
    /// `2^bits` neighbouring threads take neighbouring lines.
    pub bits: u32,
}

impl Side {
    /// The elements as they are.
    pub const PLAIN: u32 = 0;
    /// The side's table has a weight for each position. Positions past them load as 0 and are not stored.
    pub const WEIGHTED: u32 = 1;
    /// Frequencies 0 to `len` of the real line that a line stands for, with the roots of
    /// [`fft_split`](super::fft_split) as the side's table.
    pub const HALF_SPECTRUM: u32 = 2;
}

/// One launch. Its table of `roots` holds at `q·done + k` the factor that a stage turns an element by.
/// A first stage that sums its terms has the roots of its radix there instead.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    /// Where the lines come from.
    pub from: Side,
    /// Where they go.
    pub to: Side,
    /// The number of lines.
    pub lines: usize,
    /// The distance in memory between positions along the whole axis.
    pub inner: usize,
    /// If not 0, this is a later stage of a long transform, and turns element `q` by
    /// `q·k·twist` of the whole axis's roots of unity.
    pub twist: usize,
    /// The radix of each stage, a byte each, the first lowest.
    pub radices: u64,
    /// The table of `twists` has `2^twist_bits` roots in a row, and then every `2^twist_bits`-th.
    pub twist_bits: u32,
    /// The length of a line.
    pub len: u32,
    /// The threads that share a line.
    pub line_threads: u32,
    /// The lines of a block, a multiple of `2^bits` of either side.
    pub block_lines: u32,
}
