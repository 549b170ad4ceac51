//! How the tiles of a single-pass scan learn what comes before them.
//!
//! The usual look-back stops at whichever tile happens to be done, so its rounding changes from run
//! to run. Here the totals form a fixed tree: a node of level 0 is a tile, and a node of the next
//! level is 32 of those, published by the last of them. What precedes a tile is its ancestors'
//! earlier siblings. No node waits for a prefix, so there is no chain from tile to tile either.

use super::LANES;
use crate::arch::mailbox;
use crate::{raw, words, Operator};
use bytemuck::Pod;

/// The number, within `level`, of the node that holds `tile`.
#[inline(always)]
pub fn ancestor(tile: usize, level: usize) -> usize {
    tile >> (5 * level)
}

/// How many siblings come before that node.
#[inline(always)]
pub fn earlier_siblings(tile: usize, level: usize) -> usize {
    ancestor(tile, level) % LANES
}

/// The words that a tree over `tiles` needs.
pub fn words_for<T>(tiles: usize) -> usize {
    match tiles {
        0 | 1 => 0,
        _ => 2 * tiles * words::count::<T>(),
    }
}

/// Scans the values of the first `count` lanes; the others' never reach the operator.
///
/// # Safety
/// All 32 lanes reach this call.
#[inline(always)]
pub(super) unsafe fn scan_lanes<T: Pod, O: Operator<T>>(mut value: T, lane: usize, count: usize) -> T {
    for step in 0..5 {
        let below = raw::shuffle_up(value, 1 << step);
        if (lane >= 1 << step) & (lane < count) {
            value = O::combine(below, value);
        }
    }
    value
}

/// What `scan_lanes` computes, call for call.
#[inline(always)]
pub fn scan_as_lanes<T: Pod, O: Operator<T>>(values: &mut [T]) {
    for step in 0..5 {
        for lane in (1 << step..values.len()).rev() {
            values[lane] = O::combine(values[lane - (1 << step)], values[lane]);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tree {
    pub words: *mut u64,
    /// Each 32 bits of a node lie beside it in a word of their own, so no fence is needed.
    pub mark: u32,
    pub tiles: usize,
    /// This block's.
    pub tile: usize,
}

impl Tree {
    /// The levels lie one after another, each with half the room of the one before.
    ///
    /// # Safety
    /// The tree has this node.
    #[inline(always)]
    unsafe fn node<T>(self, level: usize, number: usize) -> *mut u64 {
        let start = 2 * self.tiles - ((2 * self.tiles) >> level);
        self.words.add((start + number) * words::count::<T>())
    }

    /// Publishes the total of this tile's ancestor at `level`.
    ///
    /// # Safety
    /// This tile is that node's last.
    #[inline(always)]
    pub unsafe fn publish<T: Pod>(self, level: usize, total: T) {
        let node = self.node::<T>(level, ancestor(self.tile, level));
        words::map(total, |position, word| {
            mailbox::post(node.add(position), u64::from(self.mark) << 32 | u64::from(word));
            word
        });
    }

    /// The total of that ancestor's earlier siblings, of which there are some.
    ///
    /// # Safety
    /// All 32 lanes reach this call.
    #[inline(always)]
    pub unsafe fn total_of_siblings<T: Pod, O: Operator<T>>(self, level: usize, lane: usize) -> T {
        let count = earlier_siblings(self.tile, level);
        let mut sibling = T::zeroed();
        if lane < count {
            let node = self.node::<T>(level, ancestor(self.tile, level) - count + lane);
            loop {
                let mut is_ready = true;
                sibling = words::map(sibling, |position, _| {
                    let word = mailbox::peek(node.add(position));
                    is_ready &= (word >> 32) as u32 == self.mark;
                    word as u32
                });
                if is_ready {
                    break;
                }
                raw::spin();
            }
        }
        raw::shuffle(scan_lanes::<T, O>(sibling, lane, count), count as u32 - 1)
    }
}
