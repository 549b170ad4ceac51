//! Lines of any length with small prime factors. Stages go back and forth between two halves of
//! shared memory.

use super::butterfly::{butterfly, times};
use super::pass::{divide, read, write, Pass, Share};
use crate::{raw, raw_kernel, Complex, Real};

/// The most threads in a block.
pub const MIXED_RADIX_THREADS: usize = 256;

struct Stage<T> {
    share: Share,
    from: *mut Complex<T>,
    to: *mut Complex<T>,
    roots: *const Complex<T>,
    len: u32,
    done: u32,
}

impl<T: Real> Stage<T> {
    #[inline(always)]
    unsafe fn get(&self, element: u32) -> Complex<T> {
        read(self.from.add(self.share.slot(element) as usize))
    }

    #[inline(always)]
    unsafe fn put(&self, element: u32, value: Complex<T>) {
        write(self.to.add(self.share.slot(element) as usize), value);
    }

    /// A radix that has a butterfly.
    #[inline(always)]
    unsafe fn in_registers<const R: usize>(&self) {
        let (mut j, butterflies) = (self.share.first, self.len / R as u32);
        while j < butterflies {
            let (k, mut values) = (divide!(j, self.done).1, [Complex::ZERO; 8]);
            values[0] = self.get(j);
            unroll!(q in [1 2 3 4 5 6 7] if q < R {
                let root = read(self.roots.add((q as u32 * self.done + k) as usize));
                values[q] = times(self.get(j + q as u32 * butterflies), root);
            });
            butterfly::<T, R>(&mut values);
            unroll!(q in [0 1 2 3 4 5 6 7] if q < R {
                self.put((j - k) * R as u32 + k + q as u32 * self.done, values[q]);
            });
            j += self.share.threads;
        }
    }

    /// Any radix: each result is a sum of that many terms.
    #[inline(always)]
    unsafe fn by_sums(&self, radix: u32) {
        let (mut result, butterflies) = (self.share.first, divide!(self.len, radix).0);
        let later_radices = divide!(butterflies, self.done).0;
        while result < self.len {
            let (q, j) = divide!(result, butterflies);
            let k = divide!(j, self.done).1;
            let step = (k + q * self.done) * later_radices;
            let (mut sum, mut term, mut power) = (self.get(j), j + butterflies, step);
            while term < self.len {
                sum += times(self.get(term), read(self.roots.add((self.len + power) as usize)));
                term += butterflies;
                power += step;
                power -= if power >= self.len { self.len } else { 0 };
            }
            self.put((j - k) * radix + k + q * self.done, sum);
            result += self.share.threads;
        }
    }
}

/// A pass over lines of at most 2048 elements.
///
/// # Safety
/// As for [`fft_power_of_two`](super::fft_power_of_two), with twice the shared memory.
#[raw_kernel(instances(f32, f64), threads = 256)]
#[allow(clippy::too_many_arguments)]
pub unsafe fn fft_mixed_radix<T: Real>(
    pass: Pass,
    to: *mut Complex<T>,
    from: *const Complex<T>,
    roots: *const Complex<T>,
    twists: *const Complex<T>,
    to_weights: *const Complex<T>,
    from_weights: *const Complex<T>,
    scale: Complex<T>,
    sign: T,
) {
    let (shared, half) = (raw::shared::<Complex<T>>(), pass.block_lines * pass.len);
    let share = Share::new(&pass, pass.from_bits, pass.line_threads);
    let mut stage = Stage { share, from: shared, to: shared, roots, len: pass.len, done: 1 };
    let mut values = share.load::<T, false>(&pass, from, from_weights, twists, sign);
    unroll!(j in [0 1 2 3 4 5 6 7] if share.element(j) < pass.len {
        stage.put(share.element(j), values[j]);
    });
    let (mut radices, mut current) = (pass.radices, 0);
    loop {
        raw::sync_block();
        (stage.from, stage.to) = (shared.add(current as usize), shared.add((half - current) as usize));
        let radix = u32::from(radices as u8);
        match radix {
            0 => break,
            2 => stage.in_registers::<2>(),
            3 => stage.in_registers::<3>(),
            4 => stage.in_registers::<4>(),
            5 => stage.in_registers::<5>(),
            7 => stage.in_registers::<7>(),
            8 => stage.in_registers::<8>(),
            _ => stage.by_sums(radix),
        }
        (radices, current) = (radices >> 8, half - current);
        stage.done *= radix;
    }
    stage.share = Share::new(&pass, pass.to_bits, pass.line_threads);
    unroll!(j in [0 1 2 3 4 5 6 7] if stage.share.element(j) < pass.len {
        values[j] = stage.get(stage.share.element(j));
    });
    stage.share.store::<T, false>(&pass, to, to_weights, scale, &values);
}
