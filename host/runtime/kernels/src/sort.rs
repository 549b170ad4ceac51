//! A stable radix sort, a byte at a time from the least significant, in the manner of Adinets and
//! Merrill's Onesweep: one kernel counts all digits, and each pass then reads and writes once.
//!
//! Scratch memory is rows of a word for each digit, all 0 at first: [`TOTAL_ROWS`] rows of totals,
//! one for each pass, and then a row through which each tile tells the later ones its counts.

use crate::digits;
use crate::key::{Order, Word};
use bytemuck::{Pod, Zeroable};
use core::mem::size_of;
use warpweft_kernels::__runtime::scan::{warp_and_lane, LANES, THREADS, WARPS};
use warpweft_kernels::__runtime::Integer;
use warpweft_kernels::unrolled;
use warpweft_kernels::{raw, raw_kernel, Sum};

/// The values of a digit. Each has a thread.
pub const RADIX: usize = THREADS;
pub const TOTAL_ROWS: usize = 8;

/// The keys that a thread counts at a time.
pub const COUNT_BATCH: usize = 16;

/// The earlier tiles that a thread asks at a time. At most [`TOTAL_ROWS`], as it may overshoot.
const LOOK_BATCH: usize = 4;

/// A tile's word is a count, and above this bit a mark that rises with each report of each pass, so
/// that nothing need be cleared between passes.
const MARK_SHIFT: u32 = 56;

/// What a block has in shared memory, before its keys and then its values.
#[repr(C, align(16))]
struct Tables {
    /// What to add to the position of a key within the sorted tile.
    shifts: [usize; RADIX],
    /// How many keys of each digit a warp has, and later where its next one goes.
    counters: [[u32; RADIX]; WARPS],
    scan_slots: [u64; WARPS],
}

pub const fn shared_bytes<K, V>(items: usize) -> usize {
    size_of::<Tables>() + THREADS * items * (size_of::<K>() + size_of::<V>())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    pub len: usize,
    /// The digit's position.
    pub number: usize,
    /// How the keys that are read become words, and how those that are written are restored.
    pub encode: Order,
    pub decode: Order,
    /// That of the keys' [`Order`].
    pub greatest: u64,
}

/// Adds up the rows of totals. Shared memory has a `u32` for each word of them.
///
/// # Safety
/// There are `len` keys, and `totals` has [`TOTAL_ROWS`] rows of zeros.
#[raw_kernel(threads = 256, instances(u32, u64))]
pub unsafe fn count_digits<K: Word>(keys: *const K, len: usize, order: Order, totals: *mut u64) {
    let (thread, counters) = (raw::thread_idx().x as usize, raw::shared::<u32>());
    for pass in 0..K::DIGITS as usize {
        *counters.add(pass * RADIX + thread) = 0;
    }
    raw::sync_block();
    let count = |key: K| {
        let key = key.encode(order).ranked(order.greatest);
        for pass in 0..K::DIGITS {
            digits::count(counters.add(pass as usize * RADIX), key.digit(pass));
        }
    };
    let mut next = raw::block_idx().x as usize * THREADS * COUNT_BATCH + thread;
    while next + (COUNT_BATCH - 1) * THREADS < len {
        let mut batch = [K::ZERO; COUNT_BATCH];
        unrolled!(item < COUNT_BATCH => batch[item] = *keys.add(next + item * THREADS));
        unrolled!(item < COUNT_BATCH => count(batch[item]));
        next += raw::grid_dim().x as usize * THREADS * COUNT_BATCH;
    }
    while next < len {
        count(*keys.add(next));
        next += THREADS;
    }
    raw::sync_block();
    for pass in 0..K::DIGITS as usize {
        let slot = pass * RADIX + thread;
        <u64 as Integer>::add(totals.add(slot), u64::from(*counters.add(slot)));
    }
}

