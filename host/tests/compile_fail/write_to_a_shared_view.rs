use warpweft_kernels::{InPlace, View, for_all};

#[for_all]
fn race(i: usize, mut x: View<f64, 1>) {
    x[i + 1] = 0.0;
}

#[for_all]
fn race_in_place(i: usize, mut x: InPlace<f64, 1>) {
    x[i + 1] = 0.0;
}

fn main() {}
