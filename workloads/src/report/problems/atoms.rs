//! Molecular dynamics.

use super::{Problem, require_close};
use crate::md::{System, usual_box};
use crate::report::clock::{Clock, Step, Work};
use crate::report::findings::Sample;
use anyhow::Result;
use warpweft_workloads_kernels::md::{Site, Vector};

pub const MD: Problem = Problem {
    name: "MD",
    computes: "The forces in a Lennard-Jones liquid, from neighbour lists",
    transfers: "positions up, forces down",
    unit: "atoms",
    fewest_items: 256,
    bytes_per_item: 512,
    sample: forces,
};

const CUTOFF: f64 = 2.5;

/// For a separation, its square, the force and its sum. Neighbours beyond the cutoff do not count.
const OPERATIONS_PER_NEIGHBOUR: usize = 21;

const ATOMS_CHECKED: usize = 8;

fn forces(clock: &Clock, atoms: usize) -> Result<Sample> {
    let sides = usual_box(atoms);
    let mut system = System::on_lattice(&clock.device, atoms, sides, CUTOFF)?;
    // On a perfect lattice every force is 0, which would check nothing.
    system.heat(1.0, 1)?;
    system.step(0.02)?;
    let neighbours = 2 * system.energies()?.pairs as usize;
    let (sites, mut forces) = (system.sites_mut().to_vec()?, vec![[0.0; 3]; atoms]);
    let work = Work {
        size: atoms,
        operations: OPERATIONS_PER_NEIGHBOUR * neighbours,
        bytes: 96 * atoms + 4 * neighbours,
    };
    let sample = clock.sample(work, &mut |step| match step {
        Step::Upload => Ok(system.sites_mut().copy_from_slice(&sites)?),
        Step::Run => system.force_and_kick(0.0),
        Step::Download => Ok(system.forces().copy_to_slice(&mut forces)?),
    })?;
    let checked = (0..ATOMS_CHECKED).map(|number| number * (atoms - 1) / (ATOMS_CHECKED - 1));
    let pairs = checked.flat_map(|atom| forces[atom].into_iter().zip(force_from_all(atom, &sites, sides)));
    require_close(1e-9, pairs).map(|()| sample)
}

/// Without lists.
fn force_from_all(atom: usize, sites: &[Site], sides: Vector) -> Vector {
    let (here, mut force) = (sites[atom].position, [0.0; 3]);
    for other in sites[..atom].iter().chain(&sites[atom + 1..]) {
        let apart = [0, 1, 2].map(|k| {
            let distance = here[k] - other.position[k];
            if distance.abs() > 0.5 * sides[k] { distance - sides[k].copysign(distance) } else { distance }
        });
        let squared: f64 = apart.iter().map(|distance| distance * distance).sum();
        if squared < CUTOFF * CUTOFF {
            let scale = 48.0 * squared.powi(-7) - 24.0 * squared.powi(-4);
            force = [0, 1, 2].map(|k| force[k] + scale * apart[k]);
        }
    }
    force
}
