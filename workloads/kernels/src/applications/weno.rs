//! Fifth-order WENO fluxes for the Euler equations in three dimensions.
//!
//! The state is `Fortran([nx, ny, nz, 5])` with `GHOSTS` more cells on every side: density, three
//! momenta and total energy. The fluxes are `Fortran([nx, ny, nz, 5, 3])`.

use warpweft_kernels::{for_all, math, ColumnMajor, Strided, View, ViewMut};

pub const GHOSTS: usize = 3;
const GAMMA: f64 = 1.4;
const EPSILON: f64 = 1e-6;

type State = [f64; 5];

fn square(x: f64) -> f64 {
    x * x
}

/// The value at the face between `c` and `d`, with the weights of Jiang and Shu.
fn reconstruct(a: f64, b: f64, c: f64, d: f64, e: f64) -> f64 {
    let candidates = [2.0 * a - 7.0 * b + 11.0 * c, -b + 5.0 * c + 2.0 * d, 2.0 * c + 5.0 * d - e];
    let roughness = [
        13.0 / 12.0 * square(a - 2.0 * b + c) + 0.25 * square(a - 4.0 * b + 3.0 * c),
        13.0 / 12.0 * square(b - 2.0 * c + d) + 0.25 * square(b - d),
        13.0 / 12.0 * square(c - 2.0 * d + e) + 0.25 * square(3.0 * c - 4.0 * d + e),
    ];
    let ideal = [0.1, 0.6, 0.3];
    let (mut sum, mut weights) = (0.0, 0.0);
    for k in 0..3 {
        let weight = ideal[k] / square(EPSILON + roughness[k]);
        sum += weight * candidates[k];
        weights += weight;
    }
    sum / (6.0 * weights)
}

/// The flux of a state along an axis, and the speed of its fastest wave.
fn euler_flux(q: &State, axis: usize) -> (State, f64) {
    let volume = 1.0 / q[0];
    let velocity = q[1 + axis] * volume;
    let pressure = (GAMMA - 1.0) * (q[4] - 0.5 * volume * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]));
    let mut flux = [0.0; 5];
    for v in 0..5 {
        flux[v] = velocity * q[v];
    }
    flux[1 + axis] += pressure;
    flux[4] += pressure * velocity;
    (flux, math::abs(velocity) + math::sqrt(GAMMA * pressure * volume))
}

/// Rusanov's flux through the lower face of a cell along each axis.
#[for_all]
pub fn weno_fluxes(
    [x, y, z]: [usize; 3],
    mut out: ViewMut<f64, 2, Strided>,
    state: View<f64, 4, ColumnMajor>,
) {
    for axis in 0..3 {
        let (mut left, mut right) = ([0.0; 5], [0.0; 5]);
        for v in 0..5 {
            let mut line = [0.0; 6];
            for s in 0..6 {
                let mut at = [x + GHOSTS, y + GHOSTS, z + GHOSTS, v];
                at[axis] = at[axis] + s - 3;
                line[s] = state[at];
            }
            left[v] = reconstruct(line[0], line[1], line[2], line[3], line[4]);
            right[v] = reconstruct(line[5], line[4], line[3], line[2], line[1]);
        }
        let (left_flux, left_speed) = euler_flux(&left, axis);
        let (right_flux, right_speed) = euler_flux(&right, axis);
        let speed = math::max(left_speed, right_speed);
        for v in 0..5 {
            out[[v, axis]] = 0.5 * (left_flux[v] + right_flux[v] - speed * (right[v] - left[v]));
        }
    }
}
