//! An axis whose length has only small prime factors, on a GPU or the emulator.

use super::factors;
use super::tables::{Table, root, table};
use super::transform::{Axis, Direction, Transform, packed, scratch};
use crate::{Device, Grid, Result};
use warpweft_kernels::__private::fft::{
    FftMixedRadixKernel, FftPowerOfTwoKernel, MIXED_RADIX_THREADS, PER_THREAD, POWER_OF_TWO_THREADS, Pass,
    Side, fft_mixed_radix, fft_power_of_two,
};
use warpweft_kernels::{Compiled, Complex, Real};

/// A block has this many threads unless its lines need more.
const BLOCK_THREADS: usize = 128;

/// Where lines are interleaved, a block takes enough of them to read a cache line at a time…
const BEST_RUN_BYTES: usize = 128;
/// …and at least a sector, if that lets one pass do…
const ONE_PASS_RUN_BYTES: usize = 32;
/// …and otherwise at least two.
const LEAST_RUN_BYTES: usize = 64;

fn is_power_of_two_pass(len: usize) -> bool {
    len.is_power_of_two() && len > PER_THREAD
}

/// How many lines of this length a block can hold.
fn most_lines(len: usize) -> usize {
    let threads = if is_power_of_two_pass(len) { POWER_OF_TWO_THREADS } else { MIXED_RADIX_THREADS };
    threads / len.div_ceil(PER_THREAD)
}

struct Launch<T> {
    pass: Pass,
    roots: Table<T>,
}

impl<T: Real> Launch<T> {
    /// The stage of radix `len` along `axis`, after stages whose radices multiply to `done`.
    fn new(device: &Device, axis: Axis, done: usize, len: usize) -> Result<Self> {
        let side = |axis_step: usize| {
            let step = axis_step * axis.inner;
            Side { step, pitch: step * len, axis_step, weights: 0 }
        };
        let (from, to) = (side(axis.len / len), side(done));
        let (lines, line_threads) = (axis.elements() / len, len.div_ceil(PER_THREAD));
        let run = from.step.min(BEST_RUN_BYTES / size_of::<Complex<T>>()).next_power_of_two();
        let block_bits = (BLOCK_THREADS / line_threads)
            .max(run)
            .min(most_lines(len))
            .min(lines.next_power_of_two())
            .ilog2();
        let bits = |side: Side| side.step.next_power_of_two().ilog2().min(block_bits);
        let radices = factors::radices(len);
        let pass = Pass {
            from,
            to,
            lines,
            inner: axis.inner,
            twist: if done == 1 { 0 } else { axis.len / (done * len) },
            radices: radices.iter().rev().fold(0, |later, &radix| later << 8 | radix as u64),
            twist_bits: twist_bits(axis.len),
            len: len as u32,
            line_threads: line_threads as u32,
            block_lines: 1 << block_bits,
            from_bits: bits(from),
            to_bits: bits(to),
        };
        let mut roots = vec![Complex::ONE];
        for radix in radices {
            let done = roots.len();
            roots.extend((1..radix).flat_map(|q| (0..done).map(move |k| root(q * k, done * radix))));
        }
        roots.extend((0..len).map(|power| root(power, len)));
        Ok(Self { pass, roots: table(device, roots.len(), &|at| roots[at])? })
    }

    fn grid(&self, buffers: usize) -> Grid {
        let Pass { lines, len, line_threads, block_lines, .. } = self.pass;
        let blocks = u32::try_from(lines.div_ceil(block_lines as usize)).unwrap_or(u32::MAX);
        Grid::new(blocks, block_lines * line_threads)
            .shared_bytes(buffers * (block_lines * len) as usize * size_of::<Complex<T>>())
    }
}

fn twist_bits(len: usize) -> u32 {
    len.ilog2().div_ceil(2)
}

/// One end of a forward transform along an axis.
pub struct End<'a, T> {
    pub first: *mut Complex<T>,
    /// With weights, the array's axis is only as long as they are.
    pub weights: Option<&'a Table<T>>,
}

impl<T: Real> End<'_, T> {
    pub fn plain(first: *mut Complex<T>) -> Self {
        Self { first, weights: None }
    }

    fn adapt(&self, side: Side, inner: usize) -> Side {
        self.weights.map_or(side, |weights| Side {
            weights: weights.len(),
            pitch: weights.len() * inner,
            ..side
        })
    }
}

