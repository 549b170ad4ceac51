//! Maths for `f32` and `f64` that gives the same bits on every device.
//!
//! These are free functions because `x.exp()` on the CPU would call the system's library, whose
//! last bit differs between machines. A kernel that calls such a method does not build for the GPU.
//! `a * b + c` is never fused: say [`mul_add`] for that.
//!
//! All are built from operations that IEEE 754 defines exactly. They are as accurate as CUDA's over the
//! whole range, and treat zeros, infinities and NaN as C99 does. [`fast`] trades all that for speed.
//!
//! ```
//! use warpweft_kernels::math;
//!
//! assert_eq!(math::sqrt(2.25_f32), 1.5);
//! assert!(math::abs(math::ln(math::exp(3.0_f64)) - 3.0) < 1e-15);
//! ```

mod coefficients;
mod erf;
mod exact;
mod exp;
pub mod fast;
mod float;
mod gamma;
mod hyperbolic;
mod inverse_trig;
mod ln;
mod power;
mod quadrant;
mod roots;
mod trig;
mod wide;

use crate::{arch, Number, Real};
pub use power::powi;
pub(crate) use sealed::Functions;

/// Each function is one generic path, or a path for `f32` and one for `f64`.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) -> $result:ty = $($path:path),+;)*) => {
        mod sealed {
            pub trait Functions<T> {
                $(fn $name(arguments: [T; [$(stringify!($argument)),*].len()]) -> $result;)*
            }
        }

        const _: () = {
            type T = f32;
            impl Functions<T> for T {$(
                #[inline(always)]
                fn $name([$($argument),*]: [T; [$(stringify!($argument)),*].len()]) -> $result {
                    first!($($path),+)($($argument),*)
                }
            )*}
        };

        const _: () = {
            type T = f64;
            impl Functions<T> for T {$(
                #[inline(always)]
                fn $name([$($argument),*]: [T; [$(stringify!($argument)),*].len()]) -> $result {
                    last!($($path),+)($($argument),*)
                }
            )*}
        };

        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name<T: Real>($($argument: T),*) -> $result {
                <T as Functions<T>>::$name([$($argument),*])
            }
        )*
    };
}

macro_rules! first {
    ($first:path $(, $last:path)?) => {
        $first
    };
}

macro_rules! last {
    ($only:path) => {
        $only
    };
    ($first:path, $last:path) => {
        $last
    };
}

functions! {
    /// |x|.
    abs(x) -> T = arch::float::abs_f32, arch::float::abs_f64;
    /// The magnitude of `x` with the sign of `sign`.
    copysign(x, sign) -> T = exact::copysign;
    /// √x, correctly rounded.
    sqrt(x) -> T = arch::sqrt_f32, arch::sqrt_f64;
    /// 1 / √x.
    rsqrt(x) -> T = roots::rsqrt;
    /// ∛x.
    cbrt(x) -> T = roots::cbrt;
    /// √(x² + y²) without overflow on the way.
    hypot(x, y) -> T = roots::hypot;
    /// x y + z with one rounding.
    mul_add(x, y, z) -> T = arch::mul_add_f32, arch::mul_add_f64;
    /// The largest whole number not above `x`.
    floor(x) -> T = arch::floor_f32, arch::floor_f64;
    /// The smallest whole number not below `x`.
    ceil(x) -> T = arch::ceil_f32, arch::ceil_f64;
    /// `x` without its fraction.
    trunc(x) -> T = arch::trunc_f32, arch::trunc_f64;
    /// The nearest whole number, halves away from zero.
    round(x) -> T = exact::round;
    /// The remainder of x / y with the sign of `x`, exact.
    rem(x, y) -> T = exact::rem;
    /// eˣ.
    exp(x) -> T = exp::exp;
    /// 2ˣ.
    exp2(x) -> T = exp::exp2;
    /// eˣ − 1, accurate near 0.
    exp_m1(x) -> T = exp::exp_m1;
    /// The natural logarithm.
    ln(x) -> T = ln::ln;
    /// ln(1 + x), accurate near 0.
    ln_1p(x) -> T = ln::ln_1p;
    /// The logarithm to base 2.
    log2(x) -> T = ln::log2;
    /// The logarithm to base 10.
    log10(x) -> T = ln::log10;
    /// xʸ.
    powf(x, y) -> T = power::powf;
    /// The sine of `x` radians.
    sin(x) -> T = trig::sin;
    /// The cosine of `x` radians.
    cos(x) -> T = trig::cos;
    /// The sine and the cosine, with the bits of [`sin`] and [`cos`], for little more than the cost of one.
    sin_cos(x) -> (T, T) = trig::sin_cos;
    /// The tangent of `x` radians.
    tan(x) -> T = trig::tan;
    /// The inverse sine.
    asin(x) -> T = inverse_trig::asin;
    /// The inverse cosine.
    acos(x) -> T = inverse_trig::acos;
    /// The inverse tangent.
    atan(x) -> T = inverse_trig::atan;
    /// The angle of the point (x, y).
    atan2(y, x) -> T = inverse_trig::atan2;
    /// The hyperbolic sine.
    sinh(x) -> T = hyperbolic::sinh;
    /// The hyperbolic cosine.
    cosh(x) -> T = hyperbolic::cosh;
    /// The hyperbolic tangent.
    tanh(x) -> T = hyperbolic::tanh_f32, hyperbolic::tanh_f64;
    /// The inverse hyperbolic sine.
    asinh(x) -> T = hyperbolic::asinh;
    /// The inverse hyperbolic cosine.
    acosh(x) -> T = hyperbolic::acosh;
    /// The inverse hyperbolic tangent.
    atanh(x) -> T = hyperbolic::atanh;
    /// The error function.
    erf(x) -> T = erf::erf;
    /// 1 − erf(x), accurate for large `x`.
    erfc(x) -> T = erf::erfc;
    /// Γ(x), which is (x − 1)! for a whole `x`.
    gamma(x) -> T = gamma::gamma;
    /// ln |Γ(x)|.
    ln_gamma(x) -> T = gamma::ln_gamma;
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
