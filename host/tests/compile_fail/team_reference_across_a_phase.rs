use warpweft_kernels::{Scratch, Team, for_teams};

#[for_teams]
fn stale(team: Team, _: usize, out: &mut f64, mut s: Scratch<f64, 1>) {
    let first = &s[0];
    team.fill(&mut s, |_, x| *x = 1.0);
    *out = *first;
}

fn main() {}
