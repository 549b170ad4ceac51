use warpweft_kernels::{AtomicView, PerLane, Team, for_teams};

#[for_teams]
fn repeated(team: Team, _: usize, count: PerLane<AtomicView<u32, 1>>) {
    let count = team.single(|lane| *count.get(lane));
    count.add(0, 1);
}

fn main() {}
