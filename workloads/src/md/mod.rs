//! The options of `warpweft md`, its input and its output. [`System`] does the physics.

mod all_pairs;
mod neighbours;
mod system;
mod trajectory;

pub use system::{System, usual_box};

use crate::output::{Format, Output};
use crate::workload::{Outcome, Usage, Workload, positive, progress, timed};
use crate::xyz;
use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use system::{Energies, Overlap};
use trajectory::Trajectory;
use warpweft::{Array, Device};

/// Molecular dynamics of Lennard-Jones atoms in a periodic box, with σ = ε = m = 1
#[derive(clap::Args)]
pub struct Md {
    /// An XYZ or extended XYZ file of positions, and of velocities if it has them
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The frame of the input to start from, counted from 0 [default: the last]
    #[arg(long, requires = "input", conflicts_with = "atoms")]
    frame: Option<usize>,
    /// Without an input: this many atoms on an fcc lattice, at a density of 0.8442
    #[arg(long, default_value_t = 32_000, conflicts_with = "input")]
    #[arg(value_parser = positive().range(..=xyz::MOST_ATOMS as u64))]
    atoms: usize,
    /// The side of a cube, or three sides, in place of the input's or the lattice's
    #[arg(long = "box", value_name = "SIDE", num_args = 1..=3, value_delimiter = ',')]
    #[arg(value_parser = within(xyz::SIDES))]
    sides: Vec<f64>,
    /// Atoms further apart do not interact. At most half the box
    #[arg(long, default_value_t = 2.5, value_parser = within(1e-3..=1e12))]
    cutoff: f64,
    /// Steps of velocity Verlet
    #[arg(long, default_value_t = 100)]
    steps: usize,
    /// The time of a step
    #[arg(long, default_value_t = 0.005, value_parser = within(1e-12..=1e12))]
    dt: f64,
    /// Of random velocities at the start [default: the input's velocities, or rest]
    #[arg(long, value_parser = within(0.0..=1e12))]
    temperature: Option<f64>,
    /// A seed gives the same velocities on every device
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The steps between the frames of an .xyz output, which also has the first and the last
    #[arg(long, value_name = "STEPS", default_value_t = 100, value_parser = positive())]
    every: usize,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {:e} to {:e}", range.start(), range.end()))
    }
}

impl Md {
    /// The atoms at the start, and their species if a file gives them.
    fn start(&self, device: &Device) -> Result<(System, Vec<String>)> {
        let given = match self.sides[..] {
            [] => None,
            [side] => Some([side; 3]),
            [a, b, c] => Some([a, b, c]),
            _ => bail!(Usage("--box takes one side or three".into())),
        };
        let (mut system, species) = match &self.input {
            None => {
                let sides = given.unwrap_or_else(|| usual_box(self.atoms));
                (System::on_lattice(device, self.atoms, sides, self.cutoff)?, Vec::new())
            }
            Some(path) => {
                let frame = xyz::read(path, self.frame)?;
                let (path, line) = (path.display(), frame.comment_line);
                let sides = given.or(frame.sides).with_context(|| {
                    format!("{path}, line {line}: no periodic box; give --box, or `cell: a b c` or Lattice=\"…\" with pbc=\"T T T\" on this line")
                })?;
                ensure!(
                    !frame.has_bare_momenta || self.temperature.is_some(),
                    "{path}, line {line}: it has momenta and no masses, so the velocities are unknown; give --temperature, or a column of masses or velo"
                );
                let velocities = if self.temperature.is_some() { &[][..] } else { &frame.velocities };
                let system = System::at(device, &frame.positions, velocities, sides, self.cutoff).map_err(
                    |error| match error
                        .downcast_ref()
                        .map(|Overlap(atoms)| atoms.map(|atom| frame.lines[atom]))
                    {
                        Some([a, b]) => error.context(format!("{path}, lines {a} and {b}")),
                        None => error,
                    },
                )?;
                (system, frame.species)
            }
        };
        if let Some(temperature) = self.temperature.filter(|&temperature| temperature > 0.0) {
            system.heat(temperature, self.seed)?;
        }
        Ok((system, species))
    }

