//! Forces, and velocity Verlet steps. Each atom sums over all its neighbours in the order of its
//! list, so no atomics are needed and every run gives the same bits.

use super::{minus, plus_scaled, square, Four, Motion, Periodic, Site, Vector};
use warpweft_kernels::{for_all, Max, Strided, Sum, View};

/// The energy of a pair at a squared distance of 1 / `inverse`, and its r · f.
#[inline(always)]
pub fn lennard_jones(inverse: f64) -> (f64, f64) {
    let sixth = inverse * inverse * inverse;
    (sixth * (4.0 * sixth - 4.0), sixth * (48.0 * sixth - 24.0))
}

/// Calls `visit` with the separation from each neighbour, and 1 / r², or 0 beyond the cutoff.
#[inline(always)]
fn for_each_pair(
    i: usize,
    sites: View<Site, 1>,
    (lists, lengths): (View<Four, 2, Strided>, View<u32, 1>),
    (space, cutoff): (Periodic, f64),
    mut visit: impl FnMut((Vector, f64)),
) {
    let here = sites[i].position;
    let mut fours = lists.row(i).iter().take(lengths[i] as usize).copied();
    let mut next = fours.next();
    while let Some(Four([a, b, c, d])) = next {
        // The next four and these positions are all asked for first, so that the waits overlap.
        next = fours.next();
        let four = [&sites[a], &sites[b], &sites[c], &sites[d]];
        let there = [four[0].position, four[1].position, four[2].position, four[3].position];
        visit(pair(space.separation(here, there[0]), a as usize != i, cutoff));
        visit(pair(space.separation(here, there[1]), b as usize != i, cutoff));
        visit(pair(space.separation(here, there[2]), c as usize != i, cutoff));
        visit(pair(space.separation(here, there[3]), d as usize != i, cutoff));
    }
}

#[inline(always)]
fn pair(separation: Vector, distinct: bool, cutoff: f64) -> (Vector, f64) {
    let squared = square(separation);
    (separation, if distinct & (squared < cutoff * cutoff) { 1.0 / squared } else { 0.0 })
}

/// The first half of a step. Returns the squares of the greatest distance from where the lists
/// were built, and of the greatest speed.
#[for_all(reduce = (Max, Max))]
pub fn kick_and_drift(
    i: usize,
    site: &mut Site,
    motion: &mut Motion,
    forces: View<Vector, 1>,
    listed_at: View<Site, 1>,
    dt: f64,
) -> (f64, f64) {
    motion.velocity = plus_scaled(motion.velocity, 0.5 * dt, forces[i]);
    site.position = plus_scaled(site.position, dt, motion.velocity);
    (square(minus(site.position, listed_at[i].position)), square(motion.velocity))
}

/// The second half of a step.
#[for_all]
#[allow(clippy::too_many_arguments)]
pub fn force_and_kick(
    i: usize,
    force: &mut Vector,
    motion: &mut Motion,
    sites: View<Site, 1>,
    lists: View<Four, 2, Strided>,
    lengths: View<u32, 1>,
    space: Periodic,
    cutoff: f64,
    dt: f64,
) {
    let mut total = [0.0; 3];
    for_each_pair(i, sites, (lists, lengths), (space, cutoff), |(separation, inverse)| {
        total = plus_scaled(total, lennard_jones(inverse).1 * inverse, separation);
    });
    *force = total;
    motion.velocity = plus_scaled(motion.velocity, 0.5 * dt, total);
}

/// The potential energy, the virial, and the number of pairs inside the cutoff.
#[for_all(reduce = (Sum, Sum, Sum))]
pub fn sum_pairs(
    i: usize,
    sites: View<Site, 1>,
    lists: View<Four, 2, Strided>,
    lengths: View<u32, 1>,
    space: Periodic,
    cutoff: f64,
) -> (f64, f64, f64) {
    let (mut energy, mut virial, mut pairs) = (0.0, 0.0, 0_u32);
    for_each_pair(i, sites, (lists, lengths), (space, cutoff), |(_, inverse)| {
        let pair = lennard_jones(inverse);
        (energy, virial, pairs) = (energy + pair.0, virial + pair.1, pairs + u32::from(inverse > 0.0));
    });
    // Both of its atoms count a pair.
    (0.5 * energy, 0.5 * virial, 0.5 * f64::from(pairs))
}

/// The momentum along each axis, the kinetic energy, and the square of the greatest speed.
#[for_all(reduce = (Sum, Sum, Sum, Sum, Max))]
pub fn sum_motions(i: usize, motions: View<Motion, 1>) -> (f64, f64, f64, f64, f64) {
    let velocity = motions[i].velocity;
    (velocity[0], velocity[1], velocity[2], 0.5 * square(velocity), square(velocity))
}
