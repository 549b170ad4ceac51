//! Roots of unity, computed in `f64` on the host.

use std::f64::consts::FRAC_PI_2;
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::{Array, Device, Result};

pub type Table<T> = Array<Complex<T>, 1>;

/// e^(−2πi `power`/`order`). Whole quarter turns are taken out exactly.
pub fn root(power: usize, order: usize) -> Complex<f64> {
    let (quarters, order) = (4 * power as i128, order as i128);
    let whole = (quarters + order / 2) / order;
    let rest = Complex::cis(-FRAC_PI_2 * ((quarters - whole * order) as f64 / order as f64));
    (0..whole % 4).fold(rest, |z, _| Complex::new(z.im, -z.re))
}

pub fn table<T: Real>(
    device: &Device,
    len: usize,
    entry: &dyn Fn(usize) -> Complex<f64>,
) -> Result<Table<T>> {
    Array::from_fn(device, len, |at| {
        let Complex { re, im } = entry(at);
        Complex::new(T::from_f64(re), T::from_f64(im))
    })
}
