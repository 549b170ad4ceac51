//! All-pairs shortest paths against Bellman-Ford and closed forms, on every device.

use warpweft::paths::{Weight, shortest_paths};
use warpweft::{Array, Device, Error, Fortran, Result, Strided};
use warpweft_conformance::{GPU, Random};

cases![
    sizes_beside_each_tile_edge,
    negative_weights_without_a_cycle,
    a_chain_in_shuffled_order,
    the_bits_are_those_of_the_cpu_in_any_layout,
    paths_too_long_for_the_type_are_errors,
    bad_weights_are_errors,
    negative_cycles_are_errors,
    large_chain on GPU,
];

pub const MODULES: &[&[warpweft_conformance::Case]] = &[CASES];

const NONE: f64 = f64::INFINITY;

type Edge = (usize, usize, f64);

/// Two edges for each node, which leaves some pairs without a path. Whole weights add exactly.
fn random_edges(n: usize) -> Vec<Edge> {
    let mut random = Random(n as u64);
    (0..2 * n).map(|_| (random.below(n), random.below(n), random.below(100) as f64)).collect()
}

fn matrix<T: Weight>(device: &Device, n: usize, edges: &[Edge]) -> Result<Array<T, 2>> {
    let mut weights = vec![NONE; n * n];
    for &(from, to, weight) in edges {
        weights[from * n + to] = weight.min(weights[from * n + to]);
    }
    Array::from_fn(device, [n, n], |[i, j]| T::from_f64(weights[i * n + j]))
}

fn bellman_ford(n: usize, edges: &[Edge], source: usize) -> Vec<f64> {
    let (mut lengths, mut changed) = (vec![NONE; n], true);
    lengths[source] = 0.0;
    while std::mem::take(&mut changed) {
        for &(from, to, weight) in edges {
            if lengths[from] + weight < lengths[to] {
                (lengths[to], changed) = (lengths[from] + weight, true);
            }
        }
    }
    lengths
}

fn check<T: Weight>(device: &Device, n: usize, edges: &[Edge], expected: &[f64]) -> Result<()> {
    let mut lengths = matrix::<T>(device, n, edges)?;
    shortest_paths(&mut lengths)?;
    for (at, (got, &expected)) in lengths.to_vec()?.into_iter().zip(expected).enumerate() {
        assert!(got == T::from_f64(expected), "{n} nodes, {} to {}: {got}, not {expected}", at / n, at % n);
    }
    Ok(())
}

fn from_every_node(n: usize, edges: &[Edge]) -> Vec<f64> {
    (0..n).flat_map(|source| bellman_ford(n, edges, source)).collect()
}

fn sizes_beside_each_tile_edge(device: &Device) -> Result<()> {
    for n in [0, 1, 2, 7, 63, 64, 65, 128, 130, 196] {
        let edges = random_edges(n);
        let expected = from_every_node(n, &edges);
        check::<f32>(device, n, &edges, &expected)?;
        check::<f64>(device, n, &edges, &expected)?;
        check::<u32>(device, n, &edges, &expected)?;
    }
    Ok(())
}

/// A height for each node changes the weights, and the length of no cycle.
fn negative_weights_without_a_cycle(device: &Device) -> Result<()> {
    let (n, height) = (131, |node: usize| (node * 37 % 500) as f64);
    let edges: Vec<_> =
        random_edges(n).iter().map(|&(i, j, weight)| (i, j, weight + height(i) - height(j))).collect();
    let expected = from_every_node(n, &edges);
    assert!(expected.iter().any(|&length| length < 0.0) && expected.contains(&NONE));
    check::<f32>(device, n, &edges, &expected)?;
    check::<f64>(device, n, &edges, &expected)
}

/// Node `i` is at place `7i mod n` of a one-way chain, so paths wander through all tiles.
fn chain(device: &Device, n: usize) -> Result<()> {
    let pairs = || (0..n * n).map(|at| (at / n, at % n, (at % n * 7 % n) as f64 - (at / n * 7 % n) as f64));
    let edges: Vec<_> = pairs().filter(|&(_, _, ahead)| ahead == 1.0).collect();
    let expected: Vec<_> = pairs().map(|(_, _, ahead)| if ahead < 0.0 { NONE } else { ahead }).collect();
    check::<f32>(device, n, &edges, &expected)
}

