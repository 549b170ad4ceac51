use warpweft_kernels::{Team, for_teams};

#[for_teams]
fn race(team: Team, _: usize, out: &mut usize) {
    team.for_each(4, |_, j| *out += j);
}

fn main() {}
