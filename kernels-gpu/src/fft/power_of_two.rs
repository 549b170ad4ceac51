//! Lines whose length is a power of two. They live in registers, and pass through shared memory
//! only between stages.

use super::butterfly::{butterfly, times, Values};
use super::pass::{read, write, Pass, Share};
use crate::{raw, raw_kernel, Complex, Real};

/// The most threads in a block.
pub const POWER_OF_TWO_THREADS: usize = 512;

/// An element in shared memory, swizzled so that a stage's strided writes meet different banks.
#[inline(always)]
unsafe fn staged<T: Real>(share: &Share, element: u32) -> *mut Complex<T> {
    let slot = share.slot(element);
    raw::shared::<Complex<T>>().add((slot ^ ((slot >> 3) & 15)) as usize)
}

/// The one stage that may have a radix below 8 comes first, where nothing is turned.
#[inline(always)]
unsafe fn first_stage<T: Real, const R: usize>(share: &Share, values: &Values<T>) {
    unroll!(j in [0 1 2 3] if j < 8 / R {
        let mut group = [Complex::ZERO; 8];
        unroll!(q in [0 1 2 3 4 5 6 7] if q < R {
            group[q] = values[j + q * (8 / R)];
        });
        butterfly::<T, R>(&mut group);
        unroll!(q in [0 1 2 3 4 5 6 7] if q < R {
            write(staged(share, share.element(j) * R as u32 + q as u32), group[q]);
        });
    });
}

/// Turns value `q` by `roots[q·done]`. Three of these are read, and the rest are their products.
#[inline(always)]
unsafe fn turn<T: Real>(values: &mut Values<T>, roots: *const Complex<T>, done: usize) {
    let (one, two, four) = (read(roots.add(done)), read(roots.add(2 * done)), read(roots.add(4 * done)));
    let three = times(one, two);
    let factors = [one, two, three, four, times(four, one), times(four, two), times(four, three)];
    unroll!(q in [1 2 3 4 5 6 7] {
        values[q] = times(values[q], factors[q - 1]);
    });
}

/// A pass over lines of 16 to 4096 elements, with a first radix of 2, 4 or 8 and then only 8.
///
/// # Safety
/// `pass` describes the arrays, the tables and the grid. All are aligned to a whole element, and
/// shared memory holds the block's lines. `to` is apart from `from`, or has the same lines.
#[raw_kernel(instances(f32, f64), threads = 512, min_blocks = [2, 1])]
#[allow(clippy::too_many_arguments)]
pub unsafe fn fft_power_of_two<T: Real>(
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
    // Spelled as a shift, so that dividing by it is one too.
    let threads = 1 << (pass.line_threads.trailing_zeros() & 31);
    let mut share = Share::new(&pass, pass.from_bits, threads);
    let mut values = share.load::<T, true>(&pass, from, from_weights, twists, sign);
    let mut done = u32::from(pass.radices as u8);
    match done {
        2 => first_stage::<T, 2>(&share, &values),
        4 => first_stage::<T, 4>(&share, &values),
        _ => first_stage::<T, 8>(&share, &values),
    }
    loop {
        let last = done == threads;
        if last {
            share = Share::new(&pass, pass.to_bits, threads);
        }
        raw::sync_block();
        unroll!(q in [0 1 2 3 4 5 6 7] {
            values[q] = read(staged(&share, share.element(q)));
        });
        let k = share.first & (done - 1);
        turn(&mut values, roots.add(k as usize), done as usize);
        butterfly::<T, 8>(&mut values);
        if last {
            break;
        }
        raw::sync_block();
        unroll!(q in [0 1 2 3 4 5 6 7] {
            write(staged(&share, (share.first - k) * 8 + k + q as u32 * done), values[q]);
        });
        done *= 8;
    }
    share.store::<T, true>(&pass, to, to_weights, scale, &values);
}
