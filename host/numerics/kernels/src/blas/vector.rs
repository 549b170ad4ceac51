//! Loops over vectors that start at index 0.

use warpweft_kernels::{for_all, math, Max, Real, Strided, Sum, View};

#[for_all(instances(f32, f64))]
pub fn axpy<T: Real>(i: usize, y: &mut T, alpha: T, x: View<T, 1, Strided>) {
    *y += alpha * x[i];
}

#[for_all(reduce = Sum, instances(f32, f64))]
pub fn dot<T: Real>(i: usize, x: View<T, 1, Strided>, y: View<T, 1, Strided>) -> T {
    x[i] * y[i]
}

#[for_all(reduce = Sum, instances(f32, f64))]
pub fn sum_magnitudes<T: Real>(i: usize, x: View<T, 1, Strided>) -> T {
    math::abs(x[i])
}

#[for_all(reduce = Max, instances(f32, f64))]
pub fn max_magnitude<T: Real>(i: usize, x: View<T, 1, Strided>) -> T {
    math::abs(x[i])
}

/// Blue's method: the squares of small, middling and large elements are summed apart. Small ones,
/// below 1 / `limit`, are first multiplied by `scale`; large ones, above `limit`, are divided by it.
#[for_all(reduce = (Sum, Sum, Sum), instances(f32, f64))]
pub fn sum_squares<T: Real>(i: usize, x: View<T, 1, Strided>) -> (T, T, T) {
    let (limit, scale) = limit_and_scale::<T>();
    let magnitude = math::abs(x[i]);
    let (small, large) = (magnitude < T::ONE / limit, magnitude > limit);
    let choose = |condition, yes, no| if condition { yes } else { no };
    let scaled = magnitude * choose(small, scale, choose(large, T::ONE / scale, T::ONE));
    let square = scaled * scaled;
    (choose(small, square, T::ZERO), choose(small | large, T::ZERO, square), choose(large, square, T::ZERO))
}

/// Powers of two with which no square underflows, and 2⁴⁰ squares do not overflow.
#[inline(always)]
pub fn limit_and_scale<T: Real>() -> (T, T) {
    let power = |exponent: u64| T::from_f64(f64::from_bits((1023 + exponent) << 52));
    if core::mem::size_of::<T>() == 4 {
        (power(43), power(86))
    } else {
        (power(400), power(600))
    }
}
