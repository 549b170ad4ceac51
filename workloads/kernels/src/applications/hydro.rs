//! A step of staggered-grid Lagrangian hydrodynamics on hexahedra.

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, math, small, Min, RaggedView, View};

pub type V3 = [f64; 3];
pub type M3 = [[f64; 3]; 3];

/// An ideal gas (`kind` 0), a JWL explosive (1) or a solid, with the parameters `p` of its equation of state.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    pub kind: u64,
    pub p: [f64; 6],
    pub shear: f64,
    pub yield_stress: f64,
}

trait Eos {
    fn eval(&self, rho: f64, e: f64) -> (f64, f64);
}
struct Gas {
    gamma: f64,
}
struct Jwl {
    a: f64,
    b: f64,
    r1: f64,
    r2: f64,
    w: f64,
    rho0: f64,
}
struct Solid {
    rho0: f64,
    c0: f64,
    gamma: f64,
}
impl Eos for Gas {
    fn eval(&self, rho: f64, e: f64) -> (f64, f64) {
        let p = (self.gamma - 1.0) * rho * e;
        (p, self.gamma * p / rho)
    }
}
impl Eos for Jwl {
    fn eval(&self, rho: f64, e: f64) -> (f64, f64) {
        let v = self.rho0 / rho;
        let (e1, e2) = (self.a * math::exp(-self.r1 * v), self.b * math::exp(-self.r2 * v));
        let p = e1 * (1.0 - self.w / (self.r1 * v)) + e2 * (1.0 - self.w / (self.r2 * v)) + self.w * rho * e;
        (p, (v * (self.r1 * e1 + self.r2 * e2) + (1.0 + self.w) * self.w * rho * e) / rho)
    }
}
impl Eos for Solid {
    fn eval(&self, rho: f64, e: f64) -> (f64, f64) {
        let p = self.c0 * self.c0 * (rho - self.rho0) + self.gamma * rho * e;
        (p, self.c0 * self.c0 + self.gamma * (e + p / rho))
    }
}
impl Material {
    /// The pressure and the speed of sound.
    pub fn eos(&self, rho: f64, e: f64) -> (f64, f64) {
        let p = &self.p;
        let (pres, c2) = match self.kind {
            0 => Gas { gamma: p[0] }.eval(rho, e),
            1 => Jwl { a: p[0], b: p[1], r1: p[2], r2: p[3], w: p[4], rho0: p[5] }.eval(rho, e),
            _ => Solid { rho0: p[0], c0: p[1], gamma: p[2] }.eval(rho, e),
        };
        (pres, math::sqrt(math::max(c2, 1e-6)))
    }
}

