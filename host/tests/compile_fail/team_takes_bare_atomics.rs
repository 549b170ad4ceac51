use warpweft_kernels::{AtomicView, Team, for_teams};

#[for_teams]
fn repeated(_: Team, _: usize, count: AtomicView<u32, 1>) {
    count.add(0, 1);
}

fn main() {}
