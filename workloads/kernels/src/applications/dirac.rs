//! The Wilson operator of lattice QCD, on a periodic lattice.
//!
//! Spinors are `Fortran([nx, ny, nz, nt, colour, spin])`, and links
//! `Fortran([nx, ny, nz, nt, row, column, direction])`.

use warpweft_kernels::{for_all, ColumnMajor, Complex, Strided, View, ViewMut};

type C = Complex<f64>;
type Colours = [C; 3];
type Link = [[C; 3]; 3];

/// The upper two rows of each γ matrix in the DeGrand-Rossi basis: the column of the row's one
/// element, and that element as a power of i.
const GAMMA: [[(usize, usize); 2]; 4] =
    [[(3, 1), (2, 1)], [(3, 2), (2, 0)], [(2, 1), (3, 3)], [(2, 0), (3, 0)]];

fn times_i_to(power: usize, z: C) -> C {
    match power % 4 {
        0 => z,
        1 => C::new(-z.im, z.re),
        2 => -z,
        _ => C::new(z.im, -z.re),
    }
}

fn link_at(links: View<C, 7, ColumnMajor>, [x, y, z, t]: [usize; 4], mu: usize) -> Link {
    let mut u = [[C::ZERO; 3]; 3];
    for a in 0..3 {
        for b in 0..3 {
            u[a][b] = links[[x, y, z, t, a, b, mu]];
        }
    }
    u
}

fn adjoint(u: &Link) -> Link {
    let mut v = [[C::ZERO; 3]; 3];
    for a in 0..3 {
        for b in 0..3 {
            v[a][b] = u[b][a].conj();
        }
    }
    v
}

fn multiply(u: &Link, v: &Colours) -> Colours {
    let mut w = [C::ZERO; 3];
    for a in 0..3 {
        w[a] = u[a][0] * v[0] + u[a][1] * v[1] + u[a][2] * v[2];
    }
    w
}

/// Adds (1 + i^`sign` γ) U ψ, where `sign` is 0 or 2. The projector has rank 2, so the link
/// multiplies only two spins, and the other two follow from them.
fn add_hop(
    sum: &mut [Colours; 4],
    u: &Link,
    psi: View<C, 6, ColumnMajor>,
    [x, y, z, t]: [usize; 4],
    mu: usize,
    sign: usize,
) {
    for spin in 0..2 {
        let (partner, power) = GAMMA[mu][spin];
        let mut half = [C::ZERO; 3];
        for a in 0..3 {
            half[a] = psi[[x, y, z, t, a, spin]] + times_i_to(sign + power, psi[[x, y, z, t, a, partner]]);
        }
        let moved = multiply(u, &half);
        for a in 0..3 {
            sum[spin][a] += moved[a];
            sum[partner][a] += times_i_to(sign + 4 - power, moved[a]);
        }
    }
}

/// ψ(x) − κ Σ [(1 − γ) U(x) ψ(x + μ) + (1 + γ) U†(x − μ) ψ(x − μ)], over the four directions μ.
#[for_all]
pub fn wilson(
    site: [usize; 4],
    mut out: ViewMut<C, 2, Strided>,
    psi: View<C, 6, ColumnMajor>,
    links: View<C, 7, ColumnMajor>,
    kappa: f64,
) {
    let shape = psi.shape();
    let mut sum = [[C::ZERO; 3]; 4];
    for mu in 0..4 {
        let (mut ahead, mut behind) = (site, site);
        ahead[mu] = if site[mu] + 1 == shape[mu] { 0 } else { site[mu] + 1 };
        behind[mu] = if site[mu] == 0 { shape[mu] - 1 } else { site[mu] - 1 };
        add_hop(&mut sum, &link_at(links, site, mu), psi, ahead, mu, 2);
        add_hop(&mut sum, &adjoint(&link_at(links, behind, mu)), psi, behind, mu, 0);
    }
    let [x, y, z, t] = site;
    for spin in 0..4 {
        for a in 0..3 {
            out[[a, spin]] = psi[[x, y, z, t, a, spin]] - sum[spin][a] * kappa;
        }
    }
}
