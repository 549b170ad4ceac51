//! The stiffness operator of the spectral element method, on hexahedra of order 7.

use warpweft_kernels::{for_teams, Scratch, Team, TeamPart, View};

/// The nodes along each edge of an element.
pub const NODES: usize = 8;

/// Dᵀ G D u in each element. Fields are `[element, k, j, i]`, and the symmetric G is
/// `[element, factor, k, j, i]` with the factors rr, rs, rt, ss, st and tt. `d`, `local` and `flux`
/// have `NODES` along every axis.
#[for_teams]
pub fn stiffness(
    team: Team,
    e: usize,
    mut out: TeamPart<f64, 3>,
    mut d: Scratch<f64, 2>,
    mut local: Scratch<f64, 3>,
    mut flux: Scratch<[f64; 3], 3>,
    u: View<f64, 4>,
    geometry: View<f64, 5>,
    derivative: View<f64, 2>,
) {
    team.fill(&mut d, |[i, m], x| *x = derivative[[i, m]]);
    team.fill(&mut local, |[k, j, i], x| *x = u[[e, k, j, i]]);
    team.fill(&mut flux, |[k, j, i], flux| {
        let (mut ur, mut us, mut ut) = (0.0, 0.0, 0.0);
        for m in 0..NODES {
            ur += d[[i, m]] * local[[k, j, m]];
            us += d[[j, m]] * local[[k, m, i]];
            ut += d[[k, m]] * local[[m, j, i]];
        }
        let mut g = [0.0; 6];
        for factor in 0..6 {
            g[factor] = geometry[[e, factor, k, j, i]];
        }
        *flux = [
            g[0] * ur + g[1] * us + g[2] * ut,
            g[1] * ur + g[3] * us + g[4] * ut,
            g[2] * ur + g[4] * us + g[5] * ut,
        ];
    });
    team.fill(&mut out, |[k, j, i], out| {
        let mut sum = 0.0;
        for m in 0..NODES {
            sum += d[[m, i]] * flux[[k, j, m]][0];
            sum += d[[m, j]] * flux[[k, m, i]][1];
            sum += d[[m, k]] * flux[[m, j, i]][2];
        }
        *out = sum;
    });
}
