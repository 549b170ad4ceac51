//! The operands of the differential test, as raw bits.

use warpweft_conformance::Random;

const RANDOM_PAIRS: usize = 1024;

/// An integer of either sign and any length up to `width`, so that some products fit.
fn integer(random: &mut Random, width: u32) -> u128 {
    let bits = u128::from(random.bits()) << 64 | u128::from(random.bits());
    (bits.cast_signed() >> (128 - width) >> random.below(width as usize)).cast_unsigned()
}

/// Every pair of `edges`, then pairs of `random` values.
fn pairs(mut edges: Vec<u128>, mut random: impl FnMut(&mut Random) -> u128) -> Vec<[u128; 2]> {
    edges.sort_unstable();
    edges.dedup();
    let with_each = |&a| edges.iter().map(move |&b| [a, b]);
    let mut source = Random(2026);
    let random = (0..RANDOM_PAIRS).map(|_| [random(&mut source), random(&mut source)]);
    edges.iter().flat_map(with_each).chain(random).collect()
}

/// Small numbers, shift counts, and the neighbours of each type's limits, with both signs.
pub fn integers(width: u32) -> Vec<[u128; 2]> {
    let mask = u128::MAX >> (128 - width);
    let powers = [1, 3, 7, 8, 16, 31, 32, 63, 64, 127].map(|exponent| 1_u128 << exponent);
    let near = [width.into(), 1 << (width / 2), 1 << (width - 1)];
    // Halfway between two f32 values and between two f64 values, where rounding twice would show.
    let ties = [24, 53].map(|digits: u32| (1_u128 << digits | 1) << width.saturating_sub(digits + 2));
    let centres = powers.into_iter().chain(near).chain(ties);
    let positive = centres.flat_map(|centre| [centre - 1, centre, centre + 1]);
    let edges = positive.flat_map(|edge| [edge & mask, edge.wrapping_neg() & mask]);
    pairs(edges.chain([0]).collect(), |random| integer(random, width) & mask)
}

/// Zeros, subnormals, halves, the integer types' limits, infinities and NaN, with both signs.
pub fn floats(width: u32) -> Vec<[u128; 2]> {
    let bits = |value: f64| match width {
        32 => u128::from((value as f32).to_bits()),
        _ => u128::from(value.to_bits()),
    };
    let (sign, infinity, nan) = (bits(-0.0), bits(f64::INFINITY), bits(f64::NAN));
    let least_normal = 1 << infinity.trailing_zeros();
    let limits = [7, 8, 15, 16, 31, 32, 63, 64, 127, 128].map(|exponent| 2_f64.powi(exponent));
    let centres = [0.5, 1.0].into_iter().chain(limits).map(bits);
    let positive = centres
        .chain([1, least_normal, infinity])
        .flat_map(|centre| [centre - 1, centre])
        .chain([0.1, 1.5, 2.5, 3.0, 1e-40, 1e22, f64::NAN].map(bits));
    let edges = positive.flat_map(|edge| [edge, edge | sign]).collect();
    pairs(edges, |random| match u128::from(random.bits() >> (64 - width)) {
        // Rust promises little of a signalling NaN.
        any if any & !sign > infinity => nan,
        any if any % 2 == 0 => any,
        _ => bits(integer(random, 64) as i64 as f64 / 1000.0),
    })
}
