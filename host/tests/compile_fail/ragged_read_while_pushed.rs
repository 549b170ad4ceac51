use warpweft::{Device, DynamicRagged};
use warpweft_kernels::{RaggedPusher, RaggedView, for_all};

#[for_all]
fn repeat(i: usize, to: RaggedPusher<u32>, from: RaggedView<u32>) {
    to.push(0, from[[i, 0]]);
}

fn main() -> warpweft::Result<()> {
    let device = Device::cpu();
    let mut rows = DynamicRagged::new(&device, 2, 2)?;
    device.run(repeat, 2, (&mut rows, &rows))
}
