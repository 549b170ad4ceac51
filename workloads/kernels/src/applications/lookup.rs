//! Cross-section look-ups of Monte Carlo neutron transport, in the manner of XSBench.

use crate::bench::random_fraction;
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, View};

/// Total, elastic, absorption, fission and neutron yield.
pub const CHANNELS: usize = 5;
pub const MATERIALS: usize = 12;

/// How often a particle is in each material. The first is the fuel.
const SHARES: [f64; MATERIALS] =
    [0.140, 0.052, 0.275, 0.134, 0.154, 0.064, 0.066, 0.055, 0.008, 0.015, 0.025, 0.012];

/// A nuclide's cross sections at one energy.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GridPoint {
    pub energy: f64,
    pub sections: [f64; CHANNELS],
}

fn pick_material(roll: f64) -> usize {
    let mut running = 0.0;
    for material in 0..MATERIALS {
        running += SHARES[material];
        if roll < running {
            return material;
        }
    }
    MATERIALS - 1
}

/// Interpolates in a nuclide's grid, and holds its end values beyond it.
fn microscopic(grids: View<GridPoint, 2>, nuclide: usize, energy: f64) -> [f64; CHANNELS] {
    let (mut low, mut high) = (0, grids.shape()[1] - 1);
    while high - low > 1 {
        let middle = (low + high) / 2;
        if grids[[nuclide, middle]].energy > energy {
            high = middle;
        } else {
            low = middle;
        }
    }
    let (below, above) = (grids[[nuclide, low]], grids[[nuclide, high]]);
    if energy <= below.energy {
        return below.sections;
    }
    if energy >= above.energy {
        return above.sections;
    }
    let fraction = (energy - below.energy) / (above.energy - below.energy);
    let mut sections = [0.0; CHANNELS];
    for k in 0..CHANNELS {
        sections[k] = below.sections[k] + fraction * (above.sections[k] - below.sections[k]);
    }
    sections
}

/// The cross sections of a random material at a random energy. Row `m` of `nuclides` and of
/// `densities` starts with the `counts[m]` ingredients of material `m`.
#[for_all]
pub fn look_up(
    i: usize,
    out: &mut [f64; CHANNELS],
    grids: View<GridPoint, 2>,
    counts: View<u32, 1>,
    nuclides: View<u32, 2>,
    densities: View<f64, 2>,
    seed: u64,
) {
    let (energy, material) = (random_fraction(2 * i, seed), pick_material(random_fraction(2 * i + 1, seed)));
    let mut total = [0.0; CHANNELS];
    for j in 0..counts[material] as usize {
        let sections = microscopic(grids, nuclides[[material, j]] as usize, energy);
        for k in 0..CHANNELS {
            total[k] += densities[[material, j]] * sections[k];
        }
    }
    *out = total;
}
