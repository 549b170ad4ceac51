//! The team loop that `warpweft bench` measures.

use warpweft_kernels::{for_teams, Sum, Team, View};

/// y = A x, with a team for each row.
#[for_teams]
pub fn team_gemv(team: Team, i: usize, y: &mut f64, a: View<f64, 2>, x: View<f64, 1>) {
    let row = a.row(i);
    *y = team.reduce(Sum, row.len(), |j| row[j] * x[j]);
}
