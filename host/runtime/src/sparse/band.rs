//! The entries of some neighbouring lines, while a matrix is being assembled.

use crate::{Pod, Result, host_memory};
use bytemuck::Zeroable;
use memmap2::MmapMut;
use std::marker::PhantomData;

/// An entry whose line counts from the first of its band.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Held<T> {
    pub value: T,
    pub position: u32,
    pub line: u16,
}

impl<T> Held<T> {
    fn place(&self) -> u64 {
        u64::from(self.line) << 32 | u64::from(self.position)
    }
}

/// A list that grows without moving. Its blocks are mapped, not allocated, because an allocator
/// would keep their pages when they are dropped, just as the finished matrix needs as many.
pub(super) struct Band<T> {
    /// Each with the number of entries in it.
    blocks: Vec<(MmapMut, usize)>,
    least_block: usize,
    value: PhantomData<T>,
}

impl<T: Pod> Band<T> {
    /// `expected` entries is only a hint.
    pub fn new(expected: usize) -> Self {
        let least_block = expected.saturating_add(expected / 8).clamp(256, 1 << 17);
        Self { blocks: Vec::new(), least_block, value: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.blocks.iter().map(|(_, len)| len).sum()
    }

    fn slices(&self) -> impl Iterator<Item = &[Held<T>]> {
        self.blocks.iter().map(|(block, len)| &bytemuck::cast_slice(block)[..*len])
    }

    pub fn extend(&mut self, mut entries: &[Held<T>]) -> Result<()> {
        loop {
            if let Some((block, len)) = self.blocks.last_mut() {
                *len += move_some(&mut entries, &mut bytemuck::cast_slice_mut(block)[*len..]);
            }
            if entries.is_empty() {
                return Ok(());
            }
            let bytes = self.len().max(self.least_block) * size_of::<Held<T>>();
            let block = MmapMut::map_anon(bytes).map_err(|_| host_memory::exhausted(bytes))?;
            host_memory::require_headroom(bytes)?;
            self.blocks.push((block, 0));
        }
    }

    /// Whether it has an entry at this one's place. It is sorted.
    pub fn has(&self, entry: &Held<T>) -> bool {
        self.slices().any(|slice| slice.binary_search_by_key(&entry.place(), Held::place).is_ok())
    }

    /// Sorts the entries of so many `lines`, and sums those at one place in the order they came.
    /// It stops at an entry that `add` refuses, and returns that.
    pub fn sort_and_sum(
        &mut self,
        lines: usize,
        sorted: &mut Groups<T>,
        add: impl Fn(T, T) -> Option<T>,
    ) -> Result<Option<Held<T>>> {
        if self.slices().flatten().is_sorted_by(|a, b| a.place() < b.place()) {
            return Ok(None);
        }
        sorted.fill(lines, || self.slices().flatten().map(|entry| (usize::from(entry.line), *entry)))?;
        let Groups { starts, entries } = sorted;
        for ends in starts.windows(2) {
            sort_line(&mut entries[ends[0]..ends[1]])?;
        }
        let mut last = 0;
        for next in 1..entries.len() {
            let entry = entries[next];
            if entry.place() == entries[last].place() {
                let Some(sum) = add(entries[last].value, entry.value) else { return Ok(Some(entry)) };
                entries[last].value = sum;
            } else {
                last += 1;
                entries[last] = entry;
            }
        }
        let mut kept = &entries[..=last];
        for (block, len) in &mut self.blocks {
            *len = move_some(&mut kept, bytemuck::cast_slice_mut(block));
        }
        Ok(None)
    }

    /// Moves the sorted entries out, and says where each line ends if the first entry is number `first`.
    pub fn drain_into(&mut self, first: usize, ends: &mut [u32], indices: &mut [u32], values: &mut [T]) {
        ends.fill(0);
        let mut at = 0;
        for entry in self.slices().flatten() {
            (indices[at], values[at]) = (entry.position, entry.value);
            at += 1;
            ends[usize::from(entry.line)] = (first + at) as u32;
        }
        let mut end = first as u32;
        for line_end in ends {
            end = end.max(*line_end);
            *line_end = end;
        }
        self.blocks.clear();
    }
}

/// Stable, so that duplicates keep their order.
fn sort_line<T: Pod>(line: &mut [Held<T>]) -> Result<()> {
    const SHORT: usize = 32;
    if line.is_sorted_by_key(|entry| entry.position) {
        return Ok(());
    }
    if line.len() > SHORT {
        // The sort takes a copy.
        return host_memory::require_room(size_of_val(line))
            .map(|()| line.sort_by_key(|entry| entry.position));
    }
    // An entry's place is the number of lesser ones. Counting them has no branch to mispredict.
    let (mut positions, mut taken, mut copy) = ([i32::MAX; SHORT], [0_u8; SHORT], [line[0]; SHORT]);
    for (at, entry) in line.iter().enumerate() {
        (positions[at], copy[at]) = (entry.position as i32, *entry);
    }
    for entry in &copy[..line.len()] {
        let lesser =
            positions.iter().map(|&other| u32::from(other < entry.position as i32)).sum::<u32>() as usize;
        line[lesser + usize::from(taken[lesser])] = *entry;
        taken[lesser] += 1;
    }
    Ok(())
}

/// Moves as many entries as fit, and returns their number.
fn move_some<T: Copy>(from: &mut &[T], to: &mut [T]) -> usize {
    let (moved, rest) = from.split_at(from.len().min(to.len()));
    to[..moved.len()].copy_from_slice(moved);
    *from = rest;
    moved.len()
}

/// Entries in groups, by a stable counting sort. It keeps its memory from one use to the next.
pub(super) struct Groups<T> {
    starts: Vec<usize>,
    entries: Vec<Held<T>>,
}

impl<T: Pod> Groups<T> {
    pub fn new() -> Self {
        Self { starts: Vec::new(), entries: Vec::new() }
    }

    /// `numbered` gives each entry with the number of its group.
    pub fn fill<I: Iterator<Item = (usize, Held<T>)>>(
        &mut self,
        groups: usize,
        numbered: impl Fn() -> I,
    ) -> Result<()> {
        self.starts.clear();
        self.starts.resize(groups + 1, 0);
        let next = &mut self.starts[1..];
        numbered().for_each(|(group, _)| next[group] += 1);
        let total = next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        host_memory::resize(&mut self.entries, total)?;
        let entries = &mut self.entries[..];
        numbered().for_each(|(group, entry)| {
            entries[next[group]] = entry;
            next[group] += 1;
        });
        Ok(())
    }

    pub fn get(&self, group: usize) -> &[Held<T>] {
        &self.entries[self.starts[group]..self.starts[group + 1]]
    }
}
