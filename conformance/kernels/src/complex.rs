use warpweft_kernels::{for_all, Complex, Product, Real, Sum, View};

#[for_all(unroll = false, instances(f32, f64))]
pub fn functions<T: Real>(i: usize, out: &mut [Complex<T>; 9], z: View<Complex<T>, 1>, w: Complex<T>) {
    let z = z[i];
    *out = [z * w, z / w, z.sqrt(), z.exp(), z.ln(), z.powi(-3), z.powf(w.re), z.sin(), z.cos()];
}

#[for_all(unroll = false, reduce = (Sum, Product))]
pub fn roots_of_unity(k: usize, n: f64) -> (Complex<f64>, Complex<f64>) {
    let root = Complex::cis(core::f64::consts::TAU * k as f64 / n);
    (root, 2.0 - root)
}
