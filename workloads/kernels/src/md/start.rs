//! First positions and velocities.

use super::{each, Motion, Site, Vector};
use warpweft_kernels::{for_all, Philox};

/// Spreads `atoms` evenly over the sites of an fcc lattice of `across`³ cubes that fills the box.
#[for_all]
pub fn place_on_lattice(i: usize, site: &mut Site, atoms: usize, across: usize, sides: Vector) {
    let number = i * (4 * across * across * across) / atoms;
    let (cube, x, y) = (number / 4, number % 2, number / 2 % 2);
    let halves =
        [2 * (cube % across) + x, 2 * (cube / across % across) + y, 2 * (cube / across / across) + (x ^ y)];
    site.position = each(|axis| sides[axis] * halves[axis] as f64 / (2 * across) as f64);
}

/// Maxwell's distribution at temperature 1.
#[for_all]
pub fn draw_velocity(_: usize, motion: &mut Motion, seed: u64) {
    let mut random = Philox::new(seed, motion.id as u64);
    let [x, y] = random.normal_pair();
    motion.velocity = [x, y, random.normal()];
}

#[for_all]
pub fn shift_and_scale(_: usize, motion: &mut Motion, mean: Vector, scale: f64) {
    motion.velocity = each(|axis| scale * (motion.velocity[axis] - mean[axis]));
}
