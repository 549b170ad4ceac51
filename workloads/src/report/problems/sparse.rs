//! SpMV and BFS.

use super::{Mirrored, Problem, require_close};
use crate::bench::data::random;
use crate::bench::matrices::{MEAN_DEGREE, graph, mesh, spmv_bytes};
use crate::bfs::search;
use crate::report::clock::{Clock, Step, Work};
use crate::report::findings::Sample;
use anyhow::Result;
use std::collections::VecDeque;
use warpweft::{Array, Csr, Pod, blas};
use warpweft_workloads_kernels::bfs::UNREACHED;

pub const SPMV: Problem = Problem {
    name: "SpMV",
    computes: "y = A x, for the sparse seven-point matrix of a cubic mesh",
    transfers: "A and x up, y down",
    unit: "rows",
    fewest_items: 64,
    bytes_per_item: 128,
    sample: spmv,
};

pub const BFS: Problem = Problem {
    name: "BFS",
    computes: "Breadth-first search of a random graph whose degrees follow a power law",
    transfers: "the edges up, the levels down",
    unit: "vertices",
    fewest_items: 256,
    bytes_per_item: 16 * MEAN_DEGREE,
    sample: bfs,
};

/// A copy of a matrix's pattern. The matrix's own cannot be overwritten, so this is uploaded instead.
struct Pattern {
    offsets: Mirrored<u32, 1>,
    indices: Mirrored<u32, 1>,
}

impl Pattern {
    fn of<T: Pod>(matrix: &Csr<T>) -> Result<Self> {
        let (offsets, indices) = (matrix.offsets().try_clone()?, matrix.indices().try_clone()?);
        Ok(Self { offsets: Mirrored::of(offsets)?, indices: Mirrored::of(indices)? })
    }

    fn upload(&mut self) -> Result<()> {
        self.offsets.upload().and_then(|()| self.indices.upload())
    }

    /// Each entry's number and column.
    fn row(&self, row: usize) -> impl Iterator<Item = (usize, usize)> {
        let entries = self.offsets.host[row] as usize..self.offsets.host[row + 1] as usize;
        entries.map(|entry| (entry, self.indices.host[entry] as usize))
    }
}

fn spmv(clock: &Clock, rows: usize) -> Result<Sample> {
    let mut a = mesh(&clock.device, (rows as f64).cbrt().round() as usize)?;
    let (n, mut pattern, values) = (a.shape()[0], Pattern::of(&a)?, a.values().to_vec()?);
    let (mut x, mut y) = (Mirrored::of(random(&clock.device, [n], 1)?)?, Mirrored::zeros(clock, [n])?);
    let work = Work { size: n, operations: 2 * a.nnz(), bytes: spmv_bytes(&a) };
    let sample = clock.sample(work, &mut |step| match step {
        Step::Upload => {
            pattern.upload()?;
            a.values_mut().copy_from_slice(&values)?;
            x.upload()
        }
        Step::Run => Ok(blas::spmv(1.0, &a, &x.array, 0.0, &mut y.array)?),
        Step::Download => y.download(),
    })?;
    let expected = |row| pattern.row(row).map(|(entry, column)| values[entry] * x.host[column]).sum();
    require_close(1e-13, (0..n).map(|row| (y.host[row], expected(row)))).map(|()| sample)
}

/// Following an edge counts as an operation.
fn bfs(clock: &Clock, vertices: usize) -> Result<Sample> {
    let graph = graph(&clock.device, MEAN_DEGREE * vertices)?;
    let mut pattern = Pattern::of(&graph)?;
    let (mut expected, mut queue, mut edges) = (vec![UNREACHED; vertices], VecDeque::from([0]), 0);
    expected[0] = 0;
    while let Some(vertex) = queue.pop_front() {
        for (_, neighbour) in pattern.row(vertex) {
            edges += 1;
            if expected[neighbour] == UNREACHED {
                expected[neighbour] = expected[vertex] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    let (mut levels, mut found) = (Array::zeros(&clock.device, vertices)?, vec![0; vertices]);
    let work = Work { size: vertices, operations: edges, bytes: 4 * edges + 8 * vertices };
    let sample = clock.sample(work, &mut |step| match step {
        Step::Upload => pattern.upload(),
        Step::Run => search(&graph, 0).map(|search| levels = search.levels),
        Step::Download => Ok(levels.copy_to_slice(&mut found)?),
    })?;
    require_close(0.0, found.into_iter().zip(expected).map(|(a, b)| (a.into(), b.into()))).map(|()| sample)
}
