//! The state of a `laplace` run, in one `.npy` file.
//!
//! The file is the plate. No sweep reads the plate's corners, so three of them hold the number of
//! sweeps, the last change and a checksum, and one atomic write replaces them all.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use warpweft::distributed::{Blocks, DistributedArray};
use warpweft_workloads_kernels::laplace::checksum;

type Plate = DistributedArray<f64, 2>;

/// How far a run has got.
#[derive(Clone, Copy)]
pub struct Reached {
    pub sweeps: usize,
    /// The largest change in the last sweep.
    pub change: f64,
}

impl Reached {
    /// No tolerance accepts a NaN, not even an infinite one.
    pub const START: Self = Self { sweeps: 0, change: f64::NAN };
}

/// The cells of the sweeps, the change and the checksum.
fn corners(plate: &Plate) -> [[usize; 2]; 3] {
    let last = plate.blocks().shape()[0] - 1;
    [[0, 0], [0, last], [last, 0]]
}

fn read_corners(plate: &Plate) -> Result<[f64; 3]> {
    let [sweeps, change, sum] = corners(plate);
    Ok([plate.get(sweeps)?, plate.get(change)?, plate.get(sum)?])
}

fn write_corners(plate: &mut Plate, values: [f64; 3]) -> Result<()> {
    Ok(corners(plate).into_iter().zip(values).try_for_each(|(corner, value)| plate.set(corner, value))?)
}

/// The checksum of the plate with these two corners and 0 in the third, as 52 bits that an f64 holds.
fn seal(plate: &mut Plate, sweeps: f64, change: f64) -> Result<f64> {
    write_corners(plate, [sweeps, change, 0.0])?;
    let sum = plate.blocks().run(checksum, plate.blocks().shape(), (&*plate,))?;
    Ok(((sum ^ sum >> 12) & ((1 << 52) - 1)) as f64)
}

/// Leaves the plate as it was.
pub fn save(plate: &mut Plate, reached: Reached, path: &Path) -> Result<()> {
    let (temperatures, sweeps) = (read_corners(plate)?, reached.sweeps as f64);
    let sum = seal(plate, sweeps, reached.change)?;
    write_corners(plate, [sweeps, reached.change, sum])?;
    plate.save_npy(path)?;
    write_corners(plate, temperatures)
}

/// `temperature` gives the corners their own values back.
pub fn load(
    blocks: &Blocks<2>,
    path: &Path,
    temperature: impl Fn([usize; 2]) -> f64,
) -> Result<(Plate, Reached)> {
    let n = blocks.shape()[0] - 2;
    let mut plate = Plate::load_npy(blocks, path).with_context(|| format!("cannot resume with --n {n}"))?;
    let [sweeps, change, sum] = read_corners(&plate)?;
    ensure!(
        seal(&mut plate, sweeps, change)? == sum,
        "cannot resume: {} is damaged, or is not a checkpoint: its checksum is wrong",
        path.display()
    );
    let temperatures = corners(&plate).map(temperature);
    write_corners(&mut plate, temperatures)?;
    Ok((plate, Reached { sweeps: sweeps as usize, change }))
}
