//! The Cahn-Hilliard equation on a periodic cube, with dx = κ = M = 1 and f(c) = c²(1 − c)².

use core::f64::consts::TAU;
use warpweft_kernels::{for_all, Complex, Sum, View};

/// The time step.
pub const DT: f64 = 0.05;

/// An even mixture, with a little noise from a hash of the place.
#[for_all]
pub fn mix([i, j, k]: [usize; 3], c: &mut f64, n: usize) {
    let place = ((i * n + j) * n + k) as u32;
    let noise = f64::from(place.wrapping_mul(place).wrapping_mul(2_654_435_761)) / 4_294_967_296.0;
    *c = 0.5 + 0.005 * (2.0 * noise - 1.0);
}

/// Replaces c by f′(c).
#[for_all]
pub fn slope(_: [usize; 3], c: &mut f64) {
    *c = 2.0 * *c * (1.0 - *c) * (1.0 - 2.0 * *c);
}

/// One step of a frequency of c: explicit in f′, and implicit in the stiff term.
#[for_all]
pub fn advance(index: [usize; 3], c: &mut Complex<f64>, slopes: View<Complex<f64>, 3>, n: usize) {
    let unit = TAU / n as f64;
    let squared = |m: usize| (unit * m.min(n - m) as f64) * (unit * m.min(n - m) as f64);
    let k2 = squared(index[0]) + squared(index[1]) + squared(index[2]);
    *c = (*c - slopes[index] * (DT * k2)) * (1.0 / (1.0 + DT * k2 * k2));
}

/// The sums of c and of f(c) + ½|∇c|², by central differences.
#[for_all(reduce = (Sum, Sum))]
pub fn totals([i, j, k]: [usize; 3], c: View<f64, 3>, n: usize) -> (f64, f64) {
    let next = |at: usize| if at + 1 == n { 0 } else { at + 1 };
    let previous = |at: usize| if at == 0 { n - 1 } else { at - 1 };
    let x = 0.5 * (c[[next(i), j, k]] - c[[previous(i), j, k]]);
    let y = 0.5 * (c[[i, next(j), k]] - c[[i, previous(j), k]]);
    let z = 0.5 * (c[[i, j, next(k)]] - c[[i, j, previous(k)]]);
    let here = c[[i, j, k]];
    (here, here * here * (1.0 - here) * (1.0 - here) + 0.5 * (x * x + y * y + z * z))
}
