//! Counting values into bins.

use super::{Key, Line, grid, pieces, resident_blocks};
use crate::engine::{Engine, Native};
use crate::storage::Storage;
use crate::{Array, Dense, Device, Error, Layout, Result};
use runtime_kernels::histogram::{BATCH, Bins, CountBinsKernel, SHARED_BINS, count_bins};
use std::sync::{Mutex, PoisonError};
use warpweft_kernels::__runtime::scan::THREADS;
use warpweft_kernels::{Compiled, Number};

/// Counts the values in each bin between two neighbouring `edges`, which must rise.
///
/// As in NumPy, a bin holds its lower edge, and the last its upper edge too. Values outside all
/// bins, and NaNs, are not counted. Counts are exact, and so the same on every device. Even bins
/// cost two comparisons a value, and others a binary search.
///
/// ```
/// use warpweft::{Array, Device, algorithms::histogram};
///
/// let speeds = Array::from_slice(&Device::cpu(), 5, &[0.2, 1.0, 1.7, 2.0, 9.0])?;
/// assert_eq!(histogram(&speeds, &[0.0, 1.0, 2.0])?.to_vec()?, [1, 3]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn histogram<T: Key>(
    values: &Dense<impl Storage, T, 1, impl Layout>,
    edges: &[T],
) -> Result<Array<u64, 1>> {
    let (device, bins) = (values.device(), bins_between(edges)?);
    let mut counts = Array::zeros(device, bins.count)?;
    let edges = device.unrecorded(|| Array::from_slice(device, edges.len(), edges))?;
    device.routine("histogram", (values, &mut counts), move |(values, counts)| {
        let (values, counts) = (Line::of(&values), Line::of(&counts));
        match edges.device().engine() {
            Engine::Native(cpu) => on_cpu(cpu, values, edges.as_slice()?, bins, counts),
            Engine::Gpu(_) => T::launch_histogram(values, &edges, bins, counts),
        }
    })?;
    Ok(counts)
}

fn bins_between<T: Number>(edges: &[T]) -> Result<Bins> {
    let [first, .., last] = edges else {
        return Err(Error::invalid("histogram", format!("a bin needs two edges, not {}", edges.len())));
    };
    if let Some(bin) = edges.windows(2).position(|pair| !pair[0].lt(&pair[1])) {
        let (lower, upper) = (edges[bin], edges[bin + 1]);
        return Err(Error::invalid(
            "histogram",
            format!("edges must rise, and bin {bin} is from {lower} to {upper}"),
        ));
    }
    let (count, origin) = (edges.len() - 1, first.to_f64());
    Ok(Bins { count, origin, per_unit: count as f64 / (last.to_f64() - origin) })
}

/// The lines are borrowed arrays on `device`, and `edges` are those of `bins`.
pub(super) fn launch<T: Number>(
    device: &Device,
    values: Line<T>,
    edges: Line<T>,
    bins: Bins,
    counts: Line<u64>,
) -> Result<()>
where
    CountBinsKernel<T>: Compiled,
{
    let shared_bytes = if bins.count <= SHARED_BINS { size_of::<u32>() * bins.count } else { 0 };
    let grid = grid(resident_blocks(values.len, THREADS * BATCH), shared_bytes);
    // SAFETY: the kernel has the edges, counts and shared memory that it asks for.
    unsafe {
        device.launch(
            count_bins::<T>,
            grid,
            (values.first, [values.len, values.stride], edges.first, bins, counts.first),
        )
    }
}

fn on_cpu<T: Key>(cpu: Native, values: Line<T>, edges: &[T], bins: Bins, counts: Line<u64>) -> Result<()> {
    let (pieces, turn) = (pieces(values.len, 8 * bins.count), Mutex::new(()));
    cpu.for_each("histogram", pieces.len(), values.len, &|piece| {
        let mut own = vec![0; bins.count];
        for position in pieces[piece].clone() {
            // SAFETY: the piece lies inside the array, and the edges are those of the bins.
            if let Some(bin) = unsafe { bins.find(edges.as_ptr(), values.read(position)) } {
                own[bin] += 1;
            }
        }
        let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: there is a count for each bin, and the lock keeps other pieces out.
        own.into_iter()
            .enumerate()
            .for_each(|(bin, own)| unsafe { counts.write(bin, counts.read(bin) + own) });
    })
}
