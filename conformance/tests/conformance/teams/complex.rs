use warpweft::{Array, Device, Result};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::complex::*;
use warpweft_kernels::{Compiled, Complex, Real};

cases![independent_values, same_bits_as_the_host, extremes, reductions];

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

fn reductions(device: &Device) -> Result<()> {
    // The product of x − ω over the n-th roots of unity is xⁿ − 1.
    let (sum, product) = device.run(roots_of_unity, 20, (20.0,))?;
    assert!(sum.abs() < 1e-14 && (product - 1_048_575.0).abs() < 1e-8, "{sum}, {product}");
    Ok(())
}
