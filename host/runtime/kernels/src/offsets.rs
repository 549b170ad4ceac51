//! The loops that go between the lengths of lines and their offsets.

use warpweft_kernels::{for_all, Sum, View};

/// Copies a length to where a scan will turn it into an offset.
#[for_all]
pub fn widen_lengths(line: usize, offset: &mut usize, lengths: View<u32, 1, warpweft_kernels::Strided>) {
    *offset = lengths[line] as usize;
}

/// Counts the lines that would end before they start.
#[for_all(reduce = Sum)]
pub fn count_falls(line: usize, offsets: View<usize, 1>) -> usize {
    usize::from(offsets[line + 1] < offsets[line])
}

/// Finds a line's length.
#[for_all]
pub fn measure_lines(line: usize, length: &mut u32, starts: View<usize, 1>, ends: View<usize, 1>) {
    *length = (ends[line] - starts[line]) as u32;
}
