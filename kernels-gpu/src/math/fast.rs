//! The hardware's approximations: **the one place where bits differ between devices.**
//!
//! For `f32` on a GPU each function is one to three instructions, and takes subnormal arguments and
//! results as zero. For `f64`, and on the CPU, it is the accurate function. The errors given are a
//! GPU's, and are relative unless they say otherwise.
//!
//! ```
//! use warpweft_kernels::math::{self, fast};
//!
//! assert!(math::abs(fast::rsqrt(4.0_f32) - 0.5) < 1e-6);
//! ```

use crate::arch::approximate;
use crate::{math, Real};
use core::f64::consts::{LN_2, LOG2_E};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $approximate:expr, $accurate:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<T: Real>($($argument: T),*) -> T {
            match $approximate {
                Some(result) => result,
                None => $accurate,
            }
        }
    )*};
}

functions! {
    /// 1 / √x, within 2⁻²¹.
    rsqrt(x) = approximate::rsqrt(x), math::rsqrt(x);
    /// √x, within 2⁻²¹.
    sqrt(x) = approximate::sqrt(x), math::sqrt(x);
    /// 1 / x, within 2⁻²¹.
    recip(x) = approximate::recip(x), T::ONE / x;
    /// x / y, within 2⁻²¹ while |y| is below 2¹²⁶.
    div(x, y) = approximate::div(x, y), x / y;
    /// eˣ, within 2⁻²¹ (1 + |x| / 4).
    exp(x) = approximate::exp2(x * T::from_f64(LOG2_E)), math::exp(x);
    /// 2ˣ, within 2⁻²¹.
    exp2(x) = approximate::exp2(x), math::exp2(x);
    /// The natural logarithm, within 2⁻²¹; the error is absolute where the result is from −1 to 1.
    ln(x) = approximate::log2(x).map(|log| log * T::from_f64(LN_2)), math::ln(x);
    /// The logarithm to base 2, with the same error as [`ln`].
    log2(x) = approximate::log2(x), math::log2(x);
    /// The sine, with an absolute error of 2⁻²⁰ from −π to π, and worse further out.
    sin(x) = approximate::sin(x), math::sin(x);
    /// The cosine, with an absolute error of 2⁻²⁰ from −π to π, and worse further out.
    cos(x) = approximate::cos(x), math::cos(x);
    /// The hyperbolic tangent, within 2⁻¹⁰.
    tanh(x) = approximate::tanh(x), math::tanh(x);
    /// xʸ for a positive `x`, as `exp2(y * log2(x))`.
    powf(x, y) = approximate::log2(x).and_then(|log| approximate::exp2(y * log)), math::powf(x, y);
}
