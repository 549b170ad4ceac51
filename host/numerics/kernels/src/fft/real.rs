//! Between the half spectrum of a real line and the complex transform that stands for it.
//!
//! A real line of even length `2h` is transformed as `h` complex numbers. `roots[k]` is the root of
//! unity for `k/2h` of a circle.

use super::butterfly::times_minus_i;
use warpweft_kernels::{for_all, Complex, Real, View};

/// Separates the spectra of the even and the odd samples, and merges them as one more stage would.
#[inline(always)]
pub fn untangle<T: Real>(value: Complex<T>, opposite: Complex<T>, root: Complex<T>) -> Complex<T> {
    (value + opposite.conj() + times_minus_i(root * (value - opposite.conj()))) * T::from_f64(0.5)
}

/// Element `k` of the transform of the pairs, from frequencies `k` and `h − k`.
#[inline(always)]
pub fn joined<T: Real>(k: usize, value: Complex<T>, opposite: Complex<T>, root: Complex<T>) -> Complex<T> {
    untangle(as_real_lines_have(k, value).conj(), as_real_lines_have(k, opposite).conj(), root).conj()
}

/// Frequency 0 and its opposite have no imaginary part.
#[inline(always)]
fn as_real_lines_have<T: Real>(k: usize, value: Complex<T>) -> Complex<T> {
    Complex::new(value.re, if k == 0 { T::ZERO } else { value.im })
}

/// Frequencies 0 to `h` of real lines of length `2h`, from the transforms of their `pairs`.
#[for_all(instances(f32, f64), unroll = false)]
pub fn fft_split<T: Real>(
    [line, k]: [usize; 2],
    frequency: &mut Complex<T>,
    pairs: View<Complex<T>, 2>,
    roots: View<Complex<T>, 1>,
) {
    let h = pairs.shape()[1];
    let (at, opposite) = if k == 0 || k == h { (0, 0) } else { (k, h - k) };
    *frequency = untangle(pairs[[line, at]], pairs[[line, opposite]], roots[k]);
}

/// The inverse of [`fft_split`] for real lines of an even `len`, and for an odd one their whole
/// spectrum.
#[for_all(instances(f32, f64), unroll = false)]
pub fn fft_join<T: Real>(
    [line, k]: [usize; 2],
    element: &mut Complex<T>,
    spectrum: View<Complex<T>, 2>,
    roots: View<Complex<T>, 1>,
    len: usize,
) {
    let h = len / 2;
    *element = if len & 1 == 0 {
        joined(k, spectrum[[line, k]], spectrum[[line, h - k]], roots[k])
    } else if k <= h {
        as_real_lines_have(k, spectrum[[line, k]])
    } else {
        spectrum[[line, len - k]].conj()
    };
}
