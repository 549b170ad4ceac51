//! Counter-based random numbers.

use crate::{math, Real};
use bytemuck::{Pod, Zeroable};
use core::mem::size_of;

/// A stream of random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
///
/// What it draws depends only on its seed, its stream and its position, so a loop that gives each
/// index its own stream has the same bits on every device. It costs nothing to make, and can be kept
/// in an array between launches. It is not for cryptography.
///
/// ```
/// use warpweft_kernels::{for_all, Philox, Sum};
///
/// #[for_all(reduce = Sum)]
/// pub fn darts_inside(i: usize, seed: u64) -> u64 {
///     let mut random = Philox::new(seed, i as u64);
///     let (x, y): (f64, f64) = (random.uniform(), random.uniform());
///     u64::from(x * x + y * y < 1.0)
/// }
///
/// let inside: u64 = (0..10_000).map(|i| DartsInsideKernel::call(i, 1)).sum();
/// assert!((7700..8000).contains(&inside));
/// ```
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Philox {
    seed: u64,
    stream: u64,
    position: u64,
    /// The words of the current block that are not yet drawn, from the first.
    ahead: [u32; 4],
}

impl Philox {
    /// The start of one of a seed's 2⁶⁴ independent streams.
    #[inline(always)]
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, position: 0, ahead: [0; 4] }
    }

    /// The Philox4x32-10 function. Block `b` of a stream has the counter `[b, stream]` and the seed
    /// as its key, each with its low word first.
    #[inline(always)]
    pub fn block(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
        for _ in 0..10 {
            let [low_0, high_0] = halves(u64::from(counter[0]) * 0xd251_1f53);
            let [low_2, high_2] = halves(u64::from(counter[2]) * 0xcd9e_8d57);
            counter = [high_2 ^ counter[1] ^ key[0], low_2, high_0 ^ counter[3] ^ key[1], low_0];
            key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
        }
        counter
    }

    /// The same stream after `position` words have been drawn, in constant time.
    #[inline(always)]
    #[must_use]
    pub fn at(mut self, position: u64) -> Self {
        self.position = position & !3;
        for _ in 0..position & 3 {
            self.next_u32();
        }
        self
    }

    /// The next word.
    #[inline(always)]
    pub fn next_u32(&mut self) -> u32 {
        if self.position & 3 == 0 {
            let (block, stream) = (halves(self.position >> 2), halves(self.stream));
            self.ahead = Self::block([block[0], block[1], stream[0], stream[1]], halves(self.seed));
        }
        // Shifted and not indexed, so that the words stay in registers.
        let [word, second, third, fourth] = self.ahead;
        self.ahead = [second, third, fourth, 0];
        self.position = self.position.wrapping_add(1);
        word
    }

    /// The next two words, the low one first.
    #[inline(always)]
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// An integer from 0 to `limit` − 1, without bias. It takes one word, and now and then more.
    ///
    /// # Panics
    /// If `limit` is 0.
    #[inline]
    #[track_caller]
    pub fn below(&mut self, limit: u32) -> u32 {
        assert!(limit > 0, "no number is below 0");
        loop {
            let [low, high] = halves(u64::from(self.next_u32()) * u64::from(limit));
            if low >= limit || low >= limit.wrapping_neg() % limit {
                return high;
            }
        }
    }

    /// A number from 0 up to, but never, 1. An `f32` takes one word and an `f64` two.
    #[inline(always)]
    pub fn uniform<T: Real>(&mut self) -> T {
        let digits =
            if size_of::<T>() == 4 { u64::from(self.next_u32() >> 8) } else { self.next_u64() >> 11 };
        T::from_usize(digits as usize) * (T::EPSILON * T::from_f64(0.5))
    }

    /// Two independent numbers of mean 0 and variance 1, from two uniform ones by the Box-Muller transform.
    #[inline(always)]
    pub fn normal_pair<T: Real>(&mut self) -> [T; 2] {
        let radius = math::sqrt(T::from_f64(-2.0) * math::ln(T::ONE - self.uniform()));
        let angle = T::from_f64(core::f64::consts::TAU) * self.uniform();
        let (sin, cos) = math::sin_cos(angle);
        [radius * cos, radius * sin]
    }

    /// The first of a [`normal_pair`](Self::normal_pair).
    #[inline(always)]
    pub fn normal<T: Real>(&mut self) -> T {
        self.normal_pair()[0]
    }
}

#[inline(always)]
fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
