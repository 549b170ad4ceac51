//! The steady temperature of a square plate with one edge at 100 degrees and three at 0.

use kernels::sweep;
use warpweft::{Array, Device};

const N: usize = 31;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;
    let start = |[i, _]: [usize; 2]| if i == 0 { 100.0 } else { 0.0 };
    let mut prev = Array::from_fn(&device, [N + 2, N + 2], start)?;
    let mut next = prev.try_clone()?;
    while device.run(sweep, [1..N + 1, 1..N + 1], (&mut next, &prev))? > 1e-6 {
        std::mem::swap(&mut prev, &mut next);
    }
    let temperatures = next.to_vec()?;
    let centre = temperatures[temperatures.len() / 2];
    println!("The centre is at {centre:.2} degrees (computed on {device})");
    Ok(())
}
