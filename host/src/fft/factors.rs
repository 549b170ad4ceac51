//! How a length is split into passes, and a pass into stages.

/// A stage of a prime radix above 7 costs that many operations an element. Past these, Bluestein's
/// algorithm does less.
const PRIMES: [usize; 18] = [61, 59, 53, 47, 43, 41, 37, 31, 29, 23, 19, 17, 13, 11, 7, 5, 3, 2];

/// The prime factors, largest first, if all are small.
fn small_primes(mut len: usize) -> Option<Vec<usize>> {
    let mut factors = Vec::new();
    for prime in PRIMES {
        while len.is_multiple_of(prime) {
            factors.push(prime);
            len /= prime;
        }
    }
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
    (1..=primes.len()).map(deal).find(|factors| fit(factors))
}

/// The radices of the stages of one of those factors: odd ones first, whose strides suit the banks
/// of shared memory, then a 2 or a 4, then 8s.
pub fn radices(len: usize) -> Vec<usize> {
    let twos = len.trailing_zeros() as usize;
    let mut radices = small_primes(len >> twos).unwrap_or_default();
    radices.extend(Some(1 << (twos % 3)).filter(|&radix| radix > 1));
    radices.extend(std::iter::repeat_n(8, twos / 3));
    radices
}
