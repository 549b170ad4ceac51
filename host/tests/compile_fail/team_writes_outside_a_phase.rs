use warpweft_kernels::{Team, TeamPart, for_teams};

#[for_teams]
fn race(_: Team, _: usize, row: TeamPart<f64, 1>) {
    row[0] += 1.0;
}

fn main() {}
