use warpweft_kernels::{Sum, Team, for_teams};

#[for_teams]
fn nested(team: Team, _: usize, out: &mut usize) {
    *out = team.reduce(Sum, 4, |_| team.reduce(Sum, 4, |j| j));
}

fn main() {}