fn sign(a: usize, d: usize) -> f64 {
    if (a >> d) & 1 == 1 {
        1.0
    } else {
        -1.0
    }
}
fn gather(nodes: &[u32; 8], field: View<V3, 1>) -> [V3; 8] {
    let mut out = [[0.0; 3]; 8];
    for a in 0..8 {
        out[a] = field[nodes[a]];
    }
    out
}
fn jacobian(x: &[V3; 8]) -> M3 {
    let mut j = [[0.0; 3]; 3];
    for a in 0..8 {
        for r in 0..3 {
            for c in 0..3 {
                j[r][c] += 0.125 * sign(a, c) * x[a][r];
            }
        }
    }
    j
}
fn cofactors(j: &M3) -> M3 {
    let mut c = [[0.0; 3]; 3];
    for r in 0..3 {
        for s in 0..3 {
            c[r][s] = j[(r + 1) % 3][(s + 1) % 3] * j[(r + 2) % 3][(s + 2) % 3]
                - j[(r + 1) % 3][(s + 2) % 3] * j[(r + 2) % 3][(s + 1) % 3];
        }
    }
    c
}
fn matmul(a: &M3, b: &M3) -> M3 {
    let mut c = [[0.0; 3]; 3];
    for i in 0..3 {
        for j in 0..3 {
            for k in 0..3 {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    c
}

/// The longest stable step.
#[for_all(reduce = Min)]
pub fn time_step(e: usize, conn: View<[u32; 8], 1>, x: View<V3, 1>, sspd: View<f64, 1>) -> f64 {
    let xs = gather(&conn[e], x);
    let mut least = f64::MAX;
    for a in 0..8 {
        for b in a + 1..8 {
            let mut d2 = 0.0;
            for d in 0..3 {
                d2 += (xs[a][d] - xs[b][d]) * (xs[a][d] - xs[b][d]);
            }
            least = math::min(least, d2);
        }
    }
    0.2 * math::sqrt(least) / sspd[e]
}

fn forces(xs: &[V3; 8], vs: &[V3; 8], s: &M3, rho: f64, p: f64, c: f64) -> ([V3; 8], M3) {
    let j = jacobian(xs);
    let (vol, cof) = (8.0 * small::determinant(j), cofactors(&j));
    let (mut b, mut l, mut xm, mut vm) = ([[0.0; 3]; 8], [[0.0; 3]; 3], [0.0; 3], [0.0; 3]);
    for a in 0..8 {
        for i in 0..3 {
            for k in 0..3 {
                b[a][i] += cof[i][k] * sign(a, k);
            }
        }
    }
    for a in 0..8 {
        for i in 0..3 {
            xm[i] += 0.125 * xs[a][i];
            vm[i] += 0.125 * vs[a][i];
            for k in 0..3 {
                l[i][k] += vs[a][i] * b[a][k];
            }
        }
    }
    let inv = 1.0 / vol;
    for i in 0..3 {
        for k in 0..3 {
            l[i][k] *= inv;
        }
    }
    let (div, h) = (l[0][0] + l[1][1] + l[2][2], math::cbrt(vol));
    let q = if div < 0.0 { rho * h * div * (1.5 * h * div - 0.5 * c) } else { 0.0 };
    let damp = 0.02 * rho * c * h * h;
    let mut f = [[0.0; 3]; 8];
    for a in 0..8 {
        for i in 0..3 {
            let (mut t, mut hg) = ((p + q) * b[a][i], vs[a][i] - vm[i]);
            for k in 0..3 {
                t -= s[i][k] * b[a][k];
                hg -= l[i][k] * (xs[a][k] - xm[k]);
            }
            f[a][i] = t - damp * hg;
        }
    }
    (f, l)
}

/// The forces of an element on its corners, and its velocity gradient.
#[for_all]
pub fn force(
    e: usize,
    corner: &mut [V3; 8],
    grad: &mut M3,
    conn: View<[u32; 8], 1>,
    x: View<V3, 1>,
    v: View<V3, 1>,
    stress: View<M3, 1>,
    den: View<f64, 1>,
    pres: View<f64, 1>,
    sspd: View<f64, 1>,
) {
    (*corner, *grad) =
        forces(&gather(&conn[e], x), &gather(&conn[e], v), &stress[e], den[e], pres[e], sspd[e]);
}

/// Accelerates and moves a node. `half` is its velocity at the middle of the step.
#[for_all]
pub fn move_nodes(
    n: usize,
    x: &mut V3,
    v: &mut V3,
    half: &mut V3,
    corners: RaggedView<u32>,
    corner: View<[V3; 8], 1>,
    mass: View<f64, 1>,
    fixed: View<u8, 1>,
    dt: f64,
) {
    let mut f = [0.0; 3];
    for &c in corners.row(n).iter() {
        for d in 0..3 {
            f[d] += corner[c / 8][(c % 8) as usize][d];
        }
    }
    let k = dt / mass[n];
    for d in 0..3 {
        let new = if (fixed[n] >> d) & 1 == 1 { 0.0 } else { v[d] + k * f[d] };
        half[d] = 0.5 * (v[d] + new);
        v[d] = new;
        x[d] += dt * half[d];
    }
}

/// An element's state after its nodes have moved.
#[for_all]
pub fn update(
    e: usize,
    vol: &mut f64,
    den: &mut f64,
    sie: &mut f64,
    pres: &mut f64,
    sspd: &mut f64,
    stress: &mut M3,
    conn: View<[u32; 8], 1>,
    x: View<V3, 1>,
    half: View<V3, 1>,
    corner: View<[V3; 8], 1>,
    grad: View<M3, 1>,
    mass: View<f64, 1>,
    mat_id: View<u32, 1>,
    materials: View<Material, 1>,
    dt: f64,
) {
    let (xs, vs, m, l) = (gather(&conn[e], x), gather(&conn[e], half), &materials[mat_id[e]], grad[e]);
    let mut work = 0.0;
    for a in 0..8 {
        for d in 0..3 {
            work += corner[e][a][d] * vs[a][d];
        }
    }
    *sie -= dt * work / mass[e];
    *vol = 8.0 * small::determinant(jacobian(&xs));
    *den = mass[e] / *vol;
    (*pres, *sspd) = m.eos(*den, *sie);
    if m.shear > 0.0 {
        let (mut w, third) = ([[0.0; 3]; 3], (l[0][0] + l[1][1] + l[2][2]) / 3.0);
        for i in 0..3 {
            for j in 0..3 {
                w[i][j] = 0.5 * (l[i][j] - l[j][i]);
            }
        }
        let (ws, sw, mut j2) = (matmul(&w, stress), matmul(stress, &w), 0.0);
        for i in 0..3 {
            for j in 0..3 {
                let d = 0.5 * (l[i][j] + l[j][i]) - if i == j { third } else { 0.0 };
                stress[i][j] += dt * (2.0 * m.shear * d + ws[i][j] - sw[i][j]);
                j2 += stress[i][j] * stress[i][j];
            }
        }
        let scale = math::min(1.0, m.yield_stress / math::sqrt(1.5 * j2 + 1e-30));
        for i in 0..3 {
            for j in 0..3 {
                stress[i][j] *= scale;
            }
        }
    }
}
