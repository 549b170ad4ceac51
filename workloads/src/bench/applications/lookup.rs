//! Cross-section look-ups in random tables, with the sizes of XSBench's small reactor.

use super::{compare_builds, random_between, require_parts_agree};
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft::Array;
use warpweft_workloads_kernels::applications::lookup::{self, CHANNELS, GridPoint, MATERIALS};
use warpweft_workloads_kernels::bench::random_fraction;

const NUCLIDES: usize = 68;
const COUNTS: [u32; MATERIALS] = [34, 5, 4, 4, 27, 21, 21, 21, 21, 21, 9, 9];

/// The fuel has the most.
const MOST_NUCLIDES: usize = COUNTS[0] as usize;

const SEED: u64 = 9;

/// Each nuclide's grid has `points` energies.
pub fn look_up(bench: &mut Bench, name: &str, lookups: usize, points: usize) -> Result<()> {
    let (device, queue) = (bench.device, bench.device.cuda_stream()?);
    let point = |i| GridPoint {
        energy: random_fraction(i, 1),
        sections: std::array::from_fn(|k| random_fraction(CHANNELS * i + k, 2)),
    };
    let mut grids: Vec<_> = (0..NUCLIDES * points).map(point).collect();
    grids.chunks_mut(points).for_each(|grid| grid.sort_by(|a, b| a.energy.total_cmp(&b.energy)));
    let grids = Array::from_slice(device, [NUCLIDES, points], &grids)?;
    let counts = Array::from_slice(device, MATERIALS, &COUNTS)?;
    let shape = [MATERIALS, MOST_NUCLIDES];
    let nuclides = Array::from_fn(device, shape, |[material, j]| ((5 * material + 7 * j) % NUCLIDES) as u32)?;
    let densities = random_between::<f64>(device, nuclides.len(), 0.0, 1.0, 3)?.reshape(shape)?;
    compare_builds(
        bench,
        name,
        Work { amount: lookups as f64, unit: "Glook/s" },
        lookups,
        |out| device.run(lookup::look_up, lookups, (out, &grids, &counts, &nuclides, &densities, SEED)),
        // SAFETY: the sizes are those of the arrays, and every count and nuclide is within them.
        |peer, out| unsafe {
            call!(peer, look_up(out => *mut [f64; CHANNELS], grids.as_ptr() => *const GridPoint, counts.as_ptr() => *const u32, nuclides.as_ptr() => *const u32, densities.as_ptr() => *const f64, lookups as i32 => i32, points as i32 => i32, MOST_NUCLIDES as i32 => i32, SEED => u64, queue => *mut c_void))
        },
        |ours, theirs| require_parts_agree::<f64, _>(ours, theirs, 1e-14),
    )
}
