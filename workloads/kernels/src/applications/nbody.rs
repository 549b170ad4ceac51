//! All-pairs gravity.

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, for_teams, math, Scratch, Team, TeamPart, View};

/// A position and a mass, or an acceleration.
#[derive(Clone, Copy, Pod, Zeroable, Debug)]
#[repr(C, align(16))]
pub struct F4 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}
const EPS2: f32 = 1e-4;

fn pull(a: &mut F4, p: F4, q: F4) {
    let (dx, dy, dz) = (q.x - p.x, q.y - p.y, q.z - p.z);
    let inv = 1.0 / math::sqrt(dx * dx + dy * dy + dz * dz + EPS2);
    let s = q.w * inv * inv * inv;
    a.x += s * dx;
    a.y += s * dy;
    a.z += s * dz;
}

/// [`pull`] with the approximate root and the fused multiply-adds that CUDA C++ would have.
fn fast_pull(a: &mut F4, p: F4, q: F4) {
    let (dx, dy, dz) = (q.x - p.x, q.y - p.y, q.z - p.z);
    let inv = math::fast::rsqrt(math::mul_add(dz, dz, math::mul_add(dy, dy, math::mul_add(dx, dx, EPS2))));
    let s = q.w * inv * inv * inv;
    a.x = math::mul_add(s, dx, a.x);
    a.y = math::mul_add(s, dy, a.y);
    a.z = math::mul_add(s, dz, a.z);
}

/// The acceleration of a body.
#[for_all]
pub fn nbody_plain(i: usize, acc: &mut F4, pos: View<F4, 1>) {
    let (p, mut a) = (pos[i], F4::zeroed());
    for j in 0..pos.len() {
        pull(&mut a, p, pos[j]);
    }
    *acc = a;
}

/// The same, with tiles of bodies in scratch.
///
/// A lane cannot keep a value between phases, so the sums live in the output, reshaped to [n / 256, 256].
#[for_teams]
pub fn nbody_team(
    team: Team,
    t: usize,
    mut acc: TeamPart<F4, 1>,
    mut tile: Scratch<F4, 1>,
    pos: View<F4, 1>,
) {
    team.fill(&mut acc, |_, a| *a = F4::zeroed());
    for start in (0..pos.len()).step_by(256) {
        team.fill(&mut tile, |[j], q| *q = pos[start + j]);
        team.fill(&mut acc, |[i], a| {
            let p = pos[256 * t + i];
            for j in 0..256 {
                fast_pull(a, p, tile[j]);
            }
        });
    }
}
