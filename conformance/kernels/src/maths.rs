use warpweft_kernels::{for_all, math, Real, View, ViewMut};

macro_rules! functions {
    (|$x:ident, $y:ident, $z:ident| $($name:literal => $value:expr,)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        /// Each row gets every function of one row of inputs.
        #[for_all(instances(f32, f64), unroll = false)]
        pub fn every_function<T: Real>(i: usize, mut out: ViewMut<T, 1>, inputs: View<[T; 3], 1>) {
            let [$x, $y, $z] = inputs[i];
            let mut columns = 0_usize..;
            $(out[columns.next().unwrap_or_default()] = $value;)*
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
    "tan" => math::tan(x),
    "asin" => math::asin(x),
    "acos" => math::acos(x),
    "atan" => math::atan(x),
    "atan2" => math::atan2(x, y),
    "sinh" => math::sinh(x),
    "cosh" => math::cosh(x),
    "tanh" => math::tanh(x),
    "erf" => math::erf(x),
    "erfc" => math::erfc(x),
    "min" => math::min(x, y),
    "max" => math::max(x, y),
}
