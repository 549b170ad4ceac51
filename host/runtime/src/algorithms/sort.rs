//! Stable radix sort.

use super::{Key, Line, grid, pieces, require_alike, resident_blocks};
use crate::engine::{Engine, Native};
use crate::launch::operands::Out;
use crate::storage::StorageMut;
use crate::{Array, Dense, Device, Grid, Layout, Pod, Result};
use bytemuck::Zeroable;
use runtime_kernels::key::{Order, Word};
use runtime_kernels::short_sort::{MOST_KEYS, SortByMergingKernel, sort_by_merging};
use runtime_kernels::sort::{
    COUNT_BATCH, CountDigitsKernel, Pass, RADIX, SortByDigitKernel, TOTAL_ROWS, count_digits, shared_bytes,
    sort_by_digit,
};
use warpweft_kernels::__runtime::scan::THREADS;
use warpweft_kernels::Compiled;

/// Sorts `keys` into rising order, with −0 before 0. NaNs of either sign come last, in the order that they
/// had. Every key keeps its bits.
///
/// It takes a second array of that size from the device's pool, and on a GPU up to 7% more.
///
/// ```
/// use warpweft::{Array, Device, algorithms::sort};
///
/// let mut keys = Array::from_slice(&Device::cpu(), 3, &[2.5, -1.0, 0.0])?;
/// sort(&mut keys)?;
/// assert_eq!(keys.to_vec()?, [-1.0, 0.0, 2.5]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn sort<K: Key>(keys: &mut Dense<impl StorageMut, K, 1, impl Layout>) -> Result<()> {
    keys.device().clone().routine("sort", keys, |keys| {
        without_gaps(keys, |device, keys| {
            let nothing = Line::<()> { first: std::ptr::dangling_mut(), stride: 1, len: keys.len };
            if const { size_of::<K>() == 4 && K::ORDER.greatest == u64::MAX } {
                sort_words::<u32, (), 32, false>(device, (keys.cast(), nothing), K::ORDER)
            } else if const { size_of::<K>() == 4 } {
                sort_words::<u32, (), 32, true>(device, (keys.cast(), nothing), K::ORDER)
            } else {
                sort_words::<u64, (), 16, true>(device, (keys.cast(), nothing), K::ORDER)
            }
        })
    })
}

/// Sorts `keys` as [`sort`] does, and moves each value with its key. It is stable: the values of
/// equal keys keep their order. To order anything larger, let the values be its positions.
///
/// ```
/// use warpweft::{Array, Device, algorithms::sort_pairs};
///
/// let device = Device::cpu();
/// let mut cells = Array::from_slice(&device, 4, &[7_u32, 3, 7, 3])?;
/// let mut particles = Array::from_fn(&device, 4, |i| i)?;
/// sort_pairs(&mut cells, &mut particles)?;
/// assert_eq!(particles.to_vec()?, [1, 3, 0, 2]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn sort_pairs<K: Key, V: Key>(
    keys: &mut Dense<impl StorageMut, K, 1, impl Layout>,
    values: &mut Dense<impl StorageMut, V, 1, impl Layout>,
) -> Result<()> {
    require_alike("sort_pairs", keys, values)?;
    keys.device().clone().routine("sort_pairs", (keys, values), |(keys, values)| {
        without_gaps(keys, |device, keys| {
            without_gaps(values, |_, values| {
                if const { size_of::<K>() == 4 && size_of::<V>() == 4 } {
                    sort_words::<u32, u32, 20, true>(device, (keys.cast(), values.cast()), K::ORDER)
                } else if const { size_of::<K>() == 4 } {
                    sort_words::<u32, u64, 14, true>(device, (keys.cast(), values.cast()), K::ORDER)
                } else if const { size_of::<V>() == 4 } {
                    sort_words::<u64, u32, 14, true>(device, (keys.cast(), values.cast()), K::ORDER)
                } else {
                    sort_words::<u64, u64, 10, true>(device, (keys.cast(), values.cast()), K::ORDER)
                }
            })
        })
    })
}

/// Lets `change` work on the array or, if it has gaps, on a copy that then replaces it.
fn without_gaps<T: Pod>(
    mut array: Out<T, 1>,
    change: impl FnOnce(&Device, Line<T>) -> Result<()>,
) -> Result<()> {
    if array.is_packed() {
        return change(array.device(), Line::of(&array));
    }
    let packed = array.try_clone()?;
    change(array.device(), Line::of(&packed))?;
    array.copy_from(&packed)
}

/// Keys and their values: arrays of one length, without gaps, borrowed exclusively.
type Pairs<K, V> = (Line<K>, Line<V>);

