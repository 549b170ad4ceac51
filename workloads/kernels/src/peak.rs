//! Arithmetic with next to no memory traffic, for the peak rates of `warpweft report`.

use warpweft_kernels::{for_all, math, Real};

/// Takes `CHAINS` values, from 0 up, through `rounds` fused multiply-adds each, and stores their sum.
/// `rounds` is a multiple of 4.
///
/// The chains are independent, so that they hide each other's latency. A GPU's thread needs few; a
/// CPU needs eight of its widest vectors.
#[for_all(instances(<f32, 32>, <f64, 32>, <f32, 128>, <f64, 64>))]
pub fn multiply_add<T: Real, const CHAINS: usize>(_: usize, sum: &mut T, factor: T, term: T, rounds: u32) {
    let mut chains = [T::ZERO; CHAINS];
    for (start, value) in chains.iter_mut().enumerate() {
        *value = T::from_usize(start);
    }
    // Four at a time, since counting the rounds takes a GPU's time too.
    for _ in 0..rounds / 4 {
        advance(&mut chains, factor, term);
        advance(&mut chains, factor, term);
        advance(&mut chains, factor, term);
        advance(&mut chains, factor, term);
    }
    *sum = chains.iter().fold(T::ZERO, |sum, &value| sum + value);
}

#[inline(always)]
fn advance<T: Real, const CHAINS: usize>(chains: &mut [T; CHAINS], factor: T, term: T) {
    for value in chains {
        *value = math::mul_add(*value, factor, term);
    }
}
