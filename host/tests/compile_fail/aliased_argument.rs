use warpweft::{Array, Device};
use warpweft_kernels::{View, for_all};

#[for_all]
fn shift(i: usize, out: &mut f64, x: View<f64, 1>) {
    *out = x[i + 1];
}

#[for_all]
fn both(_: usize, a: &mut f64, b: &mut f64) {
    (*a, *b) = (1.0, 2.0);
}

fn main() {
    let device = Device::cpu();
    let mut x = Array::zeros(&device, 4).unwrap();
    device.run(shift, 3, (&mut x, &x)).unwrap();
    device.run(both, 3, (&mut x, &mut x)).unwrap();

    let view = x.view();
    device.run(shift, 3, (&mut x, &view)).unwrap();
}
