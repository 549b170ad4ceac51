use super::{column, evaluate, same};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use warpweft::{Device, Result};
use warpweft_conformance_kernels::maths::{EveryFunctionKernel, NAMES};
use warpweft_kernels::{Compiled, Real, math};

/// By the system's library, or by `libm` where Rust has no binding to that.
fn expected(name: &str, [x, y, z]: [f64; 3]) -> f64 {
    match name {
        "x * y + z" => x * y + z,
        "x / y" => x / y,
        "abs" => x.abs(),
        "copysign" => x.copysign(y),
        "sqrt" => x.sqrt(),
        "rsqrt" => 1.0 / x.sqrt(),
        "cbrt" => x.cbrt(),
        "hypot" => x.hypot(y),
        "mul_add" => x.mul_add(y, z),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "round" => x.round(),
        "rem" => x % y,
        "exp" => x.exp(),
        "exp2" => x.exp2(),
        "exp_m1" => x.exp_m1(),
        "ln" => x.ln(),
        "ln_1p" => x.ln_1p(),
        "log2" => x.log2(),
        "log10" => x.log10(),
        "powf" => x.powf(y),
        "powi" => x.powf(-5.0),
        "sin" | "sin_cos.0" => x.sin(),
        "cos" | "sin_cos.1" => x.cos(),
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        "atan2" => x.atan2(y),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "tanh" => x.tanh(),
        "asinh" => libm::asinh(x),
        "acosh" if x < 1.0 => f64::NAN,
        "acosh" => libm::acosh(x),
        "atanh" => libm::atanh(x),
        "erf" => libm::erf(x),
        "erfc" => libm::erfc(x),
        "gamma" => libm::tgamma(x),
        "ln_gamma" => libm::lgamma(x),
        "min" | "max" if x.is_nan() || y.is_nan() => f64::NAN,
        "min" if y < x => y,
        "max" if y > x => y,
        "min" | "max" => x,
        _ => panic!("no reference for `{name}`"),
    }
}

/// Zeros, infinities and NaN must match exactly, and other results within `epsilons`.
fn compare<T: Real>(device: &Device, inputs: &[[T; 3]], epsilons: f64) -> Result<()>
where
    EveryFunctionKernel<T>: Compiled,
{
    for (input, row) in inputs.iter().zip(evaluate(device, inputs)?) {
        for (name, got) in NAMES.iter().zip(row) {
            let expected = T::from_f64(expected(name, input.map(T::to_f64))).to_f64();
            let ordinary = expected.is_finite() && expected != 0.0;
            let near = (got.to_f64() - expected).abs() <= epsilons * T::EPSILON.to_f64() * expected.abs();
            assert!(
                same(got.to_f64(), expected) || (ordinary && near),
                "{name} of {input:?} is {got:?}, not {expected:?}"
            );
        }
    }
    Ok(())
}

pub fn values_are_right(device: &Device) -> Result<()> {
    compare(device, &[[0.5, -0.3, 3.0]], 2.0)
}

pub fn special_values_follow_c99(device: &Device) -> Result<()> {
    fn pairs<T: Real>(least: T, least_normal: T, greatest: T) -> Vec<[T; 3]> {
        let ordinary =
            [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 200.0, 2001.0, 1e22, f64::INFINITY, f64::NAN].map(T::from_f64);
        let sizes = ordinary.into_iter().chain([least, least_normal, greatest]);
        let edges: Vec<T> = sizes.flat_map(|size| [size, -size]).collect();
        edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y, -T::ZERO])).collect()
    }
    compare(device, &pairs(f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX), 4.0)?;
    compare(device, &pairs(f64::from_bits(1), f64::MIN_POSITIVE, f64::MAX), 4.0)
}

pub fn exact_results_are_exact(device: &Device) -> Result<()> {
    exact_results::<f32>(device)?;
    exact_results::<f64>(device)
}

fn exact_results<T: Real>(device: &Device) -> Result<()>
where
    EveryFunctionKernel<T>: Compiled,
{
    let mut cases = vec![
        ("exp", 0.0, 0.0, 1.0),
        ("cos", 0.0, 0.0, 1.0),
        ("cosh", 0.0, 0.0, 1.0),
        ("erfc", 0.0, 0.0, 1.0),
        ("erf", 7.0, 0.0, 1.0),
        ("tanh", 30.0, 0.0, 1.0),
        ("sin", FRAC_PI_2, 0.0, 1.0),
        ("cos", PI, 0.0, -1.0),
        ("asin", 1.0, 0.0, FRAC_PI_2),
        ("acos", -1.0, 0.0, PI),
        ("atan", 1.0, 0.0, FRAC_PI_4),
        ("atan2", 1.0, 1.0, FRAC_PI_4),
        ("atan2", 1.0, 0.0, FRAC_PI_2),
        ("atan2", 0.0, -1.0, PI),
    ];
    for n in 1..=10_u32 {
        let [ten, three, factorial] =
            [10_u64.pow(n), 3_u64.pow(n), (1..=u64::from(n)).product()].map(|whole| whole as f64);
        let n = f64::from(n);
        cases.extend([("log10", ten, 0.0, n), ("powf", 10.0, n, ten), ("powf", 3.0, n, three)]);
        cases.push(("gamma", n + 1.0, 0.0, factorial));
    }
    for n in -149..=127 {
        let (n, power) = (f64::from(n), f64::from_bits(((1023 + n) as u64) << 52));
        cases.extend([("exp2", n, 0.0, power), ("log2", power, 0.0, n), ("powf", 2.0, n, power)]);
        cases.extend((n % 2.0 == 0.0).then(|| ("rsqrt", power, 0.0, 1.0 / power.sqrt())));
    }
    for n in (1..=255).map(f64::from) {
        cases.extend([("cbrt", -n * n * n, 0.0, -n), ("hypot", 3.0 * n, 4.0 * n, 5.0 * n)]);
        cases.extend([("powf", n, 2.0, n * n), ("powf", n * n, 0.5, n), ("powf", n / 7.0, 1.0, n / 7.0)]);
    }
    let inputs: Vec<_> = cases.iter().map(|&(_, x, y, _)| [x, y, 0.0].map(T::from_f64)).collect();
    for ((name, x, y, exact), row) in cases.into_iter().zip(evaluate(device, &inputs)?) {
        assert_eq!(row[column(name)], T::from_f64(exact), "{name} of {x} and {y}");
    }
    Ok(())
}

pub fn whole_powers_stay_in_range(_: &Device) -> Result<()> {
    assert_eq!(math::powi(2.0, -1024), f64::MIN_POSITIVE / 4.0);
    assert_eq!(math::powi(2.0, -1074), f64::from_bits(1));
    assert_eq!(math::powi(-2.0, -149), -f32::from_bits(1));
    assert_eq!(math::powi(0.5, -1023), math::powi(2.0_f64, 1023));
    assert_eq!(math::powi(0.5, -1024), f64::INFINITY);
    assert_eq!([1.0, -1.0, 2.0, 0.5].map(|x| math::powi(x, i32::MIN)), [1.0, 1.0, 0.0, f64::INFINITY]);
    assert_eq!([f64::NAN, 0.0, f64::INFINITY].map(|x| math::powi(x, 0)), [1.0; 3]);
    Ok(())
}
