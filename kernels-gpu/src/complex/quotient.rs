//! Division.

use super::Complex;
use crate::arch::float::rarely;
use crate::{math, Real};

#[inline(always)]
pub fn quotient<T: Real>(z: Complex<T>, w: Complex<T>) -> Complex<T> {
    let (above, below) = (size(z), size(w));
    if (is_moderate(above) | (above == T::ZERO)) & is_moderate(below) {
        return by_smith(z, w);
    }
    rarely();
    let is_finite = |z: Complex<T>| size(z) < T::GREATEST;
    if below == T::ZERO {
        z * math::copysign(T::GREATEST, w.re)
    } else if is_infinite(z) & is_finite(w) {
        direction(z) * w.conj() * T::GREATEST
    } else if is_infinite(w) & is_finite(z) {
        z * T::from_f64(0.5) * direction(w).conj() * T::ZERO
    } else {
        let (up, down) = (moderating(above), moderating(below));
        by_smith(z * up, w * down) * (down / up)
    }
}

/// Smith's method, which squares nothing.
#[inline(always)]
fn by_smith<T: Real>(z: Complex<T>, w: Complex<T>) -> Complex<T> {
    let (z, w) = if math::abs(w.re) >= math::abs(w.im) {
        (z, w)
    } else {
        (Complex::new(z.im, -z.re), Complex::new(w.im, -w.re))
    };
    let ratio = w.im / w.re;
    Complex::new(z.re + z.im * ratio, z.im - z.re * ratio) / (w.re + w.im * ratio)
}

/// The larger part's magnitude, or NaN.
#[inline(always)]
pub fn size<T: Real>(z: Complex<T>) -> T {
    math::max(math::abs(z.re), math::abs(z.im))
}

/// Whether it is so far from the ends of the range that sums neither overflow nor lose digits.
#[inline(always)]
pub fn is_moderate<T: Real>(size: T) -> bool {
    let limit = T::from_f64(if core::mem::size_of::<T>() == 4 { 1e30 } else { 1e290 });
    (size < limit) & (size > T::ONE / limit)
}

/// An even power of two that makes a finite number of this size moderate.
#[inline(always)]
pub fn moderating<T: Real>(size: T) -> T {
    let small = T::EPSILON * T::EPSILON;
    match is_moderate(size) {
        true => T::ONE,
        false if size > T::ONE => small,
        false => T::ONE / small,
    }
}

#[inline(always)]
fn is_infinite<T: Real>(z: Complex<T>) -> bool {
    (math::abs(z.re) == T::GREATEST) | (math::abs(z.im) == T::GREATEST)
}

/// ±1 for each infinite part, and ±0 for the other.
#[inline(always)]
fn direction<T: Real>(z: Complex<T>) -> Complex<T> {
    let part = |x: T| math::copysign(if math::abs(x) == T::GREATEST { T::ONE } else { T::ZERO }, x);
    Complex::new(part(z.re), part(z.im))
}
