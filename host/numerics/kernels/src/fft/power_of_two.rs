//! Lines whose length is a power of two. They live in registers, and pass through shared memory
//! only between stages.

use super::butterfly::{times, Butterfly};
use super::pass::{Pass, Side};
use super::share::{read, turn_stage, write, Line, Share};
use core::mem::size_of;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel, Complex, Real};

/// The values that a thread holds, and the radix of every stage but the first.
pub const PER_THREAD: usize = 16;

type Values<T> = [Complex<T>; PER_THREAD];

/// The order of shared memory between two stages: a slot's higher bits flip its low ones, so that
/// neighbouring threads meet different banks both as they write and as they read.
#[derive(Clone, Copy)]
struct Swizzle {
    shift: u32,
    mask: u32,
}

impl Swizzle {
    /// After the stage of `radix` that follows stages whose radices multiply to `done`.
    #[inline(always)]
    fn new<T>(pass: &Pass, done: u32, radix: u32) -> Self {
        // Runs of so many neighbouring threads take neighbouring slots.
        let (run, shift) = if done * radix == pass.line_threads && pass.to.bits < pass.from.bits {
            (1 << pass.to.bits, pass.from.bits - pass.to.bits)
        } else {
            (done << pass.from.bits, radix.trailing_zeros())
        };
        let banks = (128 / size_of::<Complex<T>>()) as u32;
        Self { shift, mask: (banks - 1) & !(run - 1) }
    }

    /// # Safety
    /// The line has this element.
    #[inline(always)]
    unsafe fn place<T>(self, share: &Share, element: u32) -> *mut Complex<T> {
        let slot = share.slot(element);
        raw::shared::<Complex<T>>().add((slot ^ ((slot >> self.shift) & self.mask)) as usize)
    }
}

/// The one stage that may have a smaller radix comes first, where nothing is turned.
///
/// # Safety
/// Nothing else uses the line's shared memory meanwhile.
#[inline(always)]
unsafe fn first_stage<T: Real, const R: usize>(share: &Share, swizzle: Swizzle, values: &Values<T>)
where
    [Complex<T>; R]: Butterfly,
{
    unrolled!(j < PER_THREAD / R, up to 8 => {
        let mut group = [Complex::ZERO; R];
        unrolled!(q < R, up to 16 => group[q] = values[j + q * (PER_THREAD / R)]);
        put_group(share, swizzle, share.element(j) * R as u32, 1, group.transformed());
    });
}

/// # Safety
/// The line has these elements, and no other thread writes them.
#[inline(always)]
unsafe fn put_group<T: Real, const R: usize>(
    share: &Share,
    swizzle: Swizzle,
    first: u32,
    spacing: u32,
    group: [Complex<T>; R],
) {
    unrolled!(q < R, up to 16 => write(swizzle.place(share, first + q as u32 * spacing), group[q]));
}

/// All stages. The last changes from the share that suits the input to the one that suits the output.
///
/// # Safety
/// Every thread of the block reaches this call. `roots` are the pass's.
#[inline(always)]
unsafe fn transform<T: Real>(
    pass: &Pass,
    share: &mut Share,
    values: &mut Values<T>,
    roots: *const Complex<T>,
) {
    let mut done = u32::from(pass.radices as u8);
    let mut swizzle = Swizzle::new::<T>(pass, 1, done);
    match done {
        2 => first_stage::<T, 2>(share, swizzle, values),
        4 => first_stage::<T, 4>(share, swizzle, values),
        8 => first_stage::<T, 8>(share, swizzle, values),
        _ => first_stage::<T, 16>(share, swizzle, values),
    }
    loop {
        let last = done == share.threads;
        if last {
            *share = Share::new(pass, &pass.to, share.threads);
        }
        raw::sync_block();
        unrolled!(q < PER_THREAD, up to 16 => values[q] = read(swizzle.place(share, share.element(q))));
        let k = share.first & (done - 1);
        turn_stage(values, roots, done, k);
        *values = values.transformed();
        if last {
            return;
        }
        raw::sync_block();
        swizzle = Swizzle::new::<T>(pass, done, PER_THREAD as u32);
        put_group(share, swizzle, (share.first - k) * PER_THREAD as u32 + k, done, *values);
        done *= PER_THREAD as u32;
    }
}

/// A pass over lines of 32 to 8192 elements. If it `CONVOLVES`, its ends are weighted, and it
/// multiplies the conjugates of the transform by `filter` and transforms again.
///
/// # Safety
/// `pass` describes the arrays, the tables and the grid. All are aligned to a whole element, and
/// shared memory holds the block's lines. `to` is apart from `from`, or has the same lines.
/// `from_table` holds the twists, if the pass has any.
#[raw_kernel(instances(<f32, false>, <f64, false>, <f32, true>, <f64, true>), threads = 512, min_blocks = 1)]
#[allow(clippy::too_many_arguments)]
pub unsafe fn fft_power_of_two<T: Real, const CONVOLVES: bool>(
    pass: Pass,
    to: *mut Complex<T>,
    from: *const Complex<T>,
    roots: *const Complex<T>,
    to_table: *const Complex<T>,
    from_table: *const Complex<T>,
    scale: Complex<T>,
    sign: T,
    filter: *const Complex<T>,
) {
    // Spelled as a shift, so that dividing by it is one too.
    let mut share = Share::new(&pass, &pass.from, 1 << (pass.line_threads.trailing_zeros() & 31));
    let input = Line::new(&share, &pass.from, from, Complex::new(T::ONE, sign));
    let mut values = match CONVOLVES {
        true => input.load_weighted(&pass, &share, from_table),
        false => input.load::<PER_THREAD, true>(&pass, &share, from_table),
    };
    transform(&pass, &mut share, &mut values, roots);
    if CONVOLVES {
        unrolled!(j < PER_THREAD, up to 16 => {
            values[j] = times(values[j].conj(), read(filter.add(share.element(j) as usize)));
        });
        raw::sync_block();
        transform(&pass, &mut share, &mut values, roots);
    }
    let output = Line::new(&share, &pass.to, to, scale);
    if !CONVOLVES && pass.to.form == Side::HALF_SPECTRUM {
        raw::sync_block();
        put_group(&share, Swizzle { shift: 0, mask: 0 }, share.first, share.threads, values);
        raw::sync_block();
        output.store_half_spectrum(&pass, &share, raw::shared(), to_table);
    } else {
        output.store::<PER_THREAD, true>(&pass, &share, to_table, values);
    }
}
