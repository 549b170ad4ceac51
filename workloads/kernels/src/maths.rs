//! The benchmarks of the maths functions. `F` is a place in [`FUNCTIONS`].

use warpweft_kernels::{for_all, math, Real, View};

pub const FUNCTIONS: [&str; 9] = ["exp", "ln", "sin", "pow", "erf", "tanh", "cbrt", "atan2", "rsqrt"];

/// The dependent calls on each element.
pub const CALLS: usize = 64;

/// One call. Repeating it converges, so arguments stay ordinary and rounding errors do not grow.
fn step<T: Real, const F: usize>(x: T, start: T) -> T {
    match F {
        0 => math::exp(-x * start),
        1 => math::ln(x + start + T::ONE),
        2 => math::sin(x + start),
        3 => math::powf(x + start, T::from_f64(0.5) * start),
        4 => math::erf(x + start),
        5 => math::tanh(x * start + T::from_f64(0.25)),
        6 => math::cbrt(x + start),
        7 => math::atan2(start, x + T::from_f64(0.25)),
        _ => math::rsqrt(x + start),
    }
}

/// Takes an input from −1 to 1 to a number from 0.25 to 1.25.
fn positive<T: Real>(input: T) -> T {
    T::from_f64(0.75) + T::from_f64(0.5) * input
}

#[for_all(instances(
    <f64, 0>, <f64, 1>, <f64, 2>, <f64, 3>, <f64, 4>, <f64, 5>, <f64, 6>, <f64, 7>, <f64, 8>,
    <f32, 0>, <f32, 1>, <f32, 2>, <f32, 3>, <f32, 4>, <f32, 5>, <f32, 6>, <f32, 7>, <f32, 8>
))]
pub fn call_chain<T: Real, const F: usize>(i: usize, out: &mut T, input: View<T, 1>) {
    let start = positive(input[i]);
    let mut x = start;
    for _ in 0..CALLS {
        x = step::<T, F>(x, start);
    }
    *out = x;
}

#[for_all(instances(<f64, 0>, <f64, 1>, <f64, 2>, <f64, 3>, <f64, 4>, <f64, 5>, <f64, 6>, <f64, 7>, <f64, 8>))]
pub fn single_call<T: Real, const F: usize>(i: usize, out: &mut T, input: View<T, 1>) {
    let start = positive(input[i]);
    *out = step::<T, F>(start, start);
}
