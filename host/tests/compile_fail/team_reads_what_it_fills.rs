use warpweft_kernels::{Scratch, Team, for_teams};

#[for_teams]
fn race(team: Team, _: usize, mut s: Scratch<f64, 1>) {
    team.fill(&mut s, |[j], x| *x = s[j + 1]);
}

fn main() {}
