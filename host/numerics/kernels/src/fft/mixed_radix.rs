//! Lines of any length with small prime factors. Stages go back and forth between two halves of
//! shared memory. Where they can, the first reads global memory and the last writes it.

use super::butterfly::{plus_times, times_minus_i, Butterfly};
use super::pass::{Pass, Side};
use super::share::{divide, read, turn_stage, write, Line, Share};
use warpweft_kernels::raw::opaque;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel, Complex, Real};

/// The radices that have a butterfly. With 13, `f64` spills 48 bytes under `llvm`.
pub const RADICES: [usize; 10] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

#[inline(always)]
fn has_butterfly(radix: u8) -> bool {
    usize::from(radix) <= RADICES[RADICES.len() - 1]
}

/// A first stage may also have a larger prime `radix`. So many threads then share the sums of one butterfly.
pub const fn summing_threads(radix: u32) -> u32 {
    (radix / 2 + PAIRS as u32) / PAIRS as u32
}

/// The pairs of results that each of them sums.
const PAIRS: usize = 4;

/// The elements that a thread moves at a time between global and shared memory.
const MOVED: usize = 8;

struct Stage<T> {
    share: Share,
    from: *mut Complex<T>,
    to: *mut Complex<T>,
    /// In place of `from` and `to`.
    input: Option<Line<T>>,
    output: Option<Line<T>>,
    roots: *const Complex<T>,
    len: u32,
    done: u32,
}

impl<T: Real> Stage<T> {
    /// # Safety
    /// The line has this element.
    #[inline(always)]
    unsafe fn get(&self, element: u32) -> Complex<T> {
        read(self.from.add(self.share.slot(element) as usize))
    }

    /// # Safety
    /// The line has this element, and no other thread writes it.
    #[inline(always)]
    unsafe fn put(&self, element: u32, value: Complex<T>) {
        write(self.to.add(self.share.slot(element) as usize), value);
    }

    /// # Safety
    /// `R` is the stage's radix, and a barrier has followed the writing of its input.
    #[inline(always)]
    unsafe fn butterflies<const R: usize>(&self)
    where
        [Complex<T>; R]: Butterfly,
    {
        let (mut j, butterflies) = (self.share.first, self.len / R as u32);
        while j < butterflies {
            let (mut k, mut values) = (0, [Complex::ZERO; R]);
            if let Some(input) = &self.input {
                unrolled!(q < R, up to 16 => values[q] = input.get(j, q, butterflies));
            } else {
                unrolled!(q < R, up to 16 => values[q] = self.get(j + q as u32 * butterflies));
                k = divide!(j, self.done).1;
                turn_stage(&mut values, self.roots, self.done, k);
            }
            let (first, values) = ((j - k) * R as u32 + k, values.transformed());
            if let Some(output) = &self.output {
                unrolled!(q < R, up to 16 => output.put(first, q, self.done, values[q]));
                // Or nvvm merges the two branches' last stores, into halves with generic addresses.
                j = opaque(j);
            } else {
                unrolled!(q < R, up to 16 => self.put(first + q as u32 * self.done, values[q]));
            }
            j += self.share.threads;
        }
    }

    /// Results `q` and `radix − q` share their cosines and sines, which are the first `roots`.
    ///
    /// # Safety
    /// This is the first stage, of an odd `radix`, and a barrier has followed the fetching of its input.
    #[inline(always)]
    unsafe fn sums(&self, radix: u32) {
        let (mut task, butterflies, threads) =
            (self.share.first, divide!(self.len, radix).0, summing_threads(radix));
        while task < butterflies * threads {
            let (first, j) = divide!(task, butterflies);
            let result = |pair: usize| first + pair as u32 * threads;
            let (mut cosines, mut sines) = ([self.get(j); PAIRS], [Complex::ZERO; PAIRS]);
            let (mut turns, mut low, mut high) = ([0; PAIRS], j + butterflies, j + self.len - butterflies);
            while low < high {
                let (a, b) = (self.get(low), self.get(high));
                unrolled!(pair < PAIRS, up to 4 => {
                    turns[pair] += result(pair);
                    turns[pair] = turns[pair].min(turns[pair].wrapping_sub(radix));
                    let root = read(self.roots.add(turns[pair] as usize));
                    cosines[pair] = plus_times(cosines[pair], a + b, root.re);
                    sines[pair] = plus_times(sines[pair], b - a, root.im);
                });
                (low, high) = (low + butterflies, high - butterflies);
            }
            unrolled!(pair < PAIRS, up to 4 => if 2 * result(pair) < radix {
                self.put(j * radix + result(pair), cosines[pair] + times_minus_i(sines[pair]));
                if result(pair) > 0 {
                    self.put((j + 1) * radix - result(pair), cosines[pair] - times_minus_i(sines[pair]));
                }
            });
            task += self.share.threads;
        }
    }

