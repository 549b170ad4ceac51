//! What the kernels share: where a thread's elements are, and how they are loaded and stored.

use super::butterfly::{times, Values};
use crate::{raw, Complex, Real};
use bytemuck::{Pod, Zeroable};
use core::mem::size_of;

/// The elements that a thread loads and stores.
pub const PER_THREAD: usize = 8;

/// The input or the output of a pass. Element `e` of line `l` is at
/// `(l / step)·pitch + l % step + e·step`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Side {
    /// The distance between a line's elements.
    pub step: usize,
    /// The distance between groups of `step` interleaved lines.
    pub pitch: usize,
    /// `step` in positions along the whole axis.
    pub axis_step: usize,
    /// If not 0, there is a weight for each of this many positions along the whole axis, and the
    /// positions past them are not in memory: they load as 0 and are not stored.
    pub weights: usize,
}

/// One launch. Its table of `roots` holds at `q·done + k` the factor that a stage turns an element
/// by, and at `len + e` the root of unity for `e/len` of a circle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    /// Where the lines come from.
    pub from: Side,
    /// Where they go.
    pub to: Side,
    /// The number of lines.
    pub lines: usize,
    /// The distance in memory between positions along the whole axis.
    pub inner: usize,
    /// If not 0, this is a later stage of a long transform, and turns element `q` by
    /// `q·k·twist` of the whole axis's roots of unity.
    pub twist: usize,
    /// The radix of each stage, a byte each, the first lowest.
    pub radices: u64,
    /// The table of `twists` has `2^twist_bits` roots in a row, and then every `2^twist_bits`-th.
    pub twist_bits: u32,
    /// The length of a line.
    pub len: u32,
    /// `len / PER_THREAD`, rounded up.
    pub line_threads: u32,
    /// The lines of a block, a power of two.
    pub block_lines: u32,
    /// While loading, `2^from_bits` neighbouring threads take neighbouring lines.
    pub from_bits: u32,
    /// The same while storing.
    pub to_bits: u32,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Aligned16<V>(V);

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Aligned8<V>(V);

/// Reads a number that is aligned to its whole size, in one instruction.
#[inline(always)]
pub unsafe fn read<T: Real>(from: *const Complex<T>) -> Complex<T> {
    match size_of::<T>() {
        8 => from.cast::<Aligned16<Complex<T>>>().read().0,
        _ => from.cast::<Aligned8<Complex<T>>>().read().0,
    }
}

/// The counterpart of [`read`].
#[inline(always)]
pub unsafe fn write<T: Real>(to: *mut Complex<T>, value: Complex<T>) {
    match size_of::<T>() {
        8 => to.cast::<Aligned16<Complex<T>>>().write(Aligned16(value)),
        _ => to.cast::<Aligned8<Complex<T>>>().write(Aligned8(value)),
    }
}

/// Quotient and remainder, without the code for a panic. No divisor here is 0.
macro_rules! divide {
    ($dividend:expr, $divisor:expr) => {{
        let quotient = $dividend.checked_div($divisor).unwrap_or(0);
        (quotient, $dividend - quotient * $divisor)
    }};
}
pub(super) use divide;

/// A thread's share of its block: the elements `first + j·threads` of one line.
#[derive(Clone, Copy)]
pub struct Share {
    pub first: u32,
    pub threads: u32,
    line: usize,
    /// Where the line starts in shared memory, which interleaves lines as the loads do.
    slot: u32,
    slot_bits: u32,
}

impl Share {
    /// `2^bits` neighbouring threads take neighbouring lines, and a line has `threads`.
    #[inline(always)]
    pub fn new(pass: &Pass, bits: u32, threads: u32) -> Self {
        let thread = raw::thread_idx().x;
        let (group, first) = divide!(thread >> bits, threads);
        let line = (group << bits) | (thread & ((1 << bits) - 1));
        let slot_bits = pass.from_bits;
        Self {
            first,
            threads,
            line: raw::block_idx().x as usize * pass.block_lines as usize + line as usize,
            slot: (((line >> slot_bits) * pass.len) << slot_bits) | (line & ((1 << slot_bits) - 1)),
            slot_bits,
        }
    }

    /// The position in the line of value `j`.
    #[inline(always)]
    pub fn element(&self, j: usize) -> u32 {
        self.first + j as u32 * self.threads
    }

