//! Where a thread's elements are, and how they are loaded and stored.

use super::butterfly::{times, turn};
use super::pass::{Pass, Side};
use super::real::{joined, untangle};
use core::mem::size_of;
use warpweft_kernels::raw::{self, Aligned16};
use warpweft_kernels::unrolled;
use warpweft_kernels::{Complex, Real};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Aligned8<V>(V);

/// Reads a number that is aligned to its whole size, in one instruction.
///
/// # Safety
/// `from` can be read, and is so aligned.
#[inline(always)]
pub unsafe fn read<T: Real>(from: *const Complex<T>) -> Complex<T> {
    match size_of::<T>() {
        8 => from.cast::<Aligned16<Complex<T>>>().read().0,
        _ => from.cast::<Aligned8<Complex<T>>>().read().0,
    }
}

/// The counterpart of [`read`].
///
/// # Safety
/// `to` can be written, and is so aligned.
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

/// Turns the values of butterfly `k` of a stage, from the pass's `roots`.
///
/// # Safety
/// `roots` has this stage's, and `k` is below `done`.
#[inline(always)]
pub unsafe fn turn_stage<T: Real, const R: usize>(
    values: &mut [Complex<T>; R],
    roots: *const Complex<T>,
    done: u32,
    k: u32,
) {
    let mut powers = [Complex::ZERO; 4];
    unrolled!(bit < 4, up to 4 => if 1 << bit < R {
        powers[bit] = read(roots.add(((done << bit) + k) as usize));
    });
    turn(values, powers);
}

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
    /// The share that suits `side`, with `threads` to a line.
    #[inline(always)]
    pub fn new(pass: &Pass, side: &Side, threads: u32) -> Self {
        let (thread, bits, slot_bits) = (raw::thread_idx().x, side.bits, pass.from.bits);
        let (group, first) = divide!(thread >> bits, threads);
        let line = (group << bits) | (thread & ((1 << bits) - 1));
        Self {
            first,
            threads,
            line: raw::block_idx().x as usize * pass.block_lines as usize + line as usize,
            slot: (((line >> slot_bits) * pass.len) << slot_bits) | (line & ((1 << slot_bits) - 1)),
            slot_bits,
        }
    }

    /// The same block's lines as one long line, if they follow one another on this `side` as in shared memory.
    /// Short lines then move in whole lines of the cache.
    #[inline(always)]
    pub fn joined(self, pass: &Pass, side: &Side) -> (Pass, Self) {
        if (side.step != 1) | (side.form != Side::PLAIN) | (self.slot_bits != 0) {
            return (*pass, self);
        }
        // Unless they are hidden, llvm keeps both positions through all stages, and spills.
        let (block, thread) = (raw::opaque(raw::block_idx().x), raw::opaque(raw::thread_idx().x));
        let line = block as usize * pass.block_lines as usize;
        let len = pass.len * (pass.lines - line).min(pass.block_lines as usize) as u32;
        (Pass { len, ..*pass }, Self { first: thread, threads: raw::block_dim().x, line, slot: 0, ..self })
    }

    /// The last block may have more lines than are left.
    #[inline(always)]
    pub fn has_line(&self, pass: &Pass) -> bool {
        self.line < pass.lines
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

    /// The offset of the line in memory, and its place among its group.
    #[inline(always)]
    fn locate(&self, side: &Side) -> (usize, usize) {
        let (group, within) = if side.step == 1 { (self.line, 0) } else { divide!(self.line, side.step) };
        (group * side.pitch + within, within)
    }
}

/// Where a share's values are along the whole axis.
struct Positions {
    first: usize,
    step: usize,
    /// How many of them are in memory.
    count: u32,
}

impl Positions {
    #[inline(always)]
    fn has(&self, j: usize) -> bool {
        (j as u32) < self.count
    }

