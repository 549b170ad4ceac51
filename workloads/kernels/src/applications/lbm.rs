//! Lattice Boltzmann: D3Q19 BGK, pull scheme, structure of arrays: `Fortran([nx, ny, nz, 19])`.

use warpweft_kernels::{for_all, ColumnMajor, Real, Strided, View, ViewMut};

const C: [[i32; 3]; 19] = [
    [0, 0, 0],
    [1, 0, 0],
    [-1, 0, 0],
    [0, 1, 0],
    [0, -1, 0],
    [0, 0, 1],
    [0, 0, -1],
    [1, 1, 0],
    [-1, -1, 0],
    [1, -1, 0],
    [-1, 1, 0],
    [1, 0, 1],
    [-1, 0, -1],
    [1, 0, -1],
    [-1, 0, 1],
    [0, 1, 1],
    [0, -1, -1],
    [0, 1, -1],
    [0, -1, 1],
];

fn lit<T: Real>(x: f64) -> T {
    T::from_f64(x)
}

fn equilibrium<T: Real>(q: usize, rho: T, u: [T; 3]) -> T {
    let w: T = lit(if q == 0 {
        1.0 / 3.0
    } else if q < 7 {
        1.0 / 18.0
    } else {
        1.0 / 36.0
    });
    let cu =
        lit::<T>(C[q][0] as f64) * u[0] + lit::<T>(C[q][1] as f64) * u[1] + lit::<T>(C[q][2] as f64) * u[2];
    w * rho
        * (T::ONE + lit::<T>(3.0) * cu + lit::<T>(4.5) * cu * cu
            - lit::<T>(1.5) * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]))
}
fn upwind(i: usize, c: i32, n: usize) -> usize {
    if c > 0 {
        if i == 0 {
            n - 1
        } else {
            i - 1
        }
    } else if c < 0 {
        if i + 1 == n {
            0
        } else {
            i + 1
        }
    } else {
        i
    }
}

/// Streams the populations into a cell, and relaxes them at the rate `omega`.
#[for_all(instances(f32, f64))]
pub fn lbm_step<T: Real>(
    [x, y, z]: [usize; 3],
    mut out: ViewMut<T, 1, Strided>,
    f: View<T, 4, ColumnMajor>,
    omega: T,
) {
    let [nx, ny, nz, _] = f.shape();
    let (mut g, mut rho, mut u) = ([T::ZERO; 19], T::ZERO, [T::ZERO; 3]);
    for q in 0..19 {
        g[q] = f[[upwind(x, C[q][0], nx), upwind(y, C[q][1], ny), upwind(z, C[q][2], nz), q]];
        rho += g[q];
        u[0] += lit::<T>(C[q][0] as f64) * g[q];
        u[1] += lit::<T>(C[q][1] as f64) * g[q];
        u[2] += lit::<T>(C[q][2] as f64) * g[q];
    }
    let inv = T::ONE / rho;
    let u = [u[0] * inv, u[1] * inv, u[2] * inv];
    for q in 0..19 {
        out[q] = g[q] + omega * (equilibrium(q, rho, u) - g[q]);
    }
}
