//! One pass on a GPU or the emulator: the shape of its blocks, its roots, and its launch.

use super::factors::{self, is_power_of_two_pass, is_summed};
use super::tables::{Table, root, table};
use super::transform::Axis;
use numerics_kernels::fft::{
    MOST_THREADS, PER_THREAD, Pass, Side, fft_mixed_radix, fft_power_of_two, summing_threads,
};
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::library::Engine;
use warpweft_runtime::{Device, Grid, Result};

// The times are of `f64` on an H100.

/// A block has this many threads unless its lines need more. Lines of 13 take 0.302 ms, and 0.309
/// with 128; with 256, a cube of side 64 takes 18.6 µs for 15.8.
const BLOCK_THREADS: usize = 64;

/// Where lines are interleaved, a block takes enough of them to read this much at a time: 0.562 ms
/// for 256³, and 0.575 with 128 bytes.
const BEST_RUN_BYTES: usize = 256;

/// A block takes this much of each place even if that makes it larger than the best: 0.80 ms for 32
/// lines of 2²⁰, and 0.87 with 32 bytes.
pub const LEAST_RUN_BYTES: usize = 64;

/// Shared memory that leaves room for another block, whose loads overlap this one's arithmetic:
/// 0.80 ms for those lines, and 0.86 with twice as much.
const BEST_BLOCK_BYTES: usize = 64 << 10;

/// The most shared memory of a block, where the card has it: 0.41 ms for 4096 lines of 8192, and
/// 0.73 in two passes.
const MOST_BLOCK_BYTES: usize = 128 << 10;

/// The shared memory that a line takes.
fn line_bytes<T>(len: usize) -> usize {
    len.saturating_mul(size_of::<Complex<T>>() * if is_power_of_two_pass(len) { 1 } else { 2 })
}

/// How many lines of this length a block can hold.
pub fn most_lines<T>(device: &Device, len: usize) -> usize {
    let Engine::Gpu(card) = device.engine() else { return 0 };
    (card.shared_bytes.min(MOST_BLOCK_BYTES) / line_bytes::<T>(len)).min(MOST_THREADS * PER_THREAD / len)
}

/// The lines of a block and the threads of each, where `step` lines are interleaved.
fn block_shape<T>(device: &Device, radices: &[usize], lines: usize, step: usize) -> (usize, usize) {
    let len = radices.iter().product::<usize>();
    let threads = match radices[0] {
        _ if is_power_of_two_pass(len) => len / PER_THREAD,
        first if is_summed(first) => len / first * summing_threads(first as u32) as usize,
        // Whole butterflies of the first stage, which loads: 0.28 ms for 192³ with 12 values, 0.30
        // with 6 and 0.36 with 8.
        first if first < 8 && radices.len() > 2 => len.div_ceil(2 * first),
        first => len / first,
    };
    let lines_in = |bytes| bytes / size_of::<Complex<T>>();
    let run = (BEST_BLOCK_BYTES / line_bytes::<T>(len))
        .clamp(lines_in(LEAST_RUN_BYTES), lines_in(BEST_RUN_BYTES))
        .min(step.next_power_of_two());
    let block_lines =
        (BLOCK_THREADS / threads).max(run).min(most_lines::<T>(device, len)).min(lines.next_power_of_two());
    let block_lines = if step == 1 { block_lines } else { 1 << block_lines.ilog2() };
    (block_lines, threads.min(MOST_THREADS / block_lines))
}

/// The input or the output of a pass.
pub struct End<'a, T> {
    pub first: *mut Complex<T>,
    /// One of [`Side`]'s.
    form: u32,
    /// The array's axis is as long as this.
    pub table: Option<&'a Table<T>>,
}

impl<'a, T: Real> End<'a, T> {
    pub fn plain(first: *mut Complex<T>) -> Self {
        Self { first, form: Side::PLAIN, table: None }
    }

    pub fn weighted(first: *mut Complex<T>, weights: &'a Table<T>) -> Self {
        Self { first, form: Side::WEIGHTED, table: Some(weights) }
    }

    /// Only for the last axis, in one pass.
    pub fn half_spectrum(first: *mut Complex<T>, roots: &'a Table<T>) -> Self {
        Self { first, form: Side::HALF_SPECTRUM, table: Some(roots) }
    }

    fn adapt(&self, side: Side, inner: usize) -> Side {
        let Some(table) = self.table else { return side };
        Side { form: self.form, axis_len: table.len(), pitch: table.len() * inner, ..side }
    }
}

