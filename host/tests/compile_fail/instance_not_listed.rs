use warpweft::{Array, Device};
use warpweft_kernels::{Real, for_all};

#[for_all(instances(f64))]
fn negate<T: Real>(_: usize, x: &mut T) {
    *x = -*x;
}

fn main() {
    let device = Device::cpu();
    device.run(negate::<f32>, 4, (&mut Array::zeros(&device, 4).unwrap(),)).unwrap();
}
