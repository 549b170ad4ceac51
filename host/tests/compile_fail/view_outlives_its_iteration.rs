use std::sync::Mutex;
use warpweft_kernels::{View, for_all};

static KEPT: Mutex<Option<View<'static, f64, 1>>> = Mutex::new(None);

#[for_all]
fn keep(_: usize, x: View<'static, f64, 1>) {
    *KEPT.lock().unwrap() = Some(x);
}

#[for_all]
fn keep_element(_: usize, _x: &'static mut f64) {}

fn main() {}
