use warpweft_kernels::{Team, for_teams};

#[for_teams]
fn nested(team: Team, _: usize) {
    team.threads().for_each(3, |thread, _| thread.for_each(5, |_, _| thread.barrier()));
}

fn main() {}