/// A GPU thread takes `ITEMS` pairs: what its registers hold with three blocks on a multiprocessor.
fn sort_words<K: Word, V: Pod, const ITEMS: usize, const NANS: bool>(
    device: &Device,
    pairs: Pairs<K, V>,
    order: Order,
) -> Result<()>
where
    SortByDigitKernel<K, V, ITEMS, NANS>: Compiled,
    CountDigitsKernel<K>: Compiled,
    SortByMergingKernel<K, V>: Compiled,
{
    let len = pairs.0.len;
    if len < 2 {
        return Ok(());
    }
    if let Engine::Native(cpu) = device.engine() {
        return each_pass(device, pairs, order, false, |from, to, pass| pass_on_cpu(cpu, from, to, pass));
    }
    if len <= MOST_KEYS {
        let grid = Grid::new(1, len as u32).shared_bytes(len * size_of::<K>());
        // SAFETY: that is the block that the kernel asks for.
        return unsafe {
            device.launch(sort_by_merging::<K, V>, grid, (pairs.0.first, pairs.1.first, order))
        };
    }
    let tiles = len.div_ceil(THREADS * ITEMS);
    let mut scratch =
        Array::<u64, 1>::zeros(device, if tiles > 1 { (TOTAL_ROWS + tiles) * RADIX } else { 0 })?;
    if tiles > 1 {
        let grid =
            grid(resident_blocks(len, THREADS * COUNT_BATCH), size_of::<u32>() * RADIX * K::DIGITS as usize);
        // SAFETY: the kernel has the totals and the shared memory that it asks for.
        unsafe { device.launch(count_digits::<K>, grid, (pairs.0.first, len, order, &mut scratch)) }?;
    }
    let grid = grid(tiles, shared_bytes::<K, V>(ITEMS));
    // SAFETY: a block for each tile, with the scratch and the shared memory that the kernel asks for.
    each_pass(device, pairs, order, tiles == 1, |from, to, pass| unsafe {
        device.launch(
            sort_by_digit::<K, V, ITEMS, NANS>,
            grid,
            (from.0.first, from.1.first, to.0.first, to.1.first, &mut scratch, pass),
        )
    })
}

/// The passes go to spare arrays and back. Their number is even, so they end where they began.
fn each_pass<K: Word, V: Pod>(
    device: &Device,
    pairs: Pairs<K, V>,
    order: Order,
    in_place: bool,
    mut run: impl FnMut(Pairs<K, V>, Pairs<K, V>, Pass) -> Result<()>,
) -> Result<()> {
    let (len, passes) = (pairs.0.len, K::DIGITS as usize);
    let spare_len = if in_place { 0 } else { len };
    let spare = (Array::unwritten(device, spare_len)?, Array::unwritten(device, spare_len)?);
    let sides = [pairs, if in_place { pairs } else { (Line::of(&spare.0), Line::of(&spare.1)) }];
    (0..passes).try_for_each(|number| {
        let only_in = |pass| if number == pass { order } else { Order::zeroed() };
        let pass =
            Pass { len, number, encode: only_in(0), decode: only_in(passes - 1), greatest: order.greatest };
        run(sides[number % 2], sides[1 - number % 2], pass)
    })
}

fn pass_on_cpu<K: Word, V: Pod>(cpu: Native, from: Pairs<K, V>, to: Pairs<K, V>, pass: Pass) -> Result<()> {
    let pieces = pieces(pass.len, 0);
    // SAFETY: it is called with positions inside the array.
    let key_at = |position| unsafe { from.0.read(position) }.encode(pass.encode);
    let digit = |key: K| key.ranked(pass.greatest).digit(pass.number as u32) as usize;

    let mut targets = vec![[0_usize; RADIX]; pieces.len()];
    let counts = Line::of_slice(&mut targets);
    cpu.for_each("sort", pieces.len(), pass.len, &|piece| {
        let mut own = [0; RADIX];
        pieces[piece].clone().for_each(|position| own[digit(key_at(position))] += 1);
        // SAFETY: each piece has its own counts.
        unsafe { counts.write(piece, own) };
    })?;
    let mut total = 0;
    for digit in 0..RADIX {
        for piece in &mut targets {
            total += std::mem::replace(&mut piece[digit], total);
        }
    }
    cpu.for_each("sort", pieces.len(), pass.len, &|piece| {
        let mut next = targets[piece];
        for position in pieces[piece].clone() {
            let key = key_at(position);
            let target = next[digit(key)];
            next[digit(key)] += 1;
            // SAFETY: the counts give each pair its own target.
            unsafe {
                to.0.write(target, key.decode(pass.decode));
                to.1.write(target, from.1.read(position));
            }
        }
    })
}