/// Moves keys and values into the order of one digit. A block has a tile of `ITEMS` for each thread,
/// and [`shared_bytes`]. A lone tile needs no scratch memory, and may be sorted in place.
///
/// Without `NANS` it serves only integers, and saves the registers that let a third block run.
///
/// # Safety
/// There is a block for each tile, with [`shared_bytes`]. The arrays have the pass's length, and unless there is one
/// tile, the two sides are apart and `scratch` is as [`count_digits`] and the earlier passes left it.
#[raw_kernel(
    threads = 256,
    // Three wherever both compilers manage without spills.
    min_blocks = [3, 2, 2, 2, 2, 2, 2],
    instances(
        <u32, (), 32, false>, <u32, (), 32, true>, <u32, u32, 20, true>, <u32, u64, 14, true>,
        <u64, (), 16, true>, <u64, u32, 14, true>, <u64, u64, 10, true>
    )
)]
pub unsafe fn sort_by_digit<K: Word, V: Pod, const ITEMS: usize, const NANS: bool>(
    keys: *const K,
    values: *const V,
    sorted_keys: *mut K,
    sorted_values: *mut V,
    scratch: *mut u64,
    pass: Pass,
) {
    let (warp, lane) = warp_and_lane();
    let (thread, place) = (warp * LANES + lane, pass.number as u32);
    // Earlier tiles have started, for the reason that `scan_tile` gives.
    let tile_start = raw::block_idx().x as usize * THREADS * ITEMS;
    let in_tile = (pass.len - tile_start).min(THREADS * ITEMS);
    let tables = raw::shared::<Tables>();
    let counters = core::ptr::addr_of_mut!((*tables).counters[warp]).cast::<u32>();
    let staged_keys = tables.add(1).cast::<K>();
    let staged_values = staged_keys.add(THREADS * ITEMS).cast::<V>();

    // A warp takes 32 neighbours at a time. Missing keys are the greatest, so they stay at the end.
    let first = warp * LANES * ITEMS + lane;
    let (keys, values) = (keys.add(tile_start), values.add(tile_start));
    let (mut my_keys, mut my_values) = ([K::ZERO; ITEMS], [V::zeroed(); ITEMS]);
    if in_tile == THREADS * ITEMS {
        unrolled!(item < ITEMS => my_keys[item] = *keys.add(first).add(item * LANES));
        unrolled!(item < ITEMS => my_values[item] = *values.add(first).add(item * LANES));
    } else {
        let (greatest, last) = (K::GREATEST.decode(pass.encode), in_tile as u32 - 1);
        unrolled!(item < ITEMS => {
            let position = (first + item * LANES) as u32;
            let key = *keys.add(position.min(last) as usize);
            my_keys[item] = if position <= last { key } else { greatest };
            my_values[item] = *values.add(position.min(last) as usize);
        });
    }
    unrolled!(row < RADIX / LANES => *counters.add(row * LANES + lane) = 0);
    raw::sync_warp();
    if pass.encode.always != 0 {
        unrolled!(item < ITEMS => my_keys[item] = my_keys[item].encode(pass.encode));
    }

    let digit_of = |key: K| if NANS { key.ranked(pass.greatest) } else { key }.digit(place);

    // Counting before ranking lets the later tiles have the counts early.
    unrolled!(item < ITEMS => digits::count(counters, digit_of(my_keys[item])));
    raw::sync_block();
    let column = Column::new(scratch, thread, pass.number);
    let (start, count) = place_warps(tables, column, (THREADS * ITEMS - in_tile) as u32);
    raw::sync_block();

    let lower_lanes = (1_u32 << lane) - 1;
    unrolled!(item < ITEMS => {
        let digit = digit_of(my_keys[item]);
        let same = digits::lanes_with_same(digit);
        let counter = counters.add(digit as usize);
        let position = *counter + (same & lower_lanes).count_ones();
        raw::sync_warp();
        if same <= 2 * lower_lanes + 1 {
            *counter = position + 1;
        }
        *staged_keys.add(position as usize) = my_keys[item];
        *staged_values.add(position as usize) = my_values[item];
        raw::sync_warp();
    });

    // The bound matters only if something else, such as a graph, changed the keys since they were counted.
    let target = column.target(tables, start, count).min(pass.len - count as usize);
    (*tables).shifts[thread] = target.wrapping_sub(start as usize);
    raw::sync_block();

    let store = |row: usize, decode: Order| {
        let key = *staged_keys.add(thread).add(row * THREADS);
        let shift = *core::ptr::addr_of!((*tables).shifts).cast::<usize>().add(digit_of(key) as usize);
        *sorted_keys.wrapping_add(shift.wrapping_add(thread)).wrapping_add(row * THREADS) =
            key.decode(decode);
        *sorted_values.wrapping_add(shift.wrapping_add(thread)).wrapping_add(row * THREADS) =
            *staged_values.add(thread).add(row * THREADS);
    };
    if (in_tile == THREADS * ITEMS) & (pass.decode.always == 0) {
        unrolled!(row < ITEMS => store(row, Order::of_integers(0)));
    } else {
        for row in 0..(in_tile + THREADS - 1 - thread) / THREADS {
            store(row, pass.decode);
        }
    }
}