pub struct Passes<T> {
    pub axis: Axis,
    launches: Vec<Launch<T>>,
    twists: Table<T>,
}

impl<T: Real> Passes<T>
where
    FftPowerOfTwoKernel<T>: Compiled,
    FftMixedRadixKernel<T>: Compiled,
{
    /// `None` if the length has a large prime factor.
    pub fn new(device: &Device, axis: Axis) -> Result<Option<Self>> {
        let lines_in = |bytes: usize| bytes / size_of::<Complex<T>>();
        let fit = |lens: &[usize]| match lens {
            [len] => most_lines(*len) >= axis.inner.min(lines_in(ONE_PASS_RUN_BYTES)),
            _ => lens.iter().all(|&len| most_lines(len) >= lines_in(LEAST_RUN_BYTES)),
        };
        let Some(lens) = factors::split(axis.len, fit) else { return Ok(None) };
        let launches = (0..lens.len())
            .map(|at| Launch::new(device, axis, lens[..at].iter().product(), lens[at]))
            .collect::<Result<_>>()?;
        let fine = 1 << twist_bits(axis.len);
        let entries = if lens.len() > 1 { fine + axis.len.div_ceil(fine) } else { 0 };
        let twists =
            table(device, entries, &|at| root(if at < fine { at } else { (at - fine) * fine }, axis.len))?;
        Ok(Some(Self { axis, launches, twists }))
    }

    /// The forward transform, with the input's imaginary parts multiplied by `sign`, and the
    /// output's two parts by those of `scale`.
    ///
    /// # Safety
    /// As for [`Transform::run`]. Ends whose axes differ in length are apart.
    pub unsafe fn forward(&self, to: End<T>, scale: Complex<T>, mut from: End<T>, mut sign: T) -> Result<()> {
        let Some((last, earlier)) = self.launches.split_last() else { return Ok(()) };
        let to_has_room = to.weights.is_none_or(|weights| weights.len() == self.axis.len);
        // Only the last pass can work in place.
        let mut _holds_from = None;
        for launch in earlier {
            let spare = (!to_has_room || from.first == to.first)
                .then(|| scratch(self.twists.device(), [self.axis.elements()]))
                .transpose()?;
            let next = End::plain(spare.as_ref().map_or(to.first, |spare| spare.first));
            // SAFETY: the caller's promise, and `next` has room and is apart from `from`.
            unsafe { self.launch(launch, &next, Complex::new(T::ONE, T::ONE), &from, sign) }?;
            (from, sign, _holds_from) = (next, T::ONE, spare);
        }
        // SAFETY: the caller's promise, and the last pass stores each line where it loaded it.
        unsafe { self.launch(last, &to, scale, &from, sign) }
    }

    unsafe fn launch(
        &self,
        launch: &Launch<T>,
        to: &End<T>,
        scale: Complex<T>,
        from: &End<T>,
        sign: T,
    ) -> Result<()> {
        let (Launch { pass, roots }, device) = (launch, self.twists.device());
        let pass =
            Pass { to: to.adapt(pass.to, pass.inner), from: from.adapt(pass.from, pass.inner), ..*pass };
        // SAFETY: the pass was made for this axis, its tables and this grid. The views only carry
        // the addresses, and weights that are absent are not read.
        unsafe {
            let (mut output, input) = (packed(device, to.first, [0]), packed(device, from.first, [0]));
            let [to_weights, from_weights] =
                [to.weights, from.weights].map(|weights| weights.unwrap_or(roots));
            let arguments =
                (pass, &mut output, &input, roots, &self.twists, to_weights, from_weights, scale, sign);
            if is_power_of_two_pass(pass.len as usize) {
                device.launch(fft_power_of_two::<T>, launch.grid(1), arguments)
            } else {
                device.launch(fft_mixed_radix::<T>, launch.grid(2), arguments)
            }
        }
    }
}

impl<T: Real> Transform<T> for Passes<T>
where
    FftPowerOfTwoKernel<T>: Compiled,
    FftMixedRadixKernel<T>: Compiled,
{
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let scale = Complex::new(T::ONE, direction.sign()) * direction.scale::<T>(self.axis.len);
        // SAFETY: the caller's promise.
        unsafe { self.forward(End::plain(to), scale, End::plain(from), direction.sign()) }
    }
}
