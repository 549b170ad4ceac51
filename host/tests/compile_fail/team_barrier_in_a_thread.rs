use warpweft_kernels::{Team, for_teams};

#[for_teams]
fn nested(team: Team, _: usize) {
    team.threads().for_each(3, move |_, _| team.barrier());
}

fn main() {}
