use warpweft::algorithms::inclusive_scan_in_place;
use warpweft::{Array, Device};
use warpweft_kernels::{Product, scans};

scans!(pub struct Growth = Product: f32);

fn main() {
    let mut x = Array::<f64, 1>::zeros(&Device::cpu(), 4).unwrap();
    inclusive_scan_in_place(Product, &mut x).unwrap();
    inclusive_scan_in_place(Growth, &mut x).unwrap();
}
