use warpweft::{Array, Device, Result};
use warpweft_conformance::{GPU, Random};
use warpweft_conformance_kernels::complex::*;
use warpweft_kernels::{Compiled, Complex, Real};

cases![independent_values, same_bits_as_the_host on GPU, extremes, edges_are_those_of_c99, reductions];

fn evaluate<T: Real>(device: &Device, z: &[Complex<T>], w: Complex<T>) -> Result<Vec<[Complex<T>; 9]>>
where
    FunctionsKernel<T>: Compiled,
{
    let (mut out, z) = (Array::zeros(device, z.len())?, Array::from_slice(device, z.len(), z)?);
    device.run(functions::<T>, z.len(), (&mut out, &z, w))?;
    out.to_vec()
}

fn independent_values(device: &Device) -> Result<()> {
    // From Python's cmath.
    let expected = [
        (0.5625, 3.0625),
        (-0.5342465753424658, -0.4246575342465753),
        (0.32228711866232346, 1.1635587595199748),
        (0.20963237074155633, 0.1952927744725172),
        (0.3768859011881901, 2.601173153319209),
        (0.01628332994097293, -0.322409932831264),
        (-0.49218822996896255, 1.231981015149124),
        (-1.2286345240950955, 0.2592948545511628),
        (0.40824259187796885, 0.7803659308458533),
    ];
    let found = evaluate(device, &[Complex::new(-1.25, 0.75)], Complex::new(0.75, -2.0))?;
    for (found, (re, im)) in found[0].into_iter().zip(expected) {
        assert!((found - Complex::new(re, im)).abs() < 1e-15, "{found} is not {re}, {im}");
    }
    Ok(())
}

fn same_bits_as_the_host(device: &Device) -> Result<()> {
    fn check<T: Real>(device: &Device) -> Result<()>
    where
        FunctionsKernel<T>: Compiled,
    {
        let mut random = Random(2);
        let mut part = || T::from_f64(9.0 * random.signed());
        let z: Vec<_> = (0..500).map(|_| Complex::new(part(), part())).collect();
        assert_eq!(evaluate(device, &z, z[0])?, evaluate(&Device::cpu(), &z, z[0])?);
        Ok(())
    }
    check::<f32>(device)?;
    check::<f64>(device)
}

fn extremes(device: &Device) -> Result<()> {
    let (huge, tiny) = (Complex::new(1e300, 1e300), f64::from_bits(1));
    let z = [(-4.0, 0.0), (-4.0, -0.0), (0.0, 0.0), (f64::MAX, 0.0), (tiny, 0.0), (1e300, 1e300)];
    let found = evaluate(device, &z.map(|(re, im)| Complex::new(re, im)), huge)?;
    let roots = [(0.0, 2.0), (0.0, -2.0), (0.0, 0.0), (f64::MAX.sqrt(), 0.0), (tiny.sqrt(), 0.0)];
    for (found, (re, im)) in found.iter().zip(roots) {
        assert_eq!(found[2], Complex::new(re, im));
    }
    assert_eq!(found[3][3], Complex::from(f64::INFINITY));
    assert_eq!(found[5][1], Complex::ONE);
    Ok(())
}

/// Annex G's values, and results that are in range though the way to them is not.
fn edges_are_those_of_c99(device: &Device) -> Result<()> {
    const INFINITY: f64 = f64::INFINITY;
    let [quotient, sqrt, exp, ln, inverse_cube, sin] = [1, 2, 3, 4, 5, 7];
    let at = |re, im, w| Ok::<_, warpweft::Error>(evaluate(device, &[Complex::new(re, im)], w)?[0]);
    let near = |found: f64, expected: f64| {
        assert!((found / expected - 1.0).abs() < 1e-12, "{found:e}, not {expected:e}")
    };
    let pole = at(-1.0, 0.0, Complex::ZERO)?[quotient];
    assert_eq!((pole.re, at(pole.re, pole.im, Complex::ONE)?[exp]), (-INFINITY, Complex::ZERO));
    assert_eq!(at(1.0, 1.0, Complex::new(INFINITY, 1.0))?[quotient], Complex::ZERO);
    assert_eq!(at(f64::NAN, INFINITY, Complex::ONE)?[sqrt], Complex::new(INFINITY, INFINITY));
    assert_eq!(at(0.0, 800.0, Complex::ONE)?[sin], Complex::new(0.0, INFINITY));
    near(at(1.0, 1e-12, Complex::ONE)?[ln].re, 5e-25);
    near(at(1.5e308, 1.5e308, Complex::ONE)?[ln].re, 1.5e308_f64.ln() + 0.5 * std::f64::consts::LN_2);
    near(at(710.0, 1.5, Complex::ONE)?[exp].re, (710.0 + 1.5_f64.cos().ln()).exp());
    near(at(2_f64.powi(342), 0.0, Complex::ONE)?[inverse_cube].re, f64::MIN_POSITIVE / 16.0);
    assert_eq!(warpweft_kernels::math::powi(2.0, -1024), f64::MIN_POSITIVE / 4.0);
    Ok(())
}

fn reductions(device: &Device) -> Result<()> {
    // The product of x − ω over the n-th roots of unity is xⁿ − 1.
    let (sum, product) = device.run(roots_of_unity, 20, (20.0,))?;
    assert!(sum.abs() < 1e-14 && (product - 1_048_575.0).abs() < 1e-8, "{sum}, {product}");
    Ok(())
}
