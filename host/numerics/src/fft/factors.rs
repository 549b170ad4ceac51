//! How a length is split into passes, and a pass into stages.

use numerics_kernels::fft::{PER_THREAD, RADICES};

/// The largest prime that a stage takes.
const LARGEST_PRIME: usize = 127;

/// Whether a radix is a prime without a butterfly. Its stage sums the terms, and comes first in its pass.
pub fn is_summed(radix: usize) -> bool {
    !RADICES.contains(&radix) && radix != PER_THREAD
}

/// The prime factors, largest first, if all are small.
fn small_primes(mut len: usize) -> Option<Vec<usize>> {
    let mut factors = Vec::new();
    for prime in 2..=LARGEST_PRIME {
        while len.is_multiple_of(prime) {
            factors.push(prime);
            len /= prime;
        }
    }
    factors.reverse();
    (len == 1).then_some(factors)
}

/// The fewest factors of about equal size that each `fit`, as every small prime must. `None` if
/// `len` has a large prime factor.
pub fn split(len: usize, fit: impl Fn(&[usize]) -> bool) -> Option<Vec<usize>> {
    let primes = small_primes(len)?;
    let deal = |count| {
        let mut factors = vec![1; count];
        for prime in &primes {
            factors[0] *= prime;
            factors.sort_unstable();
        }
        factors
    };
    (1..=primes.len())
        .map(deal)
        .find(|factors| factors.iter().all(|&len| summed(len).len() < 2) && fit(factors))
}

/// The prime factors that have no butterfly.
fn summed(len: usize) -> Vec<usize> {
    small_primes(len).into_iter().flatten().filter(|&prime| is_summed(prime)).collect()
}

/// Whether one of those factors goes to the kernel for powers of two.
pub fn is_power_of_two_pass(len: usize) -> bool {
    len.is_power_of_two() && len > PER_THREAD
}

/// The radices of the stages of one of those factors.
pub fn radices(len: usize) -> Vec<usize> {
    if is_power_of_two_pass(len) {
        let later = (len - 1).ilog(PER_THREAD);
        return [vec![len / PER_THREAD.pow(later)], vec![PER_THREAD; later as usize]].concat();
    }
    let summed = summed(len);
    let mut radices = butterflies(len / summed.iter().product::<usize>(), len).unwrap_or_default();
    // The first stage writes at a stride of its radix, and a multiple of 4 would meet few banks.
    radices.sort_by_key(|radix| radix.is_multiple_of(4));
    [summed, radices].concat()
}

/// The fewest factors up to `largest`, and of those the most even, largest first.
fn butterflies(len: usize, largest: usize) -> Option<Vec<usize>> {
    if len == 1 {
        return Some(Vec::new());
    }
    RADICES
        .into_iter()
        .filter(|&radix| radix <= largest && len.is_multiple_of(radix))
        .filter_map(|radix| Some([vec![radix], butterflies(len / radix, radix)?].concat()))
        .min_by_key(|radices| (radices.len(), radices.iter().sum::<usize>()))
}
