//! Atoms on a device, and their steps in time.

use super::neighbours::{Neighbours, SKIN};
use anyhow::{Result, bail, ensure};
use std::fmt;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::md::dynamics::{
    force_and_kick, kick_and_drift, lennard_jones, sum_motions, sum_pairs,
};
use warpweft_workloads_kernels::md::start::{draw_velocity, place_on_lattice, shift_and_scale};
use warpweft_workloads_kernels::md::{Motion, Periodic, Site, Vector};

/// Of the liquid near its triple point.
const DENSITY: f64 = 0.8442;

/// Two atoms this close have an energy of 7 × 10⁷.
const OVERLAP: f64 = 0.25;

/// An atom that moves further in one step can pass through another unnoticed.
const LONGEST_MOVE: f64 = 1.0;

/// The cube that holds `atoms` at the usual density.
pub fn usual_box(atoms: usize) -> Vector {
    [warpweft_kernels::math::cbrt(atoms as f64 / DENSITY); 3]
}

/// Two atoms of the input, counted from 0, that are almost in one place.
#[derive(Debug)]
pub struct Overlap(pub [usize; 2]);

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "two atoms overlap: in the periodic box they are less than {OVERLAP} σ apart")
    }
}

impl std::error::Error for Overlap {}

#[derive(Clone, Copy)]
pub struct Energies {
    /// Truncated at the cutoff, without shift or tail.
    pub potential: f64,
    pub kinetic: f64,
    /// Σ r · f over pairs.
    pub virial: f64,
    /// The total with the potential shifted to 0 at the cutoff, which is what the steps conserve.
    pub conserved: f64,
    /// The number of pairs inside the cutoff.
    pub pairs: f64,
}

pub struct System {
    device: Device,
    space: Periodic,
    cutoff: f64,
    sites: Array<Site, 1>,
    motions: Array<Motion, 1>,
    forces: Array<Vector, 1>,
    neighbours: Neighbours,
    steps: usize,
    /// Of the last step.
    dt: f64,
}

impl System {
    /// Atoms at rest on an fcc lattice that fills the box. Unless there are 4 m³ of them, the
    /// lattice has vacancies, evenly spread.
    pub fn on_lattice(device: &Device, atoms: usize, sides: Vector, cutoff: f64) -> Result<Self> {
        let across = (1..).take_while(|m| 4 * m * m * m < atoms).count() + 1;
        let mut sites = Array::zeros(device, atoms)?;
        device.run(place_on_lattice, atoms, (&mut sites, atoms, across, sides))?;
        Self::new(sites, &[], sides, cutoff)
    }

    /// Atoms inside the box or not. Without `velocities` they are at rest.
    pub fn at(
        device: &Device,
        positions: &[Vector],
        velocities: &[Vector],
        sides: Vector,
        cutoff: f64,
    ) -> Result<Self> {
        let sites = Array::from_fn(device, positions.len(), |i| Site { position: positions[i], cell: 0 })?;
        Self::new(sites, velocities, sides, cutoff)
    }

    fn new(mut sites: Array<Site, 1>, velocities: &[Vector], sides: Vector, cutoff: f64) -> Result<Self> {
        let (device, n, space) = (sites.device().clone(), sites.len(), Periodic::new(sides));
        let [a, b, c] = sides;
        ensure!(
            cutoff <= 0.5 * a.min(b).min(c),
            "the cutoff, {cutoff}, is more than half the box, {a} × {b} × {c}, so an atom would meet two images of another"
        );
        let moving = |id| Motion { velocity: velocities.get(id).copied().unwrap_or_default(), id };
        let mut motions = Array::from_fn(&device, n, moving)?;
        let mut neighbours = Neighbours::new(&device, n, space, cutoff)?;
        neighbours.sort(&mut sites, &mut motions)?;
        if let Some(atoms) = neighbours.overlap(&motions, OVERLAP)? {
            bail!(Overlap(atoms));
        }
        neighbours.list()?;
        let forces = Array::zeros(&device, n)?;
        let mut system =
            Self { device, space, cutoff, sites, motions, forces, neighbours, steps: 0, dt: 0.0 };
        system.force_and_kick(0.0)?;
        Ok(system)
    }

