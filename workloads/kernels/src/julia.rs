//! The Julia set of z² − 0.4 + 0.6i.

use warpweft_kernels::{for_all, Real, Sum};

/// The most iterations of one pixel.
pub const MAX_ITERATIONS: u32 = 256;

/// Sets a pixel of an `n` × `n` picture to the iteration at which it escapes, or 0. Returns that.
#[for_all(reduce = Sum, instances(f32, f64))]
pub fn escape_time<T: Real>([row, column]: [usize; 2], pixel: &mut u32, n: usize) -> u64 {
    let number = T::from_f64;
    let coordinate = |i| number(-1.6) + number(3.2) * T::from_usize(i) / T::from_usize(n);
    let (mut re, mut im) = (coordinate(column), coordinate(row));
    *pixel = 0;
    for iteration in 1..MAX_ITERATIONS + 1 {
        (re, im) = (re * re - im * im + number(-0.4), number(2.0) * re * im + number(0.6));
        if re * re + im * im >= number(1000.0 * 1000.0) {
            *pixel = iteration;
            break;
        }
    }
    u64::from(*pixel)
}
