//! Vector operations, GEMV and the transpose, on every device.

mod matrices;
mod vectors;

use warpweft::Real;
use warpweft_conformance::Random;

pub const MODULES: &[&[warpweft_conformance::Case]] = &[matrices::CASES, vectors::CASES];

/// Small whole numbers. Sums of their products are exact in any order, so a lost or doubled term
/// cannot hide in a tolerance.
fn whole<T: Real>(random: &mut Random) -> T {
    T::from_f64([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0][random.below(6)])
}
