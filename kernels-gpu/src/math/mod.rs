//! Maths for `f32` and `f64` that gives the same bits on every device.
//!
//! These are free functions because `x.exp()` on the CPU would call the system's library, whose
//! last bit differs between machines. A kernel that calls such a method does not build for the GPU.
//! `a * b + c` is never fused: say [`mul_add`] for that.
//!
//! ```
//! use warpweft_kernels::math;
//!
//! assert_eq!(math::sqrt(2.25_f32), 1.5);
//! assert!(math::abs(math::ln(math::exp(3.0_f64)) - 3.0) < 1e-15);
//! ```

pub mod fast;

use crate::{arch, Number, Real};
pub(crate) use sealed::Functions;

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $single:path, $double:path;)*) => {
        mod sealed {
            pub trait Functions: Sized {
                $(fn $name(arguments: [Self; [$(stringify!($argument)),*].len()]) -> Self;)*
            }
        }

        impl Functions for f32 {$(
            #[inline(always)]
            fn $name([$($argument),*]: [Self; [$(stringify!($argument)),*].len()]) -> Self {
                $single($($argument),*)
            }
        )*}

        impl Functions for f64 {$(
            #[inline(always)]
            fn $name([$($argument),*]: [Self; [$(stringify!($argument)),*].len()]) -> Self {
                $double($($argument),*)
            }
        )*}

        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name<T: Real>($($argument: T),*) -> T {
                <T as Functions>::$name([$($argument),*])
            }
        )*
    };
}

functions! {
    /// |x|.
    abs(x) = abs_f32, abs_f64;
    /// The magnitude of `x` with the sign of `sign`.
    copysign(x, sign) = libm::copysignf, libm::copysign;
    /// √x, correctly rounded.
    sqrt(x) = arch::sqrt_f32, arch::sqrt_f64;
    /// ∛x.
    cbrt(x) = libm::cbrtf, libm::cbrt;
    /// √(x² + y²) without overflow on the way.
    hypot(x, y) = libm::hypotf, libm::hypot;
    /// x y + z with one rounding.
    mul_add(x, y, z) = arch::mul_add_f32, arch::mul_add_f64;
    /// The largest whole number not above `x`.
    floor(x) = arch::floor_f32, arch::floor_f64;
    /// The smallest whole number not below `x`.
    ceil(x) = arch::ceil_f32, arch::ceil_f64;
    /// `x` without its fraction.
    trunc(x) = arch::trunc_f32, arch::trunc_f64;
    /// The nearest whole number, halves away from zero.
    round(x) = libm::roundf, libm::round;
    /// The remainder of x / y with the sign of `x`, exact.
    rem(x, y) = libm::fmodf, libm::fmod;
    /// eˣ.
    exp(x) = libm::expf, libm::exp;
    /// 2ˣ.
    exp2(x) = libm::exp2f, libm::exp2;
    /// eˣ − 1, accurate near 0.
    exp_m1(x) = libm::expm1f, libm::expm1;
    /// The natural logarithm.
    ln(x) = libm::logf, libm::log;
    /// ln(1 + x), accurate near 0.
    ln_1p(x) = libm::log1pf, libm::log1p;
    /// The logarithm to base 2.
    log2(x) = libm::log2f, libm::log2;
    /// The logarithm to base 10.
    log10(x) = libm::log10f, libm::log10;
    /// xʸ.
    powf(x, y) = libm::powf, libm::pow;
    /// The sine of `x` radians.
    sin(x) = libm::sinf, libm::sin;
    /// The cosine of `x` radians.
    cos(x) = libm::cosf, libm::cos;
    /// The tangent of `x` radians.
    tan(x) = libm::tanf, libm::tan;
    /// The inverse sine.
    asin(x) = libm::asinf, libm::asin;
    /// The inverse cosine.
    acos(x) = libm::acosf, libm::acos;
    /// The inverse tangent.
    atan(x) = libm::atanf, libm::atan;
    /// The angle of the point (x, y).
    atan2(y, x) = libm::atan2f, libm::atan2;
    /// The hyperbolic sine.
    sinh(x) = libm::sinhf, libm::sinh;
    /// The hyperbolic cosine.
    cosh(x) = libm::coshf, libm::cosh;
    /// The hyperbolic tangent.
    tanh(x) = libm::tanhf, libm::tanh;
    /// The error function.
    erf(x) = libm::erff, libm::erf;
    /// 1 − erf(x), accurate for large `x`.
    erfc(x) = libm::erfcf, libm::erfc;
}

/// xⁿ by repeated squaring.
#[inline]
pub fn powi<T: Real>(x: T, n: i32) -> T {
    let (mut power, mut square, mut left) = (T::ONE, x, n.unsigned_abs());
    while left != 0 {
        if left & 1 == 1 {
            power *= square;
        }
        square *= square;
        left >>= 1;
    }
    if n < 0 {
        T::ONE / power
    } else {
        power
    }
}

/// The smaller of two numbers; NaN if either is, and `a` if they are equal.
#[inline(always)]
pub fn min<T: Number>(a: T, b: T) -> T {
    if (b < a) | b.is_nan() {
        b
    } else {
        a
    }
}

/// The larger of two numbers; NaN if either is, and `a` if they are equal.
#[inline(always)]
pub fn max<T: Number>(a: T, b: T) -> T {
    if (b > a) | b.is_nan() {
        b
    } else {
        a
    }
}

#[inline(always)]
fn abs_f32(x: f32) -> f32 {
    f32::from_bits(x.to_bits() & (u32::MAX >> 1))
}

#[inline(always)]
fn abs_f64(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & (u64::MAX >> 1))
}
