use warpweft_kernels::math::{self, fast};
use warpweft_kernels::{for_all, ArgMax, Philox, Real, View, ViewMut};

macro_rules! functions {
    (|$x:ident, $y:ident, $z:ident| $($name:literal => $value:expr,)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        /// Each row gets every function of one row of inputs.
        #[for_all(instances(f32, f64))]
        pub fn every_function<T: Real>(i: usize, mut out: ViewMut<T, 1>, inputs: View<[T; 3], 1>) {
            let [$x, $y, $z] = inputs[i];
            let mut columns = 0_usize..;
            $(out[columns.next().unwrap_or_default()] = $value;)*
        }

        /// The function at a place in [`NAMES`].
        #[inline(never)]
        fn one_function<T: Real>(function: usize, $x: T, $y: T, $z: T) -> T {
            let mut columns = 0_usize..;
            $(if columns.next() == Some(function) {
                return $value;
            })*
            panic!("no such function")
        }
    };
}

functions! {
    |x, y, z|
    "x * y + z" => x * y + z,
    "x / y" => x / y,
    "abs" => math::abs(x),
    "copysign" => math::copysign(x, y),
    "sqrt" => math::sqrt(x),
    "rsqrt" => math::rsqrt(x),
    "cbrt" => math::cbrt(x),
    "hypot" => math::hypot(x, y),
    "mul_add" => math::mul_add(x, y, z),
    "floor" => math::floor(x),
    "ceil" => math::ceil(x),
    "trunc" => math::trunc(x),
    "round" => math::round(x),
    "rem" => math::rem(x, y),
    "exp" => math::exp(x),
    "exp2" => math::exp2(x),
    "exp_m1" => math::exp_m1(x),
    "ln" => math::ln(x),
    "ln_1p" => math::ln_1p(x),
    "log2" => math::log2(x),
    "log10" => math::log10(x),
    "powf" => math::powf(x, y),
    "powi" => math::powi(x, -5),
    "sin" => math::sin(x),
    "cos" => math::cos(x),
    "sin_cos.0" => math::sin_cos(x).0,
    "sin_cos.1" => math::sin_cos(x).1,
    "tan" => math::tan(x),
    "asin" => math::asin(x),
    "acos" => math::acos(x),
    "atan" => math::atan(x),
    "atan2" => math::atan2(x, y),
    "sinh" => math::sinh(x),
    "cosh" => math::cosh(x),
    "tanh" => math::tanh(x),
    "asinh" => math::asinh(x),
    "acosh" => math::acosh(x),
    "atanh" => math::atanh(x),
    "erf" => math::erf(x),
    "erfc" => math::erfc(x),
    "gamma" => math::gamma(x),
    "ln_gamma" => math::ln_gamma(x),
    "min" => math::min(x, y),
    "max" => math::max(x, y),
}

/// The worst error of an `f32` function beside the `f64` one, in ulp, over every `stride`th bit pattern.
/// `has_zeros` is for `ln_gamma`, whose error among its negative zeros is in ulp of at least 1.
#[for_all(reduce = ArgMax)]
pub fn worst_single(i: usize, stride: usize, function: usize, has_zeros: u32) -> f64 {
    let x = f32::from_bits((i * stride) as u32);
    // A second argument: any number, one near the first, or a power that stays in range.
    let signed = 2.0 * Philox::new(1, i as u64).uniform::<f32>() - 1.0;
    let y = match i % 3 {
        0 => f32::from_bits((i as u32).wrapping_mul(0x9e37_79b9)),
        1 => 4.0 * signed * x,
        _ => 150.0 * signed / math::log2(math::abs(x)),
    };
    // A NaN's sign is the device's own choice.
    let y = if y.is_nan() { f32::NAN } else { y };
    let got = one_function(function, x, y, 0.0);
    let exact = one_function(function, f64::from(x), f64::from(y), 0.0);
    if got.is_nan() || exact.is_nan() {
        return if got.is_nan() == exact.is_nan() { 0.0 } else { f64::INFINITY };
    }
    // ∞ counts as the number after the greatest.
    let beyond = math::powi(2.0, 128);
    let limited = |value: f64| math::copysign(math::min(math::abs(value), beyond), value);
    let (got, exact) = (limited(f64::from(got)), limited(exact));
    let among_zeros = has_zeros != 0 && (-10.001..-2.264).contains(&x);
    let least = if among_zeros { 1.0 } else { f64::from(f32::MIN_POSITIVE) };
    let binade = f64::from_bits(math::max(math::abs(exact), least).to_bits() >> 52 << 52);
    math::abs(got - exact) / (binade * f64::from(f32::EPSILON))
}

/// Every function of `math::fast`, of a positive `x` and any `y`.
#[for_all]
pub fn approximations(i: usize, out: &mut [f32; 12], inputs: View<[f32; 2], 1>) {
    let [x, y] = inputs[i];
    *out = [
        fast::rsqrt(x),
        fast::sqrt(x),
        fast::recip(x),
        fast::div(y, x),
        fast::exp(y),
        fast::exp2(y),
        fast::ln(x),
        fast::log2(x),
        fast::sin(y),
        fast::cos(y),
        fast::tanh(y),
        fast::powf(x, y),
    ];
}
