use warpweft_kernels::{Team, ViewMut, for_teams};

#[for_teams]
fn race(_: Team, _: usize, mut row: ViewMut<f64, 1>) {
    row[0] += 1.0;
}

fn main() {}
