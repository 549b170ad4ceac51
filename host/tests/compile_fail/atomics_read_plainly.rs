use warpweft::{Array, Device};
use warpweft_kernels::{AtomicView, View, for_all};

#[for_all]
fn race(i: usize, counts: AtomicView<u32, 1>, same: View<u32, 1>) {
    counts.add(0, same[i]);
}

fn main() -> warpweft::Result<()> {
    let device = Device::cpu();
    let mut counts = Array::zeros(&device, 2)?;
    device.run(race, 2, (&mut counts, &counts))
}