    /// Multiplies the values by their weights, whose imaginary parts are multiplied by `sign`.
    /// Four weights are read at once, as more would not fit the registers.
    ///
    /// # Safety
    /// `weights` has an element for each position.
    #[inline(always)]
    unsafe fn weigh<T: Real, const N: usize>(
        &self,
        values: &mut [Complex<T>; N],
        weights: *const Complex<T>,
        sign: T,
    ) {
        unrolled!(four < N / 4, up to 4 => if self.has(4 * four) {
            unrolled!(j < 4, up to 4 => {
                let j = 4 * four + j;
                let weight = read(weights.add(self.first + if self.has(j) { j * self.step } else { 0 }));
                values[j] = times(values[j], Complex::new(weight.re, weight.im * sign));
            });
        });
    }
}

/// A line in global memory, whose real and imaginary parts are multiplied by those of `scale` on
/// their way in or out.
#[derive(Clone, Copy)]
pub struct Line<T> {
    first: *mut Complex<T>,
    step: usize,
    within: usize,
    scale: Complex<T>,
}

impl<T: Real> Line<T> {
    #[inline(always)]
    pub fn new(share: &Share, side: &Side, array: *const Complex<T>, scale: Complex<T>) -> Self {
        let (offset, within) = share.locate(side);
        Self { first: array.wrapping_add(offset) as *mut Complex<T>, step: side.step, within, scale }
    }

    #[inline(always)]
    fn scaled(&self, value: Complex<T>) -> Complex<T> {
        Complex::new(value.re * self.scale.re, value.im * self.scale.im)
    }

    /// Element `first + j·spacing`. Kept apart, the two terms cost one addition for each `j`.
    ///
    /// # Safety
    /// The line has this element.
    #[inline(always)]
    unsafe fn at(&self, first: u32, j: usize, spacing: u32) -> *mut Complex<T> {
        self.first.add(first as usize * self.step).add(j * (spacing as usize * self.step))
    }

    /// # Safety
    /// The line has this element.
    #[inline(always)]
    pub unsafe fn get(&self, first: u32, j: usize, spacing: u32) -> Complex<T> {
        self.scaled(read(self.at(first, j, spacing)))
    }

    /// # Safety
    /// The line has this element, and no other thread uses it.
    #[inline(always)]
    pub unsafe fn put(&self, first: u32, j: usize, spacing: u32, value: Complex<T>) {
        write(self.at(first, j, spacing), self.scaled(value));
    }

    #[inline(always)]
    fn positions(&self, pass: &Pass, side: &Side, share: &Share) -> Positions {
        let first = divide!(self.within, pass.inner).0 + share.first as usize * side.axis_step;
        let step = share.threads as usize * side.axis_step;
        let rounded_up =
            if share.has_line(pass) { side.axis_len.saturating_sub(first) + step - 1 } else { 0 };
        Positions { first, step, count: divide!(rounded_up, step).0 as u32 }
    }

    /// Loads `N` values of a share, times their weights.
    ///
    /// # Safety
    /// This is the pass's input, and `weights` is its table.
    #[inline(always)]
    pub unsafe fn load_weighted<const N: usize>(
        &self,
        pass: &Pass,
        share: &Share,
        weights: *const Complex<T>,
    ) -> [Complex<T>; N] {
        let (mut values, positions) = ([Complex::ZERO; N], self.positions(pass, &pass.from, share));
        unrolled!(j < N, up to 16 => if positions.has(j) {
            values[j] = read(self.at(share.first, j, share.threads));
        });
        unrolled!(j < N, up to 16 => values[j] = self.scaled(values[j]));
        positions.weigh(&mut values, weights, T::ONE);
        values
    }