/// Turns the warps' counts of this thread's digit into positions in the sorted tile. Returns where
/// the digit starts, and how many keys have it, `missing` ones aside.
///
/// # Safety
/// Every thread of the block reaches this call.
#[inline(always)]
unsafe fn place_warps(tables: *mut Tables, column: Column, missing: u32) -> (u32, u32) {
    let (mut before, mut padded) = ([0; WARPS], 0);
    unrolled!(warp < WARPS => {
        before[warp] = padded;
        padded += (*tables).counters[warp][column.digit];
    });
    let count = if column.digit == RADIX - 1 { padded - missing } else { padded };
    column.report_own(count);
    let start = sum_of_lower_digits(tables, padded);
    unrolled!(warp < WARPS => (*tables).counters[warp][column.digit] = start + before[warp]);
    (start, count)
}

/// The whole block calls it, with a barrier between one call and the next.
///
/// # Safety
/// `tables` is the block's shared memory.
#[inline(always)]
unsafe fn sum_of_lower_digits<T: Word>(tables: *mut Tables, value: T) -> T {
    let (warp, lane) = warp_and_lane();
    let slots = core::ptr::addr_of_mut!((*tables).scan_slots).cast::<T>();
    let mut sum = raw::warp_scan(Sum, value);
    if lane == LANES - 1 {
        *slots.add(warp) = sum;
    }
    raw::sync_block();
    unrolled!(earlier < WARPS - 1 => {
        let total = *slots.add(earlier);
        sum += if earlier < warp { total } else { T::ZERO };
    });
    sum - value
}

/// One digit's words of the scratch memory.
#[derive(Clone, Copy)]
struct Column {
    digit: usize,
    total: *mut u64,
    /// This tile's.
    mailbox: *mut u64,
    /// Marks a tile's own count. One more marks where the next tile's keys go.
    own_mark: u32,
}

impl Column {
    #[inline(always)]
    fn new(scratch: *mut u64, digit: usize, pass: usize) -> Self {
        let row = |row: usize| scratch.wrapping_add(row * RADIX + digit);
        Self {
            digit,
            total: row(pass),
            mailbox: row(TOTAL_ROWS + raw::block_idx().x as usize),
            own_mark: 2 * pass as u32 + 1,
        }
    }

    /// # Safety
    /// The column is this thread's.
    #[inline(always)]
    unsafe fn report_own(self, count: u32) {
        if raw::block_idx().x > 0 {
            raw::post(self.mailbox, u64::from(self.own_mark) << MARK_SHIFT | u64::from(count));
        }
    }

    /// Where this tile's first key with the digit goes. The whole block calls it.
    ///
    /// # Safety
    /// `tables` is the block's shared memory, and the count has been reported.
    #[inline(always)]
    unsafe fn target(self, tables: *mut Tables, start: u32, count: u32) -> usize {
        if raw::grid_dim().x == 1 {
            return start as usize;
        }
        let target =
            if raw::block_idx().x == 0 { sum_of_lower_digits(tables, *self.total) } else { self.look_back() };
        raw::post(self.mailbox, u64::from(self.own_mark + 1) << MARK_SHIFT | (target + u64::from(count)));
        target as usize
    }

    /// Adds the counts of earlier tiles, back to one that knows where its own keys end, as tile 0 does.
    ///
    /// # Safety
    /// This is not tile 0.
    #[inline(always)]
    unsafe fn look_back(self) -> u64 {
        let (mut sum, mut last_added) = (0_u64, self.mailbox);
        loop {
            let mut words = [0; LOOK_BATCH];
            unrolled!(back < LOOK_BATCH => words[back] = raw::peek(last_added.sub((back + 1) * RADIX)));
            let mut mark = self.own_mark;
            unrolled!(back < LOOK_BATCH => if mark == self.own_mark {
                mark = (words[back] >> MARK_SHIFT) as u32;
                if mark >= self.own_mark {
                    sum = sum.wrapping_add(words[back]);
                    last_added = last_added.sub(RADIX);
                }
            });
            if mark > self.own_mark {
                return sum % (1 << MARK_SHIFT);
            } else if mark < self.own_mark {
                raw::spin();
            }
        }
    }
}
