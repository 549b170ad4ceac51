use warpweft_kernels::for_teams;

#[for_teams]
fn count(team: warpweft_kernels::Team, _: usize, out: &mut u32) {
    let seen = core::sync::atomic::AtomicU32::new(0);
    team.for_each(1000, |_, _| {
        seen.fetch_add(1, core::sync::atomic::Ordering::Relaxed);
    });
    *out = seen.into_inner();
}

fn main() {}