/// What a forward transform reads and writes. The input's imaginary parts are multiplied by `sign`,
/// and the output's two parts by those of `scale`.
pub struct Ends<'a, T> {
    pub from: End<'a, T>,
    pub sign: T,
    pub to: End<'a, T>,
    pub scale: Complex<T>,
}

pub struct Launch<T> {
    pass: Pass,
    roots: Table<T>,
    twists: Option<Table<T>>,
}

impl<T: Real> Launch<T> {
    /// The stage of radix `len` along `axis`, after stages whose radices multiply to `done`.
    pub fn new(device: &Device, axis: Axis, done: usize, len: usize) -> Result<Self> {
        let (radices, lines) = (factors::radices(len), axis.elements() / len);
        let (block_lines, line_threads) =
            block_shape::<T>(device, &radices, lines, axis.len / len * axis.inner);
        let side = |axis_step: usize| {
            let step = axis_step * axis.inner;
            let bits = step.next_power_of_two().min(block_lines).ilog2();
            Side { step, pitch: step * len, axis_step, axis_len: axis.len, form: Side::PLAIN, bits }
        };
        let pass = Pass {
            from: side(axis.len / len),
            to: side(done),
            lines,
            inner: axis.inner,
            twist: if done == 1 { 0 } else { axis.len / (done * len) },
            radices: radices.iter().rev().fold(0, |later, &radix| later << 8 | radix as u64),
            twist_bits: axis.len.ilog2().div_ceil(2),
            len: len as u32,
            line_threads: line_threads as u32,
            block_lines: block_lines as u32,
        };
        let first_root = |q| if is_summed(radices[0]) { root(q, radices[0]) } else { Complex::ONE };
        let mut roots: Vec<_> = (0..radices[0]).map(first_root).collect();
        for &radix in &radices[1..] {
            let done = roots.len();
            roots.extend((1..radix).flat_map(|q| (0..done).map(move |k| root(q * k, done * radix))));
        }
        let fine = 1 << pass.twist_bits;
        let twist = |at| root(if at < fine { at } else { (at - fine) * fine }, axis.len);
        let twists = (done > 1).then(|| table(device, fine + axis.len.div_ceil(fine), &twist)).transpose()?;
        Ok(Self { pass, roots: table(device, roots.len(), &|at| roots[at])?, twists })
    }

    pub fn device(&self) -> &Device {
        self.roots.device()
    }

    /// Whether [`Self::run`] takes a filter.
    pub fn convolves(&self) -> bool {
        self.pass.len as usize == self.pass.from.axis_len && is_power_of_two_pass(self.pass.len as usize)
    }

    /// With a `filter`, the conjugate of the transform is multiplied by it and transformed again.
    ///
    /// # Safety
    /// The ends are arrays of this axis or of their tables' length. They are apart, or this is the
    /// axis's last pass and they have one shape. A pass with twists has a plain input, and
    /// one with a filter has weighted ends.
    pub unsafe fn run(&self, ends: &Ends<T>, filter: Option<&Table<T>>) -> Result<()> {
        let (Self { pass, roots, twists }, Ends { from, sign, to, scale }) = (self, ends);
        let pass =
            Pass { to: to.adapt(pass.to, pass.inner), from: from.adapt(pass.from, pass.inner), ..*pass };
        let (device, len, block_lines) = (self.device(), pass.len as usize, pass.block_lines as usize);
        let blocks = u32::try_from(pass.lines.div_ceil(block_lines)).unwrap_or(u32::MAX);
        let grid = Grid::new(blocks, pass.block_lines * pass.line_threads)
            .shared_bytes(block_lines * line_bytes::<T>(len));
        let [to_table, from_table, filter_table] =
            [to.table, from.table.or(twists.as_ref()), filter].map(|table| table.unwrap_or(roots));
        // SAFETY: the pass was made for this axis, its tables and this grid. Absent tables are not read.
        unsafe {
            let (output, input) = (to.first, from.first);
            if !is_power_of_two_pass(len) {
                let arguments = (pass, output, input, roots, to_table, from_table, *scale, *sign);
                return device.launch(fft_mixed_radix::<T>, grid, arguments);
            }
            let arguments = (pass, output, input, roots, to_table, from_table, *scale, *sign, filter_table);
            match filter {
                Some(_) => device.launch(fft_power_of_two::<T, true>, grid, arguments),
                None => device.launch(fft_power_of_two::<T, false>, grid, arguments),
            }
        }
    }
}
