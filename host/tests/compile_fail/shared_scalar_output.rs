use warpweft::{Device, Scalar};
use warpweft_kernels::for_all;

#[for_all]
fn count(_: usize, total: &mut u32) {
    *total += 1;
}

fn main() {
    let device = Device::cpu();
    let mut total = Scalar::new(&device, 0_u32).unwrap();
    device.run(count, 100, (&mut total,)).unwrap();
}