    /// Takes the steps. A trajectory gets a frame before the first, at intervals, and after the last.
    fn simulate(
        &self,
        device: &Device,
        system: &mut System,
        mut frames: Option<(&mut Trajectory, &[String])>,
    ) -> Result<Outcome> {
        let first = system.energies()?;
        let (progress, mut seconds, mut done) = (progress("steps", Some(self.steps)), 0.0, 0);
        loop {
            if let Some((trajectory, species)) = &mut frames {
                self.write_frame(trajectory, system, species, done)?;
            }
            if done == self.steps {
                break;
            }
            let batch = self.every.min(self.steps - done);
            let step = |_| {
                frames.as_ref().map_or(Ok(()), |(trajectory, _)| trajectory.require_no_signal())?;
                system.step(self.dt).inspect(|()| progress.inc(1))
            };
            seconds += timed(device, || (0..batch).try_for_each(step))?.1;
            done += batch;
        }
        let (last, measuring) = timed(device, || system.energies())?;
        let scale = if first.conserved == 0.0 { 1.0 } else { first.conserved.abs() };
        Ok(Outcome {
            size: format!("{} atoms × {} steps", system.atoms(), self.steps),
            seconds: seconds + measuring,
            // Positions and velocities are read and written, and both atoms of a pair list the other.
            bytes: (96.0 * system.atoms() as f64 + 8.0 * last.pairs) * self.steps as f64,
            result: json!({
                "potential_energy": last.potential,
                "virial": last.virial,
                "energy_drift": (last.conserved - first.conserved).abs() / scale,
            }),
        })
    }

    fn write_frame(
        &self,
        trajectory: &mut Trajectory,
        system: &System,
        species: &[String],
        step: usize,
    ) -> Result<()> {
        let Energies { potential, kinetic, .. } = system.energies()?;
        let time = step as f64 * self.dt;
        let notes = format!("step={step} time={time:?} energy={potential:?} kinetic_energy={kinetic:?}");
        let (positions, velocities) = system.download()?;
        trajectory.add_frame(|file| {
            xyz::write_frame(file, system.sides(), &notes, species, &positions, &velocities)
        })
    }
}

impl Workload for Md {
    const NAME: &str = "md";
    const FORMATS: &[Format] = &[Format::Xyz, Format::Npy];

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let (mut system, species) = self.start(device)?;
        if let Some(output) = output.filter(|output| output.format() == Format::Xyz) {
            return Trajectory::write(output.path(), |file| {
                self.simulate(device, &mut system, Some((file, &species)))
            });
        }
        let outcome = self.simulate(device, &mut system, None)?;
        if let Some(output) = output {
            let (positions, _) = system.download()?;
            output.save_array(&Array::from_slice(
                &Device::cpu(),
                [positions.len(), 3],
                positions.as_flattened(),
            )?)?;
        }
        Ok(outcome)
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let (atoms, cutoff, steps, dt) = (1372, 2.5, 40, 0.005);
        let (input, frame, sides) = (None, None, Vec::new());
        let melt = Self {
            input,
            frame,
            atoms,
            sides,
            cutoff,
            steps,
            dt,
            temperature: Some(3.0),
            seed: 1,
            every: steps,
        };
        let (mut system, _) = melt.start(device)?;
        let expected = all_pairs::simulate(system.download()?, system.sides(), cutoff, dt, steps);
        let outcome = melt.simulate(device, &mut system, None)?;
        let number = |key| outcome.result[key].as_f64().unwrap_or(f64::NAN);
        let agrees = |key, expected: f64| (number(key) - expected).abs() <= 1e-9 * expected.abs();
        ensure!(
            agrees("potential_energy", expected[0]) && agrees("virial", expected[1]),
            "got {}, and all pairs give {expected:?}",
            outcome.result
        );
        ensure!(number("energy_drift") < 1e-2, "the energy drifts: {}", outcome.result);
        Ok(outcome)
    }
}