    /// Loads `N` values of a share in any form. `WHOLE` promises that the line has them all.
    ///
    /// # Safety
    /// This is the pass's input, and `table` is its table.
    #[inline(always)]
    pub unsafe fn load<const N: usize, const WHOLE: bool>(
        &self,
        pass: &Pass,
        share: &Share,
        table: *const Complex<T>,
    ) -> [Complex<T>; N] {
        if pass.from.form == Side::WEIGHTED {
            return self.load_weighted(pass, share, table);
        }
        let (mut values, Share { first, threads, .. }) = ([Complex::ZERO; N], *share);
        if !share.has_line(pass) {
            return values;
        }
        unrolled!(j < N, up to 16 => if WHOLE || share.element(j) < pass.len {
            values[j] = read(self.at(first, j, threads));
        });
        if pass.from.form == Side::HALF_SPECTRUM {
            // A branch for every four keeps their loads from all taking registers at once.
            unrolled!(four < N / 4, up to 4 => if share.element(4 * four) < pass.len {
                unrolled!(j < 4, up to 4 => if WHOLE || share.element(4 * four + j) < pass.len {
                    let (k, value) = (share.element(4 * four + j) as usize, &mut values[4 * four + j]);
                    let opposite = read(self.first.add(pass.len as usize - k));
                    *value = joined(k, *value, opposite, read(table.add(k)));
                });
            });
        }
        unrolled!(j < N, up to 16 => values[j] = self.scaled(values[j]));
        if pass.twist != 0 {
            twist(pass, share, table, &mut values);
        }
        values
    }

    /// Stores `N` values of a share, times the conjugates of any weights.
    ///
    /// # Safety
    /// This is the pass's output, and `weights` is its table.
    #[inline(always)]
    pub unsafe fn store<const N: usize, const WHOLE: bool>(
        &self,
        pass: &Pass,
        share: &Share,
        weights: *const Complex<T>,
        mut values: [Complex<T>; N],
    ) {
        if !share.has_line(pass) {
            return;
        }
        if pass.to.form == Side::WEIGHTED {
            let positions = self.positions(pass, &pass.to, share);
            positions.weigh(&mut values, weights, -T::ONE);
            unrolled!(j < N, up to 16 => if positions.has(j) {
                self.put(share.first, j, share.threads, values[j]);
            });
        } else {
            unrolled!(j < N, up to 16 => if WHOLE || share.element(j) < pass.len {
                self.put(share.first, j, share.threads, values[j]);
            });
        }
    }

    /// Stores a half spectrum, from the whole line's transform in `staged`.
    ///
    /// # Safety
    /// This is the pass's output, `roots` is its table, and a barrier has followed the writing of `staged`.
    #[inline(always)]
    pub unsafe fn store_half_spectrum(
        &self,
        pass: &Pass,
        share: &Share,
        staged: *const Complex<T>,
        roots: *const Complex<T>,
    ) {
        let mut k = share.first;
        while 2 * k <= pass.len && share.has_line(pass) {
            let value = read(staged.add(share.slot(k) as usize));
            let opposite = read(staged.add(share.slot(if k == 0 { 0 } else { pass.len - k }) as usize));
            let root = read(roots.add(k as usize));
            write(self.first.add(k as usize), untangle(value, opposite, root));
            write(self.first.add((pass.len - k) as usize), untangle(opposite, value, -root.conj()));
            k += share.threads;
        }
    }
}

/// Turns the values as a later stage of a long transform does.
///
/// # Safety
/// `twists` are the pass's.
#[inline(always)]
unsafe fn twist<T: Real, const N: usize>(
    pass: &Pass,
    share: &Share,
    twists: *const Complex<T>,
    values: &mut [Complex<T>; N],
) {
    let step = pass.twist * divide!(divide!(share.line, pass.to.step).1, pass.inner).0;
    let mut powers = [Complex::ZERO; 4];
    unrolled!(bit < 4, up to 4 => if 1 << bit < N && share.threads << bit < pass.len {
        powers[bit] = long_root(pass, twists, step * (share.threads << bit) as usize);
    });
    turn(values, powers);
    let factor = long_root(pass, twists, step * share.first as usize);
    unrolled!(j < N, up to 16 => values[j] = times(values[j], factor));
}

/// One of the whole axis's roots of unity.
///
/// # Safety
/// `twists` are the pass's, and `power` is below the axis's length.
#[inline(always)]
unsafe fn long_root<T: Real>(pass: &Pass, twists: *const Complex<T>, power: usize) -> Complex<T> {
    let fine = 1_usize << pass.twist_bits;
    times(read(twists.add(power & (fine - 1))), read(twists.add(fine + (power >> pass.twist_bits))))
}