    /// The position in shared memory of an element of the line.
    #[inline(always)]
    pub fn slot(&self, element: u32) -> u32 {
        self.slot + (element << self.slot_bits)
    }

    /// The offset of value 0, the distance to the next, and the line's place among its group.
    #[inline(always)]
    fn locate(&self, side: &Side) -> (usize, usize, usize) {
        let (group, within) = if side.step == 1 { (self.line, 0) } else { divide!(self.line, side.step) };
        let offset = group * side.pitch + within + self.first as usize * side.step;
        (offset, self.threads as usize * side.step, within)
    }

    /// Loads the values, multiplies their imaginary parts by `sign`, and weights or twists them.
    /// `WHOLE` promises that the line has all [`PER_THREAD`] of them.
    #[inline(always)]
    pub unsafe fn load<T: Real, const WHOLE: bool>(
        &self,
        pass: &Pass,
        from: *const Complex<T>,
        weights: *const Complex<T>,
        twists: *const Complex<T>,
        sign: T,
    ) -> Values<T> {
        let mut values = [Complex::ZERO; 8];
        if self.line >= pass.lines {
            return values;
        }
        let (offset, spacing, within) = self.locate(&pass.from);
        let value = |j: usize| {
            let value = read(from.add(offset + j * spacing));
            Complex::new(value.re, value.im * sign)
        };
        if pass.from.weights != 0 {
            let start = divide!(within, pass.inner).0;
            unroll!(j in [0 1 2 3 4 5 6 7] {
                let position = start + self.element(j) as usize * pass.from.axis_step;
                if position < pass.from.weights {
                    values[j] = times(value(j), read(weights.add(position)));
                }
            });
            return values;
        }
        unroll!(j in [0 1 2 3 4 5 6 7] if WHOLE || self.element(j) < pass.len {
            values[j] = value(j);
        });
        if pass.twist != 0 {
            self.twist(pass, twists, &mut values);
        }
        values
    }

    #[inline(always)]
    unsafe fn twist<T: Real>(&self, pass: &Pass, twists: *const Complex<T>, values: &mut Values<T>) {
        let k = divide!(divide!(self.line, pass.to.step).1, pass.inner).0;
        let fine = 1_usize << pass.twist_bits;
        let root = |element: u32| {
            let power = k * pass.twist * element as usize;
            times(read(twists.add(power & (fine - 1))), read(twists.add(fine + (power >> pass.twist_bits))))
        };
        // The look-ups are scattered, so few are made; short chains of products keep the error low.
        let (step, mut factor) = (root(self.threads), root(self.first));
        unroll!(j in [0 1 2 3] {
            if j > 0 {
                factor = times(factor, step);
            }
            (values[j], values[j + 4]) = (times(values[j], factor), times(values[j + 4], factor));
        });
        if 4 * self.threads < pass.len {
            let factor = root(4 * self.threads);
            unroll!(j in [4 5 6 7] {
                values[j] = times(values[j], factor);
            });
        }
    }

    /// Multiplies the values by the conjugates of any weights, then their real and imaginary parts
    /// by those of `scale`, and stores them.
    #[inline(always)]
    pub unsafe fn store<T: Real, const WHOLE: bool>(
        &self,
        pass: &Pass,
        to: *mut Complex<T>,
        weights: *const Complex<T>,
        scale: Complex<T>,
        values: &Values<T>,
    ) {
        if self.line >= pass.lines {
            return;
        }
        let (offset, spacing, within) = self.locate(&pass.to);
        let put = |j: usize, value: Complex<T>| {
            write(to.add(offset + j * spacing), Complex::new(value.re * scale.re, value.im * scale.im));
        };
        if pass.to.weights != 0 {
            let start = divide!(within, pass.inner).0;
            unroll!(j in [0 1 2 3 4 5 6 7] {
                let position = start + self.element(j) as usize * pass.to.axis_step;
                if position < pass.to.weights {
                    put(j, times(values[j], read(weights.add(position)).conj()));
                }
            });
        } else {
            unroll!(j in [0 1 2 3 4 5 6 7] if WHOLE || self.element(j) < pass.len {
                put(j, values[j]);
            });
        }
    }
}
