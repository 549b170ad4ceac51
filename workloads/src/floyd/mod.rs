mod graph;

use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, positive, progress, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use std::path::PathBuf;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::floyd::{relax, snapshot, survey};

/// All-pairs shortest paths on a ring, a small world or a graph from a file, by Floyd-Warshall
#[derive(clap::Args)]
pub struct Floyd {
    /// The number of nodes
    #[arg(long, default_value_t = 1000, value_parser = positive())]
    n: usize,
    /// Each node is joined to this many on either side
    #[arg(long, default_value_t = 6)]
    neighbours: usize,
    /// Moves one end of each edge to a random node with this probability (Watts-Strogatz)
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    rewire: f64,
    /// The seed of the rewiring
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A Matrix Market file of edge weights, in place of the ring
    #[arg(long, value_name = "FILE", conflicts_with_all = ["n", "neighbours", "rewire", "seed"])]
    matrix: Option<PathBuf>,
    /// The algorithm
    #[arg(long, value_enum, default_value_t = Method::Blocked)]
    method: Method,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// A parallel loop for each pivot
    Loop,
    /// The library's `shortest_paths`, which takes 64 pivots at a time
    Blocked,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("expected a number from 0 to 1")
}

fn by_pivots(device: &Device, distances: &mut Array<f32, 2>) -> Result<()> {
    let [n, _] = distances.shape();
    let (mut to_pivot, mut from_pivot) = (Array::zeros(device, n)?, Array::zeros(device, n)?);
    let progress = progress("pivots", Some(n));
    for pivot in 0..n {
        device.run(snapshot, n, (&mut to_pivot, &mut from_pivot, &*distances, pivot))?;
        device.run(relax, [n, n], (&mut *distances, &to_pivot, &from_pivot))?;
        progress.inc(1);
    }
    Ok(())
}

impl Workload for Floyd {
    const NAME: &str = "floyd";
    const FORMATS: &[Format] = Format::FOR_FIELDS;

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let mut distances = match &self.matrix {
            Some(path) => graph::read(device, path)?,
            None => graph::small_world(device, self.n, self.neighbours, self.rewire, self.seed)?,
        };
        let [n, _] = distances.shape();
        let ((), seconds) = timed(device, || match self.method {
            Method::Loop => by_pivots(device, &mut distances),
            Method::Blocked => Ok(warpweft::paths::shortest_paths(&mut distances)?),
        })?;
        let (total, unreachable) = device.run(survey, [n, n], (&distances,))?;
        if let Some(output) = output {
            output.save_field("distance", &distances, |distance| distance)?;
        }
        let pairs = distances.len() as f64;
        let result = json!({ "mean_distance": total / pairs, "unreachable": unreachable });
        let sweeps = match self.method {
            Method::Loop => n,
            Method::Blocked => n.div_ceil(64),
        };
        Ok(Outcome { size: format!("{n} nodes"), seconds, bytes: 8.0 * pairs * sweeps as f64, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let (n, neighbours) = (400, 6);
        let run =
            |rewire, method| Self { n, neighbours, rewire, seed: 1, matrix: None, method }.run(device, None);
        let (blocked, by_loops) = (run(0.1, Method::Blocked)?.result, run(0.1, Method::Loop)?.result);
        ensure!(blocked == by_loops, "on a small world the two methods give {blocked} and {by_loops}");
        let outcome = run(0.0, Method::Blocked)?;
        let hops: usize = (0..n).map(|apart| apart.min(n - apart).div_ceil(neighbours)).sum();
        let expected = json!({ "mean_distance": hops as f64 / n as f64, "unreachable": 0 });
        ensure!(outcome.result == expected, "got {}, and a ring has {expected}", outcome.result);
        Ok(outcome)
    }
}
