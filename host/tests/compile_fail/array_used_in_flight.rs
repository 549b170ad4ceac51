use warpweft::{Array, Device, Pinned};

fn main() -> warpweft::Result<()> {
    let device = Device::cpu();
    let (mut x, pinned) = (Array::zeros(&device, 1)?, Pinned::zeros(&device, 1)?);
    std::mem::forget(x.start_upload(&pinned)?);
    x.fill(1.0)
}
