//! Scans, selection, histograms and sorting, on every device.

#![allow(clippy::single_range_in_vec_init, reason = "a slice takes a range for each axis")]

mod histograms;
mod scans;
mod selection;
mod sorting;

pub const MODULES: &[&[warpweft_conformance::Case]] =
    &[histograms::CASES, scans::CASES, selection::CASES, sorting::CASES];

/// 0, 1, and each edge with its neighbours.
fn sizes_around(edges: &[usize]) -> Vec<usize> {
    let near = edges.iter().flat_map(|&edge| [edge - 1, edge, edge + 1]);
    [0, 1].into_iter().chain(near).collect()
}

/// Compares bits, and shows only the first difference.
#[track_caller]
fn assert_same<T: warpweft::Pod + std::fmt::Debug>(got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len());
    for (position, (a, b)) in got.iter().zip(expected).enumerate() {
        let same = bytemuck::bytes_of(a) == bytemuck::bytes_of(b);
        assert!(same, "element {position} of {} is {a:?}, not {b:?}", got.len());
    }
}
