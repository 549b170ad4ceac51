//! Running totals.

use super::{Line, grid, require_alike};
use crate::Arguments;
use crate::backend::Backend;
use crate::engine::{Engine, Native};
use crate::launch::args::Binding;
use crate::launch::operands::Out;
use crate::storage::{Storage, StorageMut};
use crate::{Array, Dense, Device, Layout, Pod, Result};
use warpweft_kernels::__runtime::scan::tile_tree::{ancestor, earlier_siblings, scan_as_lanes, words_for};
use warpweft_kernels::__runtime::scan::{Job, append, fold, run_len, scan_run, shared_bytes, tile_len};
use warpweft_kernels::__runtime::scan::{LANES, THREADS, WARPS};
use warpweft_kernels::__runtime::{RawParams, Unchecked};
use warpweft_kernels::{Kernel, Sum};
use warpweft_kernels::{Operator, Scan};

/// Sets `output[i]` to `input[0]`, …, `input[i]` combined by the operator.
///
/// The operator is [`Sum`](warpweft_kernels::Sum) or one listed with
/// [`scans!`](warpweft_kernels::scans). It gets the totals of two neighbouring stretches, the
/// earlier first, and nothing else: no padding, and not its identity. If it panics, that is a
/// [`Fault`](crate::Fault). The grouping depends only on the position and the element's size, so
/// the result has the same bits on every run, device and thread count.
///
/// ```
/// use warpweft::{Array, Device, algorithms::inclusive_scan};
/// use warpweft_kernels::Sum;
///
/// let device = Device::cpu();
/// let steps = Array::from_slice(&device, 3, &[0.5, 1.0, 2.0])?;
/// let mut times = Array::zeros(&device, 3)?;
/// inclusive_scan(Sum, &steps, &mut times)?;
/// assert_eq!(times.to_vec()?, [0.5, 1.5, 3.5]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn inclusive_scan<T: Pod, O: Scan<T>>(
    _operator: O,
    input: &Dense<impl Storage, T, 1, impl Layout>,
    output: &mut Dense<impl StorageMut, T, 1, impl Layout>,
) -> Result<()> {
    scan_apart::<T, O>("inclusive_scan", input, output, false)
}

/// Like [`inclusive_scan`], but `output[i]` leaves `input[i]` out, and the first is the identity.
pub fn exclusive_scan<T: Pod, O: Scan<T>>(
    _operator: O,
    input: &Dense<impl Storage, T, 1, impl Layout>,
    output: &mut Dense<impl StorageMut, T, 1, impl Layout>,
) -> Result<()> {
    scan_apart::<T, O>("exclusive_scan", input, output, true)
}

/// [`inclusive_scan`] of an array into itself.
pub fn inclusive_scan_in_place<T: Pod, O: Scan<T>>(
    _operator: O,
    array: &mut Dense<impl StorageMut, T, 1, impl Layout>,
) -> Result<()> {
    array.device().clone().routine("inclusive_scan", array, |all| scan::<T, O>(&all, &all, false))
}

/// [`exclusive_scan`] of an array into itself.
///
/// ```
/// use warpweft::{Array, Device, algorithms::exclusive_scan_in_place};
/// use warpweft_kernels::Sum;
///
/// // Row lengths, and one more element, become row offsets.
/// let mut rows = Array::from_slice(&Device::cpu(), 4, &[2_usize, 0, 3, 0])?;
/// exclusive_scan_in_place(Sum, &mut rows)?;
/// assert_eq!(rows.to_vec()?, [0, 2, 2, 5]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn exclusive_scan_in_place<T: Pod, O: Scan<T>>(
    _operator: O,
    array: &mut Dense<impl StorageMut, T, 1, impl Layout>,
) -> Result<()> {
    array.device().clone().routine("exclusive_scan", array, |all| scan::<T, O>(&all, &all, true))
}

fn scan_apart<T: Pod, O: Scan<T>>(
    operation: &'static str,
    input: &Dense<impl Storage, T, 1, impl Layout>,
    output: &mut Dense<impl StorageMut, T, 1, impl Layout>,
    exclusive: bool,
) -> Result<()> {
    require_alike(operation, input, output)?;
    input.device().routine(operation, (input, output), move |(from, to)| scan::<T, O>(&from, &to, exclusive))
}

/// `input` is `output` itself, or has its length and device.
fn scan<T: Pod, O: Scan<T>>(
    input: &Dense<impl Storage, T, 1, impl Layout>,
    output: &Out<T, 1>,
    exclusive: bool,
) -> Result<()> {
    let (device, from, to) = (output.device(), Line::of(input), Line::of(output));
    match device.engine() {
        _ if to.len == 0 => Ok(()),
        Engine::Native(cpu) => on_cpu::<T, O>(cpu, from, to, exclusive),
        Engine::Gpu(_) => on_gpu::<T, O>(device, from, to, exclusive),
    }
}

