//! The discrete Fourier transform as it is defined, in `f64`.

use std::f64::consts::TAU;
use std::ops::Range;
use warpweft_conformance::Random;
use warpweft_kernels::{Complex, Real};

pub type Value = Complex<f64>;

/// Past this many terms in all, only some frequencies are checked.
const TERMS: usize = 200_000;

pub fn widen<T: Real>(values: &[Complex<T>]) -> Vec<Value> {
    values.iter().map(|value| Complex::new(value.re.to_f64(), value.im.to_f64())).collect()
}

pub fn norm(values: &[Value]) -> f64 {
    values.iter().map(|value| value.norm_sqr()).sum::<f64>().sqrt()
}

/// The error allowed in a transform of `len` elements, relative to the result's typical size.
pub fn tolerance<T: Real>(len: usize) -> f64 {
    T::EPSILON.to_f64() * (4.0 + 1.5 * (len.max(1) as f64).log2())
}

#[track_caller]
pub fn assert_near(got: &[Value], expected: &[Value], tolerance: f64, what: &str) {
    assert_eq!(got.len(), expected.len(), "{what}");
    let errors: Vec<_> = got.iter().zip(expected).map(|(&got, &expected)| got - expected).collect();
    let (error, size) = (norm(&errors), norm(expected));
    assert!(error <= tolerance * size, "{what}: an error of {error:e} in a norm of {size:e}");
}

fn pairwise(range: Range<usize>, term: &dyn Fn(usize) -> Value) -> Value {
    if range.len() <= 4 {
        return range.map(term).sum();
    }
    let middle = range.start.midpoint(range.end);
    pairwise(range.start..middle, term) + pairwise(middle..range.end, term)
}

/// One frequency. An axis without roots is not transformed.
fn frequency(signal: &[Value], roots: &[(usize, Option<Vec<Value>>)], index: &[usize]) -> Value {
    let Some(((len, turns), later)) = roots.split_first() else { return signal[0] };
    let part = signal.len() / len;
    let inner = |j: usize| frequency(&signal[j * part..][..part], later, &index[1..]);
    match turns {
        Some(turns) => pairwise(0..*len, &|j| inner(j) * turns[j * index[0] % len]),
        None => inner(index[0]),
    }
}

/// Asserts that `spectrum`, which may be cut short along the last axis, is the transform of `signal`.
#[track_caller]
pub fn assert_transform<T: Real>(
    (signal, shape): (&[Value], &[usize]),
    (spectrum, spectrum_shape): (&[Value], &[usize]),
    axes: &[usize],
) {
    if signal.is_empty() {
        return assert!(spectrum.is_empty());
    }
    let turn = |j: usize, len: usize| {
        let signed = if 2 * j > len { j as f64 - len as f64 } else { j as f64 };
        let (sin, cos) = (-TAU * signed / len as f64).sin_cos();
        Complex::new(cos, sin)
    };
    let roots: Vec<_> = (shape.iter().enumerate())
        .map(|(axis, &len)| (len, axes.contains(&axis).then(|| (0..len).map(|j| turn(j, len)).collect())))
        .collect();
    let len: usize = axes.iter().map(|&axis| shape[axis]).product();
    let limit = tolerance::<T>(len) * norm(signal) * (len as f64 / signal.len() as f64).sqrt();
    let (checks, mut random) = ((TERMS / len).max(8), Random(len as u64));
    for check in 0..checks.min(spectrum.len()) {
        let at = if checks >= spectrum.len() { check } else { random.below(spectrum.len()) };
        let index: Vec<_> = (0..shape.len())
            .map(|axis| at / spectrum_shape[axis + 1..].iter().product::<usize>() % spectrum_shape[axis])
            .collect();
        let (got, expected) = (spectrum[at], frequency(signal, &roots, &index));
        assert!(
            (got - expected).abs() <= limit,
            "{shape:?} along {axes:?} at {index:?}: {got}, not {expected}"
        );
    }
}
