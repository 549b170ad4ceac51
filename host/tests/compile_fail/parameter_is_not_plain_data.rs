use warpweft_kernels::for_all;

#[derive(Clone, Copy)]
struct Padded(u8, f64);

#[for_all]
fn padded(_: usize, _value: Padded) {}

#[for_all]
fn pointer(_: usize, _address: *mut f64) {}

fn main() {}