fn a_chain_in_shuffled_order(device: &Device) -> Result<()> {
    chain(device, 257)
}

fn large_chain(device: &Device) -> Result<()> {
    chain(device, 3001)
}

fn the_bits_are_those_of_the_cpu_in_any_layout(device: &Device) -> Result<()> {
    let (n, mut random) = (132, Random(5));
    let mut edges: Vec<_> = random_edges(n).iter().map(|&(i, j, _)| (i, j, random.signed().abs())).collect();
    edges.push((3, 100, -0.0));
    let (weights, mut on_cpu) =
        (matrix::<f32>(device, n, &edges)?, matrix::<f32>(&Device::cpu(), n, &edges)?);
    shortest_paths(&mut on_cpu)?;
    let bits = |lengths: Vec<f32>| lengths.into_iter().map(f32::to_bits).collect::<Vec<_>>();
    let expected = bits(on_cpu.to_vec()?);

    let mut fortran = Array::zeros(device, Fortran([1..=n, 1..=n]))?;
    let (mut wide, mut deep) = (Array::filled(device, [n, n + 4], -5.0)?, Array::zeros(device, [n, n, 2])?);
    let views = [
        fortran.view_mut().into_layout::<Strided>()?,
        wide.view_mut().slice([0..n, 1..n + 1])?.into_layout()?,
        deep.view_mut().index_axis(2, 1)?,
    ];
    for mut view in views {
        view.copy_from(&weights)?;
        shortest_paths(&mut view)?;
        assert!(bits(view.to_vec()?) == expected, "strides {:?}", view.strides());
    }
    assert_eq!(wide.to_vec()?.iter().filter(|&&value| value == -5.0).count(), 4 * n);
    Ok(())
}

fn paths_too_long_for_the_type_are_errors(device: &Device) -> Result<()> {
    let edges = |weight| [(0, 1, weight), (1, 2, weight)];
    assert_error!(
        shortest_paths(&mut matrix::<u32>(device, 3, &edges(3e9))?),
        Error::Overflow { .. },
        "node 0 to node 2 overflows u32"
    );
    assert_error!(
        shortest_paths(&mut matrix::<f32>(device, 3, &edges(3e38))?),
        Error::Overflow { .. },
        "overflows f32"
    );
    let with_a_short_cut = [(0, 1, 3e9), (1, 2, 3e9), (0, 2, 7.0)];
    check::<u32>(device, 3, &with_a_short_cut, &from_every_node(3, &with_a_short_cut))?;
    let too_short = shortest_paths(&mut matrix::<f32>(device, 3, &edges(-3e38))?);
    assert_error!(too_short, Error::Invalid { .. }, "path from node 0 to node 2 is -inf");
    Ok(())
}

fn bad_weights_are_errors(device: &Device) -> Result<()> {
    for (weight, words) in [(f64::NAN, "node 2 to node 69 is NaN"), (-NONE, "node 2 to node 69 is -inf")] {
        let mut weights = Array::filled(device, Fortran([70, 70]), 1.0)?;
        weights.set([2, 69], weight)?;
        assert_error!(shortest_paths(&mut weights), Error::Invalid { .. }, words);
        assert_eq!(weights.to_vec()?.iter().filter(|&&weight| weight == 1.0).count(), 70 * 70 - 1);
    }
    assert_error!(
        shortest_paths(&mut Array::<u32, 2>::zeros(device, [2, 3])?),
        Error::ShapeMismatch { .. },
        "[2, 3]"
    );
    Ok(())
}

fn negative_cycles_are_errors(device: &Device) -> Result<()> {
    let solved = |edges: &[Edge]| shortest_paths(&mut matrix::<f32>(device, 140, edges)?);
    assert_error!(solved(&[(70, 70, -1.0)]), Error::NegativeCycle { node: 70, .. }, "node 70");
    let across_tiles = [(5, 139, 1.0), (139, 70, -3.0), (70, 5, 1.0)];
    assert_error!(solved(&across_tiles), Error::NegativeCycle { node: 5 | 70 | 139, .. });
    // Lengths here grow past the range of the type.
    let everywhere: Vec<_> =
        (0..140 * 140).map(|at| (at / 140, at % 140, -1.0)).filter(|(i, j, _)| i != j).collect();
    assert_error!(solved(&everywhere), Error::NegativeCycle { .. });
    Ok(())
}
