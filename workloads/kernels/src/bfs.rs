//! One level of a breadth-first search.

use warpweft_kernels::{for_all, AtomicView, CsrView, GrowableView, Pusher, Sum};

/// The level of a vertex that has not been reached.
pub const UNREACHED: i32 = -1;

/// A vertex with more edges than this is a hub.
pub const HUB_DEGREE: usize = 256;

/// Follows the edges of the `frontier`, each vertex's shared among 2^`lane_bits` iterations. The
/// vertices that it is first to reach get this `level` and join one of the two lists; it counts both.
#[for_all(reduce = (Sum, Sum))]
#[allow(clippy::too_many_arguments)]
pub fn expand(
    iteration: usize,
    levels: AtomicView<i32, 1>,
    ordinary: Pusher<u32>,
    hubs: Pusher<u32>,
    graph: CsrView<f64>,
    frontier: GrowableView<u32>,
    lane_bits: u32,
    level: i32,
) -> (u32, u32) {
    let neighbours = graph.row(frontier[iteration >> lane_bits]).indices();
    let (mut edge, mut found) = (iteration % (1 << lane_bits), (0, 0));
    while let Some(&vertex) = neighbours.get(edge) {
        // Most edges lead to a vertex that is known, and a load is cheaper than a swap.
        if levels.load(vertex) == UNREACHED && levels.compare_and_swap(vertex, UNREACHED, level) == UNREACHED
        {
            if graph.row(vertex).len() > HUB_DEGREE {
                hubs.push(vertex);
                found.1 += 1;
            } else {
                ordinary.push(vertex);
                found.0 += 1;
            }
        }
        edge += 1 << lane_bits;
    }
    found
}
