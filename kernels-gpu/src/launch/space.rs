//! A loop's iterations, cut into tiles.
//!
//! A tile is what one block of threads covers at a time. Its shape, and so the reduction tree,
//! depends on the range and the loop order alone, never on the device.

use super::Form;
use crate::index::Axes;

pub const BLOCK_THREADS: usize = 256;

/// The iterations of a thread in a tile of a large loop. They are all computed before any is
/// stored, which keeps several loads in flight and lets a stencil reuse its rows.
pub const UNROLL: usize = 4;

/// Enough blocks to fill a GPU several times, and few enough for one block to combine quickly.
pub const MAX_REDUCING_BLOCKS: u32 = 4096;

/// Every `A` is in loop order: the fastest axis last.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Space<A> {
    /// The first index.
    pub start: A,
    /// The number of positions.
    pub count: A,
    pub step: A,
    /// A tile has 2 to this power threads along each axis.
    pub thread_bits: A,
    /// The tiles along each axis, above the multiplier that divides by that number.
    pub tiles: A,
    /// What that product is shifted down by.
    pub tile_shifts: A,
    /// In a red-black loop, the extent of the fastest axis, of which every second index is a position.
    pub coloured_extent: usize,
    /// How many threads the first tile along the fastest axis leaves idle, so that warps start on
    /// cache lines of the output.
    pub lead_in: u32,
    pub tile_count: u32,
    pub tiles_per_block: u32,
    /// A thread's iterations in a tile: 1 or [`UNROLL`].
    pub depth: u8,
    /// Whether loop order is the reverse of index order.
    pub reversed: u8,
    /// Whether all steps are 1 and every output is contiguous along the fastest axis.
    pub unit: u8,
    /// In a red-black loop, 2 plus the parity of the sum of the indices; else 0.
    pub colour: u8,
}

impl<A: Axes> Space<A> {
    pub const FASTEST: usize = A::RANK.saturating_sub(1);
    /// The axis along which a thread's iterations lie: the second fastest, if there is one.
    pub const DEEP: usize = A::RANK.saturating_sub(2);
    /// Their distance. Adjacent rows suit stencils; within a row, adjacent threads get adjacent elements.
    pub const DEEP_STEP: usize = if A::RANK == 1 { BLOCK_THREADS } else { 1 };

    /// Sets the tiles along an axis, from 1 to 2³¹ − 1, and what divides by that number.
    #[inline]
    pub fn set_tiles(&mut self, axis: usize, count: u32) {
        let shift = 63 - (count - 1).leading_zeros();
        let multiplier = ((1 << shift) + u64::from(count) - 1) / u64::from(count);
        self.tiles = self.tiles.with(axis, (u64::from(count) << 32 | multiplier) as usize);
        self.tile_shifts = self.tile_shifts.with(axis, shift as usize);
    }

    /// Whether every index is narrow, with room for the positions at which threads are idle.
    #[inline]
    pub fn is_narrow(&self) -> bool {
        let span = |axis| self.count.get(axis).saturating_mul(self.step.get(axis));
        Form::are_narrow(A::build(|axis| self.start.get(axis).saturating_add(span(axis))))
    }

    /// The threads of a block that runs an iteration on each.
    #[inline]
    pub fn threads(&self) -> u32 {
        1 << self.thread_bits.wrapping_sum()
    }

    #[inline(always)]
    pub fn blocks(&self) -> u32 {
        ((self.tile_count + self.tiles_per_block - 1) / self.tiles_per_block).max(1)
    }

    #[inline(always)]
    pub fn tiles_of(&self, block: u32) -> core::ops::Range<u32> {
        let first = block * self.tiles_per_block;
        first..self.tile_count.min(first + self.tiles_per_block)
    }

    /// The first position of a tile.
    #[inline(always)]
    pub fn corner(&self, mut tile: u32) -> A {
        let mut corner = A::zeroed();
        A::each_back(|axis| {
            let mut along = tile;
            if axis > 0 {
                let (count, multiplier) = ((self.tiles.get(axis) >> 32) as u32, self.tiles.get(axis) as u32);
                tile =
                    ((u64::from(tile) * u64::from(multiplier)) >> self.tile_shifts.get(axis) as u32) as u32;
                along -= tile * count;
            }
            let depth = if axis == Self::DEEP { u32::from(self.depth) } else { 1 };
            let extent = depth << self.thread_bits.get(axis) as u32;
            let lead_in = if axis == Self::FASTEST { self.lead_in as usize } else { 0 };
            corner = corner.with(axis, (along as usize * extent as usize).wrapping_sub(lead_in));
        });
        corner
    }

    /// The first position of a thread in the tile at `corner`.
    #[inline(always)]
    pub fn position(&self, corner: A, mut thread: u32) -> A {
        let mut position = corner;
        A::each_back(|axis| {
            let bits = self.thread_bits.get(axis) as u32;
            let mut along = if axis == 0 { thread } else { thread & ((1 << bits) - 1) };
            thread >>= bits;
            if axis == Self::DEEP && A::RANK > 1 {
                along *= u32::from(self.depth);
            }
            position = position.with(axis, corner.get(axis).wrapping_add(along as usize));
        });
        position
    }

    /// A thread's position number `item`, given its first.
    #[inline(always)]
    pub fn deeper(first: A, item: usize) -> A {
        first.with(Self::DEEP, first.get(Self::DEEP).wrapping_add(item * Self::DEEP_STEP))
    }

    #[inline(always)]
    pub fn contains(&self, position: A, form: Form) -> bool {
        let mut inside = true;
        A::each(|axis| {
            let (along, count) = (position.get(axis), self.count.get(axis));
            inside &= if form.narrow { (along as u32) < count as u32 } else { along < count };
        });
        inside
    }

    /// The distance of a position's index from the start of the range, if it has an iteration.
    #[inline(always)]
    pub fn offset(&self, position: A, form: Form) -> Option<A> {
        let mut offset = A::build(|axis| position.get(axis).wrapping_mul(self.step.get(axis)));
        let mut inside = self.contains(position, form);
        if A::RANK > 0 && self.colour != 0 {
            let wrong_colour =
                (offset.wrapping_sum() ^ self.start.wrapping_sum() ^ usize::from(self.colour)) & 1;
            offset = offset.with(Self::FASTEST, offset.get(Self::FASTEST).wrapping_add(wrong_colour));
            inside &= form.values(offset).get(Self::FASTEST) < self.coloured_extent;
        }
        inside.then_some(offset)
    }

    /// The index at `offset`, in loop order.
    #[inline(always)]
    pub fn index(&self, offset: A) -> A {
        A::build(|axis| self.start.get(axis).wrapping_add(offset.get(axis)))
    }
}