    pub fn atoms(&self) -> usize {
        self.sites.len()
    }

    pub fn sides(&self) -> Vector {
        self.space.sides
    }

    /// Sorted by cell, as the forces are.
    pub fn sites_mut(&mut self) -> &mut Array<Site, 1> {
        &mut self.sites
    }

    pub fn forces(&self) -> &Array<Vector, 1> {
        &self.forces
    }

    /// Gives the atoms random velocities, with no total momentum and exactly this temperature.
    pub fn heat(&mut self, temperature: f64, seed: u64) -> Result<()> {
        let (device, n) = (&self.device, self.atoms());
        device.run(draw_velocity, n, (&mut self.motions, seed))?;
        let (x, y, z, ..) = device.run(sum_motions, n, (&self.motions,))?;
        device.run(shift_and_scale, n, (&mut self.motions, [x, y, z].map(|sum| sum / n as f64), 1.0))?;
        let (.., kinetic, _) = device.run(sum_motions, n, (&self.motions,))?;
        let scale = if n > 1 { (1.5 * (n - 1) as f64 * temperature / kinetic).sqrt() } else { 0.0 };
        Ok(device.run(shift_and_scale, n, (&mut self.motions, [0.0; 3], scale))?)
    }

    /// One step of velocity Verlet. The host waits once, to learn whether the lists still hold, and
    /// once more if they must be built again.
    pub fn step(&mut self, dt: f64) -> Result<()> {
        (self.steps, self.dt) = (self.steps + 1, dt);
        let n = self.atoms();
        let arguments = (&mut self.sites, &mut self.motions, &self.forces, &self.neighbours.sites, dt);
        let (strayed_squared, speed_squared) = self.device.run(kick_and_drift, n, arguments)?;
        self.require_stable(speed_squared)?;
        if strayed_squared.sqrt() > 0.5 * SKIN {
            self.neighbours.sort(&mut self.sites, &mut self.motions)?;
            self.neighbours.list()?;
        }
        self.force_and_kick(dt)
    }

    /// Queues the computation of the forces, and half a step's change of the velocities. With a
    /// `dt` of 0 it changes nothing, so it can be repeated and timed.
    pub fn force_and_kick(&mut self, dt: f64) -> Result<()> {
        let (n, Neighbours { lists, lengths, .. }) = (self.atoms(), &self.neighbours);
        let (forces, motions) = (&mut self.forces, &mut self.motions);
        let arguments = (forces, motions, &self.sites, lists, lengths, self.space, self.cutoff, dt);
        Ok(self.device.run(force_and_kick, n, arguments)?)
    }

    /// All are finite, or it is an error.
    pub fn energies(&self) -> Result<Energies> {
        let (n, Neighbours { lists, lengths, .. }) = (self.atoms(), &self.neighbours);
        let (potential, virial, pairs) =
            self.device.run(sum_pairs, n, (&self.sites, lists, lengths, self.space, self.cutoff))?;
        let (.., kinetic, speed_squared) = self.device.run(sum_motions, n, (&self.motions,))?;
        self.require_stable(speed_squared)?;
        let shift = lennard_jones(1.0 / (self.cutoff * self.cutoff)).0;
        Ok(Energies { potential, kinetic, virial, conserved: potential - pairs * shift + kinetic, pairs })
    }

    /// A force that is not finite makes a speed that is not, so this catches both.
    fn require_stable(&self, speed_squared: f64) -> Result<()> {
        ensure!(
            speed_squared.sqrt() * self.dt <= LONGEST_MOVE,
            "the run blew up at step {}: an atom moves more than {LONGEST_MOVE} σ in a step. Use a smaller --dt or --temperature, or start the atoms further apart",
            self.steps
        );
        Ok(())
    }

    /// The positions and the velocities, in the order of the input.
    pub fn download(&self) -> Result<(Vec<Vector>, Vec<Vector>)> {
        let (mut positions, mut velocities) = (vec![[0.0; 3]; self.atoms()], vec![[0.0; 3]; self.atoms()]);
        for (site, motion) in self.sites.to_vec()?.iter().zip(self.motions.to_vec()?) {
            (positions[motion.id], velocities[motion.id]) = (site.position, motion.velocity);
        }
        Ok((positions, velocities))
    }
}
