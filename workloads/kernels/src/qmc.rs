//! Variational Monte Carlo of helium, with the trial function exp(−α (r₁ + r₂)), in atomic units.

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, math, Philox, Sum, View};

/// One Markov chain.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Walker {
    electrons: [[f64; 3]; 2],
    random: Philox,
    /// Over the steps that were measured.
    energy_sum: f64,
}

/// Scatters the electrons about the nucleus, and gives each walker its own stream.
#[for_all]
pub fn start(i: usize, walker: &mut Walker, seed: u64, alpha: f64) {
    let mut random = Philox::new(seed, i as u64);
    let electrons = [moved([0.0; 3], 1.5 / alpha, &mut random), moved([0.0; 3], 1.5 / alpha, &mut random)];
    *walker = Walker { electrons, random, energy_sum: 0.0 };
}

/// Takes Metropolis steps, and adds `weight` times the local energy after each.
#[for_all]
pub fn walk(_: usize, walker: &mut Walker, steps: usize, alpha: f64, weight: f64) {
    let Walker { mut electrons, mut random, mut energy_sum } = *walker;
    // About half of all moves of this size are accepted.
    let reach = 0.7 / alpha;
    let mut radii = [length(electrons[0]), length(electrons[1])];
    for _ in 0..steps {
        let trial = [moved(electrons[0], reach, &mut random), moved(electrons[1], reach, &mut random)];
        let trial_radii = [length(trial[0]), length(trial[1])];
        let growth = trial_radii[0] + trial_radii[1] - radii[0] - radii[1];
        if random.uniform::<f64>() < math::exp(-2.0 * alpha * growth) {
            (electrons, radii) = (trial, trial_radii);
        }
        let [a, b] = electrons;
        let repulsion = 1.0 / length([a[0] - b[0], a[1] - b[1], a[2] - b[2]]);
        energy_sum +=
            weight * ((alpha - 2.0) * (1.0 / radii[0] + 1.0 / radii[1]) + repulsion - alpha * alpha);
    }
    *walker = Walker { electrons, random, energy_sum };
}

/// The sums of the walkers' distances from `centre`, and of their squares.
#[for_all(reduce = (Sum, Sum))]
pub fn moments(i: usize, walkers: View<Walker, 1>, centre: f64) -> (f64, f64) {
    let distance = walkers[i].energy_sum - centre;
    (distance, distance * distance)
}

/// Anywhere in the cube that extends `reach` from a point.
#[inline(always)]
fn moved([x, y, z]: [f64; 3], reach: f64, random: &mut Philox) -> [f64; 3] {
    let mut shift = || reach * (f64::from(random.next_u32() as i32) + 0.5) / 2_147_483_648.0;
    [x + shift(), y + shift(), z + shift()]
}

#[inline(always)]
fn length([x, y, z]: [f64; 3]) -> f64 {
    math::sqrt(x * x + y * y + z * z)
}