fn on_gpu<T: Pod, O: Scan<T>>(device: &Device, from: Line<T>, to: Line<T>, exclusive: bool) -> Result<()> {
    let tiles = to.len.div_ceil(tile_len::<T>());
    let words = words_for::<T>(tiles);
    // A graph would repeat its mark.
    let kept = match device.backend() {
        Backend::Cuda(cuda) if !device.is_recording() => cuda.marked_words(words),
        _ => None,
    };
    let mut zeros = Array::<u64, 1>::zeros(device, if kept.is_some() { 0 } else { words })?;
    let (tree, mark) = kept.unwrap_or((zeros.as_mut_ptr(), 1));
    let job = Job {
        len: to.len,
        from_stride: from.stride,
        to_stride: to.stride,
        exclusive: exclusive.into(),
        mark,
    };
    let kernel = || -> O::Kernel { unreachable!("only its type is used") };
    let arguments = OfAnyScan((from.first.cast(), to.first.cast(), tree, job));
    // SAFETY: a block for each tile, with the shared memory and the tree that the kernel asks for.
    unsafe { device.launch(kernel, grid(tiles, shared_bytes::<T>()), arguments) }
}

/// All scans' kernels have the parameters of one, whose names generic code can know.
struct OfAnyScan((*mut u8, *mut u8, *mut u64, Job));
type Known = <Sum as Scan<u32>>::Kernel;

// SAFETY: the parameters are the same.
#[diagnostic::do_not_recommend]
unsafe impl<K: Kernel<Mode = Unchecked, Index = (), Params = <Known as Kernel>::Params>> Arguments<K>
    for OfAnyScan
{
    fn bind_all(self, binding: &mut Binding) -> Result<RawParams<K>> {
        Arguments::<Known>::bind_all(self.0, binding)
    }
}

/// Two passes, which group the elements as the GPU does.
fn on_cpu<T: Pod, O: Operator<T>>(cpu: Native, from: Line<T>, to: Line<T>, exclusive: bool) -> Result<()> {
    let tiles = to.len.div_ceil(tile_len::<T>());
    let mut totals = vec![T::zeroed(); tiles - 1];
    let slots = Line::of_slice(&mut totals);
    cpu.for_each("scan", slots.len, to.len, &|tile| {
        let runs = scanned_runs::<T, O>(&from, tile);
        // SAFETY: each tile has its own slot.
        unsafe { slots.write(tile, fold::<T, O>(WARPS, |warp| runs[warp * LANES + LANES - 1])) };
    })?;

    // The operator may panic here too, so this is also a job.
    let tree = std::sync::OnceLock::new();
    cpu.for_each("scan", 1, tiles, &|_| _ = tree.set(Levels::over::<O>(&slots)))?;
    let tree = tree.get().expect("the job has run");

    cpu.for_each("scan", tiles, to.len, &|tile| {
        let runs = scanned_runs::<T, O>(&from, tile);
        let mut before_warp = tree.before::<O>(tile);
        for (thread, (start, count)) in runs_of::<T>(to.len, tile).enumerate() {
            let mut before = before_warp;
            if thread > 0 {
                before = Some(append::<T, O>(before_warp, runs[thread - 1]));
            }
            if thread % LANES == 0 {
                before_warp = before;
            }
            // SAFETY: the run lies inside both arrays, and only this tile uses it.
            let element = |position| unsafe { from.read(start + position) };
            // SAFETY: as above.
            let write = |position, value| unsafe { to.write(start + position, value) };
            scan_run::<T, O>(before, count, exclusive, element, write);
        }
    })
}

/// The start and the length of each run of a tile that has elements.
fn runs_of<T>(len: usize, tile: usize) -> impl Iterator<Item = (usize, usize)> {
    (tile * tile_len::<T>()..len.min((tile + 1) * tile_len::<T>()))
        .step_by(run_len::<T>())
        .map(move |start| (start, run_len::<T>().min(len - start)))
}

/// The total of each run of a tile, together with the earlier runs of its warp.
fn scanned_runs<T: Pod, O: Operator<T>>(from: &Line<T>, tile: usize) -> [T; THREADS] {
    let (mut totals, mut runs) = ([T::zeroed(); THREADS], 0);
    for (start, count) in runs_of::<T>(from.len, tile) {
        // SAFETY: the run lies inside the array, and only this tile uses it.
        totals[runs] = fold::<T, O>(count, |position| unsafe { from.read(start + position) });
        runs += 1;
    }
    totals[..runs].chunks_mut(LANES).for_each(scan_as_lanes::<T, O>);
    totals
}

/// The tree of tiles, from the bottom, each node combined with its earlier siblings.
struct Levels<T>(Vec<Vec<T>>);

// SAFETY: `Pod` values are plain bytes.
unsafe impl<T: Pod> Send for Levels<T> {}
// SAFETY: as above.
unsafe impl<T: Pod> Sync for Levels<T> {}

impl<T: Pod> Levels<T> {
    fn over<O: Operator<T>>(totals: &Line<T>) -> Self {
        // SAFETY: the totals are finished.
        let mut nodes: Vec<T> = (0..totals.len).map(|tile| unsafe { totals.read(tile) }).collect();
        let mut levels = Vec::new();
        while !nodes.is_empty() {
            let mut parents = Vec::new();
            for siblings in nodes.chunks_mut(LANES) {
                let (earlier, last) = siblings.split_at_mut(siblings.len().min(LANES - 1));
                scan_as_lanes::<T, O>(earlier);
                parents.extend(last.first().map(|&last| O::combine(earlier[LANES - 2], last)));
            }
            levels.push(std::mem::replace(&mut nodes, parents));
        }
        Self(levels)
    }

    fn before<O: Operator<T>>(&self, tile: usize) -> Option<T> {
        (0..self.0.len())
            .rev()
            .filter(|&level| earlier_siblings(tile, level) > 0)
            .map(|level| self.0[level][ancestor(tile, level) - 1])
            .reduce(O::combine)
    }
}
