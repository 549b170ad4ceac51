//! Graphs as matrices of edge weights, with infinity for no edge.

use anyhow::{Result, ensure};
use std::path::Path;
use warpweft::{Array, Csr, Device};
use warpweft_kernels::{Philox, math};
use warpweft_workloads_kernels::floyd::ring;

const NO_EDGE: f32 = f32::INFINITY;

/// Watts and Strogatz's graph: a ring, each of whose edges has its far end moved, with the
/// probability `rewire`, to a node that its near end has no edge to.
pub fn small_world(
    device: &Device,
    n: usize,
    neighbours: usize,
    rewire: f64,
    seed: u64,
) -> Result<Array<f32, 2>> {
    let mut edges = Array::zeros(device, [n, n])?;
    device.run(ring, [n, n], (&mut edges, n, neighbours))?;
    // A complete graph has nowhere to move an edge to.
    if rewire == 0.0 || neighbours >= n / 2 {
        return Ok(edges);
    }
    let (mut weights, mut random) = (edges.to_vec()?, Philox::new(seed, 0));
    drop(edges);
    for (near, apart) in (1..=neighbours).flat_map(|apart| (0..n).map(move |near| (near, apart))) {
        if random.uniform::<f64>() >= rewire {
            continue;
        }
        let strangers: Vec<_> = (0..n).filter(|node| weights[near * n + node] == NO_EDGE).collect();
        if !strangers.is_empty() {
            let stranger = strangers[random.below(strangers.len() as u32) as usize];
            for (far, weight) in [((near + apart) % n, NO_EDGE), (stranger, 1.0)] {
                (weights[near * n + far], weights[far * n + near]) = (weight, weight);
            }
        }
    }
    Ok(Array::from_slice(device, [n, n], &weights)?)
}

/// Each stored entry off the diagonal is an edge from its row to its column. Of parallel ones, the shortest counts.
pub fn read(device: &Device, path: &Path) -> Result<Array<f32, 2>> {
    let (matrix, file) = (Csr::<f64>::load_mtx_with(&Device::cpu(), path, math::min)?, path.display());
    let ([rows, columns], entries) = (matrix.shape(), matrix.to_triplets()?);
    ensure!(
        rows == columns && rows > 0,
        "{file}: a graph's matrix is square and not empty, not {rows} × {columns}"
    );
    for &(row, column, weight) in entries.iter().filter(|(row, column, _)| row != column) {
        let (row, column) = (row + 1, column + 1);
        let refusal =
            |fault| format!("{file}: the weight at row {row}, column {column} is {fault}: {weight:?}");
        ensure!(!weight.is_nan(), refusal("not a number"));
        ensure!(weight >= 0.0, refusal("negative"));
        ensure!(weight.is_infinite() || (weight as f32).is_finite(), refusal("too large for f32"));
    }
    // Both go row by row.
    let mut entries = entries.into_iter().peekable();
    Ok(Array::from_fn(device, [rows, rows], |[i, j]| {
        let entry = entries.next_if(|&(row, column, _)| (row, column) == (i, j));
        if i == j { 0.0 } else { entry.map_or(NO_EDGE, |(_, _, weight)| weight as f32) }
    })?)
}
