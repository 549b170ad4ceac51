use super::{column, evaluate};
use warpweft::{Array, Device, Result};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::maths::{approximations, worst_single};

/// The most ulp from the exact value, in `f32` and `f64`, as docs/maths.md gives them.
const BOUNDS: [(&str, f64, f64); 28] = [
    ("rsqrt", 1.0, 1.0),
    ("cbrt", 1.0, 1.0),
    ("hypot", 2.0, 2.0),
    ("exp", 1.0, 1.0),
    ("exp2", 1.0, 1.0),
    ("exp_m1", 1.0, 1.0),
    ("ln", 1.0, 1.0),
    ("ln_1p", 1.0, 1.0),
    ("log2", 1.0, 1.0),
    ("log10", 1.0, 1.0),
    ("powf", 2.0, 2.0),
    ("sin", 2.0, 2.0),
    ("cos", 2.0, 2.0),
    ("tan", 2.0, 2.0),
    ("asin", 2.0, 2.0),
    ("acos", 2.0, 2.0),
    ("atan", 2.0, 2.0),
    ("atan2", 2.0, 2.0),
    ("sinh", 1.0, 1.0),
    ("cosh", 1.0, 1.0),
    ("tanh", 2.0, 1.0),
    ("asinh", 2.0, 2.0),
    ("acosh", 3.0, 3.0),
    ("atanh", 2.0, 2.0),
    ("erf", 2.0, 2.0),
    ("erfc", 4.0, 4.0),
    ("gamma", 4.0, 4.0),
    ("ln_gamma", 5.0, 4.0),
];

/// Prints each function's worst error, and then fails if any is above its bound.
fn judge(worst: &[(&str, f64, f64, f64)]) {
    for (name, x, error, _) in worst {
        println!("{name:<9} {error:.3} ulp at {x:e}");
    }
    let wrong: Vec<_> = worst.iter().filter(|(_, _, error, bound)| error.is_nan() || error > bound).collect();
    assert!(wrong.is_empty(), "function, argument, error and bound: {wrong:?}");
}

/// The distance from a finite number to the next larger in magnitude.
fn ulp(x: f64) -> f64 {
    x.abs().next_up() - x.abs()
}

pub fn doubles_are_within_their_bounds(device: &Device) -> Result<()> {
    let mut lines = include_str!("references.txt").lines().peekable();
    let mut worst = Vec::new();
    for (name, _, bound) in BOUNDS {
        assert_eq!(lines.next(), Some(name));
        let references: Vec<Vec<f64>> = std::iter::from_fn(|| lines.next_if(|line| line.contains(' ')))
            .map(|line| line.split(' ').map(|word| word.parse().expect("a number")).collect())
            .collect();
        let inputs: Vec<_> = references.iter().map(|line| [line[0], line[1], 0.0]).collect();
        let errors = references.iter().zip(evaluate(device, &inputs)?).map(|(line, row)| {
            let (x, nearest, above) = (line[0], line[2], line[3]);
            let among_zeros = name == "ln_gamma" && (-23.0001..-2.2637).contains(&x);
            let unit = ulp(if among_zeros { nearest.abs().max(1.0) } else { nearest });
            let error = ((row[column(name)] - nearest) / ulp(nearest) - above) * (ulp(nearest) / unit);
            (name, x, error.abs(), bound)
        });
        worst.push(errors.max_by(|a, b| a.2.total_cmp(&b.2)).expect("some references"));
    }
    judge(&worst);
    Ok(())
}

fn singles(device: &Device, stride: usize) -> Result<()> {
    let exact = ["abs", "floor", "ceil", "trunc", "round", "rem"].map(|name| (name, 0.0));
    let mut worst = Vec::new();
    for (name, bound) in
        BOUNDS.map(|(name, bound, _)| (name, bound)).into_iter().chain(exact).chain([("sqrt", 0.5)])
    {
        let arguments = (stride, column(name), u32::from(name == "ln_gamma"));
        let (i, error) =
            device.run(worst_single, (1_usize << 32) / stride, arguments)?.expect("some arguments");
        worst.push((name, f64::from(f32::from_bits((i * stride) as u32)), error, bound));
    }
    judge(&worst);
    Ok(())
}

pub fn sampled_singles_are_within_their_bounds(device: &Device) -> Result<()> {
    singles(device, 40_009)
}

pub fn large_every_single_is_within_its_bound(device: &Device) -> Result<()> {
    singles(device, 1)
}

/// Against the system's library, with the bounds in the documentation of `math::fast`.
pub fn approximations_are_within_their_bounds(device: &Device) -> Result<()> {
    let (mut random, n) = (Random(7), 1 << 14);
    let mut draw = |i: usize| {
        let (binades, reach) = [(1.0, 3.0), (30.0, 3.0), (1.0, 80.0)][i % 3];
        [(binades * random.signed()).exp2() as f32, (reach * random.signed()) as f32]
    };
    let inputs: Vec<_> = (0..n).map(&mut draw).collect();
    let mut out = Array::<[f32; 12], 1>::zeros(device, n)?;
    device.run(approximations, n, (&mut out, &Array::from_slice(device, n, &inputs)?))?;
    for (input, row) in inputs.iter().zip(out.to_vec()?) {
        let [x, y] = input.map(f64::from);
        // Errors are in units of 2⁻²¹.
        let relative = |exact: f64, units: f64| (exact, units * exact.abs());
        let logarithm = |exact: f64| (exact, exact.abs().max(1.0));
        let wave = |exact: f64| (exact, if y.abs() < std::f64::consts::PI { 2.0 } else { 100.0 });
        let expected = [
            relative(1.0 / x.sqrt(), 1.0),
            relative(x.sqrt(), 1.0),
            relative(1.0 / x, 1.0),
            relative(y / x, 1.0),
            relative(y.exp(), 1.0 + y.abs() / 4.0),
            relative(y.exp2(), 1.0),
            logarithm(x.ln()),
            logarithm(x.log2()),
            wave(y.sin()),
            wave(y.cos()),
            relative(y.tanh(), 2048.0),
            relative(x.powf(y), 1.0 + y.abs() * logarithm(x.log2()).1),
        ];
        for (place, (got, (exact, units))) in row.into_iter().zip(expected).enumerate() {
            let error = (f64::from(got) - exact).abs() * f64::from(1 << 21);
            assert!(error <= units, "function {place} of {input:?} is {got}, not {exact}");
        }
    }
    Ok(())
}