    /// # Safety
    /// As for [`Self::butterflies`].
    #[inline(always)]
    unsafe fn run(&self, radix: u32) {
        match radix {
            2 => self.butterflies::<2>(),
            3 => self.butterflies::<3>(),
            4 => self.butterflies::<4>(),
            5 => self.butterflies::<5>(),
            6 => self.butterflies::<6>(),
            7 => self.butterflies::<7>(),
            8 => self.butterflies::<8>(),
            9 => self.butterflies::<9>(),
            10 => self.butterflies::<10>(),
            11 => self.butterflies::<11>(),
            _ => self.sums(radix),
        }
    }

    /// Brings the line to where this stage reads it.
    ///
    /// # Safety
    /// `from` and `table` are the pass's.
    #[inline(always)]
    unsafe fn fetch(&self, pass: &Pass, from: *const Complex<T>, sign: Complex<T>, table: *const Complex<T>) {
        let (ref pass, mut share) = self.share.joined(pass, &pass.from);
        let input = Line::new(&share, &pass.from, from, sign);
        while share.first < pass.len {
            let values = input.load::<MOVED, false>(pass, &share, table);
            unrolled!(j < MOVED, up to 8 => if share.element(j) < pass.len {
                write(self.from.add(share.slot(share.element(j)) as usize), values[j]);
            });
            share.first = share.element(MOVED);
        }
    }

    /// Stores the line that this stage wrote.
    ///
    /// # Safety
    /// `to` and `table` are the pass's, and a barrier has followed the last stage.
    #[inline(always)]
    unsafe fn deliver(&self, pass: &Pass, to: *mut Complex<T>, scale: Complex<T>, table: *const Complex<T>) {
        let (ref pass, mut share) = self.share.joined(pass, &pass.to);
        let output = Line::new(&share, &pass.to, to, scale);
        if pass.to.form == Side::HALF_SPECTRUM {
            return output.store_half_spectrum(pass, &self.share, self.to, table);
        }
        while share.has_line(pass) && share.first < pass.len {
            let mut values = [Complex::ZERO; MOVED];
            unrolled!(j < MOVED, up to 8 => if share.element(j) < pass.len {
                values[j] = read(self.to.add(share.slot(share.element(j)) as usize));
            });
            output.store::<MOVED, false>(pass, &share, table, values);
            share.first = share.element(MOVED);
        }
    }
}

/// A pass over lines of any length that shared memory holds twice.
///
/// # Safety
/// As for [`fft_power_of_two`](super::fft_power_of_two), with twice the shared memory.
#[raw_kernel(instances(f32, f64), threads = 512, min_blocks = 1)]
#[allow(clippy::too_many_arguments)]
pub unsafe fn fft_mixed_radix<T: Real>(
    pass: Pass,
    to: *mut Complex<T>,
    from: *const Complex<T>,
    roots: *const Complex<T>,
    to_table: *const Complex<T>,
    from_table: *const Complex<T>,
    scale: Complex<T>,
    sign: T,
) {
    let (shared, half) = (raw::shared::<Complex<T>>(), pass.block_lines * pass.len);
    let (share, sign) = (Share::new(&pass, &pass.from, pass.line_threads), Complex::new(T::ONE, sign));
    let mut stage =
        Stage { share, from: shared, to: shared, input: None, output: None, roots, len: pass.len, done: 1 };
    let (mut radices, mut current) = (pass.radices, 0);
    let mut reads_input = pass.from.form == Side::PLAIN && pass.twist == 0 && has_butterfly(radices as u8);
    if !reads_input {
        stage.fetch(&pass, from, sign, from_table);
    }
    loop {
        let (radix, last) = (u32::from(radices as u8), radices >> 8 == 0);
        let writes_output = last && pass.to.form == Side::PLAIN && has_butterfly(radix as u8);
        if last {
            // Or llvm works this out before the loop, and spills.
            stage.share = Share::new(&pass, &pass.to, opaque(pass.line_threads));
        }
        (stage.from, stage.to) = (shared.add(current as usize), shared.add((half - current) as usize));
        (stage.input, stage.output) = (None, None);
        if reads_input {
            stage.input = Some(Line::new(&stage.share, &pass.from, from, sign));
        } else {
            raw::sync_block();
        }
        if writes_output {
            stage.output = Some(Line::new(&stage.share, &pass.to, to, scale));
        }
        if stage.share.has_line(&pass) {
            stage.run(radix);
        }
        if writes_output {
            return;
        } else if last {
            break;
        }
        (radices, current, reads_input) = (radices >> 8, half - current, false);
        stage.done *= radix;
    }
    raw::sync_block();
    stage.deliver(&pass, to, scale, to_table);
}
