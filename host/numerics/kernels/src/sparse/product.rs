//! A B, by merging rows of B (Gremse and others, 2015).
//!
//! A thread takes a group of up to [`WAYS`] entries of A, and keeps its place in each of their rows of B in
//! registers. Empty `picks` and `factors` stand for a matrix that adds up neighbouring rows of B.

use super::NO_COLUMN;
use warpweft_kernels::{for_all, Max, RaggedRowMut, Real, Sum, View};

/// A row of a seven-point stencil is one group.
pub const WAYS: usize = 8;

/// So many entries are written together, before the cache can evict a sector that is half full. On an H100 `spgemm`
/// takes 26.5 ms, 29.7 with 4 and 34.0 with 1.
const HELD: usize = 8;

/// Gives `take` each column of the group's rows, with the sum of `term(way, entry of B)` over those that have it.
#[inline(always)]
fn merge<T: Real>(
    [first, end]: [u32; 2],
    picks: View<u32, 1>,
    [offsets, indices]: [View<u32, 1>; 2],
    term: impl Fn(usize, u32) -> T,
    mut take: impl FnMut(u32, T),
) {
    let column_at = |entry: u32, end: u32| if entry < end { indices[entry] } else { NO_COLUMN };
    let (mut at, mut ends, mut columns) = ([0; WAYS], [0; WAYS], [NO_COLUMN; WAYS]);
    for way in 0..WAYS {
        let entry = first + way as u32;
        if entry < end {
            let row = picks.get(entry).copied().unwrap_or(entry);
            at[way] = offsets[row];
            ends[way] = offsets[row + 1];
            columns[way] = column_at(at[way], ends[way]);
        }
    }
    loop {
        let column = columns.iter().fold(NO_COLUMN, |least, &column| least.min(column));
        if column == NO_COLUMN {
            return;
        }
        let mut sum = T::ZERO;
        for way in 0..WAYS {
            if columns[way] == column {
                sum += term(way, at[way]);
                at[way] += 1;
                columns[way] = column_at(at[way], ends[way]);
            }
        }
        take(column, sum);
    }
}

#[for_all(reduce = Sum, unroll = false)]
pub fn count_merged(
    group: usize,
    length: &mut u32,
    starts: View<u32, 1>,
    picks: View<u32, 1>,
    offsets: View<u32, 1>,
    indices: View<u32, 1>,
) -> usize {
    *length = 0;
    merge([starts[group], starts[group + 1]], picks, [offsets, indices], |_, _| 0_f32, |_, _| *length += 1);
    *length as usize
}

#[for_all(unroll = false, instances(f32, f64))]
#[allow(clippy::too_many_arguments)]
pub fn fill_merged<T: Real>(
    group: usize,
    mut columns: RaggedRowMut<u32>,
    mut sums: RaggedRowMut<T>,
    starts: View<u32, 1>,
    picks: View<u32, 1>,
    factors: View<T, 1>,
    offsets: View<u32, 1>,
    indices: View<u32, 1>,
    values: View<T, 1>,
) {
    let (first, mut own, mut at) = (starts[group], [T::ONE; WAYS], 0_usize);
    for (way, factor) in own.iter_mut().enumerate() {
        *factor = factors.get(first as usize + way).copied().unwrap_or(T::ONE);
    }
    let term = |way: usize, entry: u32| own[way] * values[entry];
    let mut held = [(0, T::ZERO); HELD];
    let mut write_last = |count: usize, end: usize, held: &[(u32, T); HELD]| {
        for (k, &(column, sum)) in held.iter().enumerate() {
            if k + count >= HELD {
                columns[end + k - HELD] = column;
                sums[end + k - HELD] = sum;
            }
        }
    };
    merge([first, starts[group + 1]], picks, [offsets, indices], term, |column, sum| {
        for k in 1..HELD {
            held[k - 1] = held[k];
        }
        held[HELD - 1] = (column, sum);
        at += 1;
        if at % HELD == 0 {
            write_last(HELD, at, &held);
        }
    });
    write_last(at % HELD, at, &held);
}

/// Returns the most groups in a row.
#[for_all(reduce = Max, unroll = false)]
pub fn count_groups(row: usize, groups: &mut u32, offsets: View<u32, 1>) -> u32 {
    *groups = (offsets[row + 1] - offsets[row] + WAYS as u32 - 1) / WAYS as u32;
    *groups
}

/// `earlier` has the number of groups before each row, and before the end.
#[for_all(unroll = false)]
pub fn start_groups(group: u32, start: &mut u32, earlier: View<u32, 1>, offsets: View<u32, 1>) {
    let row = earlier.as_slice().partition_point(|&before| before <= group) - 1;
    *start = offsets[row] + (group - earlier[row]) * WAYS as u32;
}
