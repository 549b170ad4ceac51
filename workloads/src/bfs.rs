use crate::matrix::{self, Source};
use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, timed};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use warpweft::{Array, Csr, Device, DeviceKind, Growable};
use warpweft_workloads_kernels::bfs::{HUB_DEGREE, UNREACHED, expand};

/// Breadth-first search of a graph whose edges are a matrix's entries
#[derive(clap::Args)]
pub struct Bfs {
    #[command(flatten)]
    graph: Source,
    /// The first vertex, counted from 0
    #[arg(long, default_value_t = 0)]
    source: usize,
}

pub struct Search {
    /// Each vertex's distance from the source, or −1.
    pub levels: Array<i32, 1>,
    /// The number of vertices at each distance.
    pub level_sizes: Vec<usize>,
}

/// The vertices of one level: the ordinary ones, and the hubs.
struct Frontier {
    lists: [Growable<u32>; 2],
    lens: [usize; 2],
}

impl Frontier {
    fn new(graph: &Csr<f64>) -> Result<Self> {
        let list = |capacity| Growable::with_capacity(graph.device(), capacity);
        Ok(Self { lists: [list(graph.shape()[0])?, list(graph.nnz() / HUB_DEGREE)?], lens: [0; 2] })
    }
}

/// Searches on the graph's device. Each edge that can be reached is read once, and the host waits
/// once or twice a level.
pub fn search(graph: &Csr<f64>, source: usize) -> Result<Search> {
    let (device, [n, _]) = (graph.device(), graph.shape());
    matrix::require_square(graph, "a search")?;
    ensure!(source < n, "there is no vertex {source}: the graph has {n}, counted from 0");
    // On a GPU 8 threads share a vertex's edges and 2048 a hub's, so that none is left with a long row.
    let lane_bits = if device.kind() == DeviceKind::Cpu { [0, 0] } else { [3, 11] };

    let mut levels = Array::filled(device, n, UNREACHED)?;
    levels.set(source, 0)?;
    let (mut frontier, mut next) = (Frontier::new(graph)?, Frontier::new(graph)?);
    let degree = graph.offsets().get(source + 1)? - graph.offsets().get(source)?;
    let kind = usize::from(degree as usize > HUB_DEGREE);
    frontier.lists[kind].extend_from_slice(&[source as u32])?;
    frontier.lens[kind] = 1;

    let mut level_sizes = Vec::new();
    while frontier.lens != [0, 0] {
        level_sizes.push(frontier.lens.iter().sum());
        let (level, [ordinary, hubs]) = (level_sizes.len() as i32, &mut next.lists);
        for ((list, len), bits) in frontier.lists.iter_mut().zip(&mut frontier.lens).zip(lane_bits) {
            if *len > 0 {
                let arguments = (&mut levels, &mut *ordinary, &mut *hubs, graph, &*list, bits, level);
                let found = device.run(expand, *len << bits, arguments)?;
                next.lens = [next.lens[0] + found.0 as usize, next.lens[1] + found.1 as usize];
                list.clear()?;
                *len = 0;
            }
        }
        std::mem::swap(&mut frontier, &mut next);
    }
    Ok(Search { levels, level_sizes })
}

impl Workload for Bfs {
    const NAME: &str = "bfs";
    const FORMATS: &[Format] = &[Format::Npy, Format::Mtx];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let graph = self.graph.load(device, Source::DEFAULT_SIDE)?;
        let (found, seconds) =
            timed(device, || search(&graph, self.source).with_context(|| self.graph.name()))?;
        if let Some(output) = output {
            output.save_matrix(&found.levels)?;
        }
        let (levels, offsets) = (found.levels.to_vec()?, graph.offsets().to_vec()?);
        let reached = levels.iter().zip(offsets.windows(2)).filter(|(level, _)| **level != UNREACHED);
        let bytes = reached.map(|(_, ends)| 8.0 + 4.0 * f64::from(ends[1] - ends[0])).sum();
        Ok(Outcome {
            size: matrix::size(&graph),
            seconds,
            bytes,
            result: json!({ "level_sizes": found.level_sizes }),
        })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let side = 40;
        let outcome = Self { graph: Source::laplacian(side), source: 0 }.run(device, None)?;
        // From a corner of a grid, a point's distance is the sum of its coordinates.
        let mut sizes = vec![0; 3 * side - 2];
        (0..side.pow(3)).for_each(|at| sizes[at / side / side + at / side % side + at % side] += 1);
        let expected = json!({ "level_sizes": sizes });
        ensure!(outcome.result == expected, "got {}, and a grid has {expected}", outcome.result);
        Ok(outcome)
    }
}
