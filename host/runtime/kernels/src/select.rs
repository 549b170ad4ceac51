//! Selection by flags. Each warp has a segment: one kernel counts its flags and, once the counts
//! have been scanned, another moves its elements.

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::__runtime::scan::{warp_and_lane, LANES, WARPS};
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel, Sum};

/// A lane keeps its flags in the bits of a word.
const ROWS: usize = 32;
pub const SEGMENT: usize = ROWS * LANES;

/// Room to list the kept elements of each warp.
pub const SHARED_BYTES: usize = WARPS * SEGMENT * 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Flags {
    pub len: usize,
    pub stride: usize,
}

/// This warp's segment, if it has one.
#[inline(always)]
fn segment(flags: Flags) -> Option<usize> {
    let segment = raw::block_idx().x as usize * WARPS + warp_and_lane().0;
    (segment * SEGMENT < flags.len).then_some(segment)
}

/// A bit for this lane's flag in each row of 32.
///
/// # Safety
/// `keep` has the `flags`.
#[inline(always)]
unsafe fn own_flags(keep: *const u8, flags: Flags, segment: usize) -> u32 {
    let (first, mut bits) = (segment * SEGMENT + warp_and_lane().1, 0);
    if (flags.stride == 1) & ((segment + 1) * SEGMENT <= flags.len) {
        unrolled!(row < ROWS => bits |= u32::from(*keep.add(first + row * LANES) != 0) << row);
    } else {
        let mut row = 0;
        while (row < ROWS) & (first + row * LANES < flags.len) {
            bits |= u32::from(*keep.add((first + row * LANES) * flags.stride) != 0) << row;
            row += 1;
        }
    }
    bits
}

/// Writes each segment's number of flags that are set.
///
/// # Safety
/// `keep` has the `flags`, and there is a warp and a count for each segment.
#[raw_kernel(threads = 256)]
pub unsafe fn count_kept(keep: *const u8, flags: Flags, counts: *mut usize) {
    if let Some(segment) = segment(flags) {
        let count = raw::warp_reduce(Sum, own_flags(keep, flags, segment).count_ones());
        if warp_and_lane().1 == 0 {
            *counts.add(segment) = count as usize;
        }
    }
}

/// The kept elements of a segment, listed in shared memory.
struct Kept {
    first: usize,
    list: *mut u16,
    count: usize,
    /// Where the first of them goes.
    target: usize,
}

impl Kept {
    /// # Safety
    /// All 32 lanes reach this call. The arguments are as for [`list_kept`].
    #[inline(always)]
    unsafe fn of(keep: *const u8, flags: Flags, offsets: *const usize, segment: usize) -> Self {
        let (warp, lane) = warp_and_lane();
        let (list, bits) = (raw::shared::<u16>().add(warp * SEGMENT), own_flags(keep, flags, segment));
        let mut count = 0;
        for row in 0..ROWS {
            let kept = (bits >> row) & 1 != 0;
            let lanes = raw::ballot(kept);
            if kept {
                *list.add((count + (lanes & ((1 << lane) - 1)).count_ones()) as usize) =
                    (row * LANES + lane) as u16;
            }
            count += lanes.count_ones();
        }
        raw::sync_warp();
        let target = *offsets.add(segment);
        // The two differ only if something else, such as a graph, changed the flags since they were counted.
        let count = (count as usize).min(*offsets.add(segment + 1) - target);
        Self { first: segment * SEGMENT, list, count, target }
    }

    /// # Safety
    /// `slot` is below the count.
    #[inline(always)]
    unsafe fn position(&self, slot: usize) -> usize {
        self.first + usize::from(*self.list.add(slot))
    }
}

/// Writes the positions of the flags that are set.
///
/// # Safety
/// As for [`count_kept`], with [`SHARED_BYTES`]. `offsets` is the scan of its counts, and `to` has room for their total.
#[raw_kernel(threads = 256)]
pub unsafe fn list_kept(keep: *const u8, flags: Flags, offsets: *const usize, to: *mut usize) {
    if let Some(segment) = segment(flags) {
        let (kept, mut slot) = (Kept::of(keep, flags, offsets, segment), warp_and_lane().1);
        while slot < kept.count {
            *to.add(kept.target + slot) = kept.position(slot);
            slot += LANES;
        }
    }
}

/// Copies the kept elements, which have `words` words each and are `stride` words apart.
///
/// # Safety
/// As for [`list_kept`], and `from` has an element for each flag.
#[raw_kernel(threads = 256, instances(u8, u32, u64))]
pub unsafe fn copy_kept<W: Pod>(
    keep: *const u8,
    flags: Flags,
    offsets: *const usize,
    from: *const W,
    to: *mut W,
    [words, stride]: [usize; 2],
) {
    /// Loads in flight for each lane.
    const BATCH: usize = 4;
    if let Some(segment) = segment(flags) {
        let (kept, mut slot) = (Kept::of(keep, flags, offsets, segment), warp_and_lane().1);
        while slot < kept.count {
            for word in 0..words {
                let mut batch = [W::zeroed(); BATCH];
                unrolled!(row < BATCH => if slot + row * LANES < kept.count {
                    batch[row] = *from.add(kept.position(slot + row * LANES) * stride + word);
                });
                unrolled!(row < BATCH => if slot + row * LANES < kept.count {
                    *to.add((kept.target + slot + row * LANES) * words + word) = batch[row];
                });
            }
            slot += BATCH * LANES;
        }
    }
}
