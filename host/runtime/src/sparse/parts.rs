//! A sparse matrix's arrays on the host: building and checking them.

use super::SPARSE_LIMIT;
use crate::host_memory;
use crate::{Error, Major, Pod, Result};

/// The arrays of a [`Sparse`](crate::Sparse) matrix, on the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SparseParts<T> {
    /// Where each row's (or column's) entries start, and then their number.
    pub offsets: Vec<u32>,
    /// Each entry's column (or row).
    pub indices: Vec<u32>,
    /// Each entry's value.
    pub values: Vec<T>,
}

/// A line, a position in it, and a value.
pub(crate) type Entry<T> = (u32, u32, T);

impl<T: Pod> SparseParts<T> {
    /// Sorts at most [`SPARSE_LIMIT`] entries, and combines those at one place in the order given.
    pub(super) fn compress(
        lines: usize,
        entries: Vec<Entry<T>>,
        mut combine: impl FnMut(T, T) -> T,
    ) -> Result<Self> {
        // A counting sort by line, which leaves each line's end in the next line's offset.
        let mut offsets = host_memory::zeros::<u32>(lines + 1)?;
        for &(line, ..) in &entries {
            offsets[line as usize + 1] += 1;
        }
        let mut start = 0;
        for offset in &mut offsets {
            start += std::mem::replace(offset, start);
        }
        let mut sorted = host_memory::zeros::<(u32, T)>(entries.len())?;
        for (line, position, value) in entries {
            let next = &mut offsets[line as usize + 1];
            sorted[*next as usize] = (position, value);
            *next += 1;
        }

        let (mut indices, mut values) = (Vec::new(), Vec::new());
        host_memory::reserve(&mut indices, sorted.len())?;
        host_memory::reserve(&mut values, sorted.len())?;
        let mut start = 0;
        for offset in &mut offsets[1..] {
            let line = &mut sorted[start..*offset as usize];
            // The sort takes a copy.
            host_memory::require_room(size_of_val(line))?;
            line.sort_by_key(|&(position, _)| position);
            for same in line.chunk_by(|a, b| a.0 == b.0) {
                indices.push(same[0].0);
                values.extend(same.iter().map(|entry| entry.1).reduce(&mut combine));
            }
            start = *offset as usize;
            *offset = indices.len() as u32;
        }
        Ok(Self { offsets, indices, values })
    }

    /// The entries of valid parts, line by line.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<T>> {
        (0..).zip(self.offsets.windows(2)).flat_map(move |(line, ends)| {
            (ends[0] as usize..ends[1] as usize)
                .map(move |entry| (line, self.indices[entry], self.values[entry]))
        })
    }
}

pub(super) fn require_within_limit(
    operation: &str,
    [rows, columns]: [usize; 2],
    entries: usize,
) -> Result<()> {
    for (count, what) in [(rows, "rows"), (columns, "columns"), (entries, "entries")] {
        if count > SPARSE_LIMIT {
            return Err(Error::invalid(
                operation,
                format!("{count} {what} are more than the {SPARSE_LIMIT} of a sparse matrix"),
            ));
        }
    }
    Ok(())
}

/// Says what is wrong with a pattern, if anything is.
pub(super) fn check_pattern<L: Major>(
    shape: [usize; 2],
    offsets: &[u32],
    indices: &[u32],
) -> Result<(), String> {
    let ([lines, width], name, across) = (L::orient(shape), L::LINE, L::Other::LINE);
    if offsets.len() != lines + 1 {
        let (needed, given) = (lines + 1, offsets.len());
        return Err(format!("{lines} {name}s need {needed} offsets, not {given}"));
    }
    let (first, last, entries) = (offsets[0], offsets[lines], indices.len());
    if first != 0 || last as usize != entries {
        return Err(format!("the offsets run from {first} to {last}, not from 0 to the {entries} entries"));
    }
    for (line, ends) in offsets.windows(2).enumerate() {
        let (start, end) = (ends[0] as usize, ends[1] as usize);
        let Some(indices) = indices.get(start..end) else {
            return Err(format!("{name} {line} runs from entry {start} to {end} of {entries}"));
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= width) {
            return Err(format!("{name} {line} has {across} {index}, outside the matrix of shape {shape:?}"));
        }
        if let Some([before, after]) = indices.windows(2).find(|pair| pair[0] >= pair[1]) {
            return Err(format!(
                "{name} {line} has {across} {after} after {across} {before}; `from_triplets` sorts entries and sums duplicates"
            ));
        }
    }
    Ok(())
}
