use warpweft_kernels::{Team, for_teams};

#[for_teams]
fn race(team: Team, _: usize) {
    let last = core::cell::Cell::new(0);
    team.for_each(4, |_, j| last.set(j));
}

fn main() {}
