//! Floyd-Warshall all-pairs shortest paths, one pivot at a time.

use warpweft_kernels::{for_all, Sum, View};

/// The edges of a ring of `n` nodes, each joined to `neighbours` on either side.
#[for_all]
pub fn ring([i, j]: [usize; 2], distance: &mut f32, n: usize, neighbours: usize) {
    let apart = i.abs_diff(j).min(n - i.abs_diff(j));
    *distance = match apart {
        0 => 0.0,
        _ if apart <= neighbours => 1.0,
        _ => f32::INFINITY,
    };
}

/// Copies the pivot's row and column, so that [`relax`] can work in place.
#[for_all]
pub fn snapshot(i: usize, to_pivot: &mut f32, from_pivot: &mut f32, distances: View<f32, 2>, pivot: usize) {
    *to_pivot = distances[[i, pivot]];
    *from_pivot = distances[[pivot, i]];
}

/// Takes the path through the pivot where it is shorter.
#[for_all]
pub fn relax([i, j]: [usize; 2], distance: &mut f32, to_pivot: View<f32, 1>, from_pivot: View<f32, 1>) {
    let through = to_pivot[i] + from_pivot[j];
    if through < *distance {
        *distance = through;
    }
}

/// The sum of the finite distances, and the number of the others.
#[for_all(reduce = (Sum, Sum))]
pub fn survey(index: [usize; 2], distances: View<f32, 2>) -> (f64, u64) {
    match distances[index] {
        distance if distance.is_finite() => (distance.into(), 0),
        _ => (0.0, 1),
    }
}
