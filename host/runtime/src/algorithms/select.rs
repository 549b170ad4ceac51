//! Keeping some elements and closing the gaps.

use super::{Line, exclusive_scan_in_place, grid, require_alike};
use crate::engine::{Engine, Native};
use crate::storage::Storage;
use crate::{Array, Dense, Device, Grid, Layout, Pod, Result};
use runtime_kernels::select::{Flags, SEGMENT, SHARED_BYTES, copy_kept, count_kept, list_kept};
use warpweft_kernels::__runtime::scan::WARPS;
use warpweft_kernels::Sum;

/// The elements whose flag in `keep` is not 0, in their order. It waits for the device, to learn
/// how many there are.
///
/// ```
/// use warpweft::{Array, Device, algorithms::{select, select_positions}};
///
/// let device = Device::cpu();
/// let masses = Array::from_slice(&device, 4, &[1.5, 2.5, 3.5, 4.5])?;
/// let alive = Array::from_slice(&device, 4, &[1, 0, 0, 1])?;
/// assert_eq!(select(&masses, &alive)?.to_vec()?, [1.5, 4.5]);
/// assert_eq!(select_positions(&alive)?.to_vec()?, [0, 3]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub fn select<T: Pod>(
    elements: &Dense<impl Storage, T, 1, impl Layout>,
    keep: &Dense<impl Storage, u8, 1, impl Layout>,
) -> Result<Array<T, 1>> {
    require_alike("select", elements, keep)?;
    let (device, from) = (keep.device(), Line::of(elements));
    let selection = Selection::count(device, Line::of(keep))?;
    let kept = Array::unwritten(device, selection.total)?;
    let to = Line::of(&kept);
    macro_rules! copy_as {
        ($word:ty) => {{
            let words = size_of::<T>() / size_of::<$word>();
            let arguments = (
                selection.keep.first,
                selection.flags(),
                &selection.offsets,
                from.first.cast::<$word>(),
                to.first.cast::<$word>(),
                [words, from.stride * words],
            );
            // SAFETY: the offsets are those of these flags, and an element is that many aligned words.
            unsafe { device.launch(copy_kept::<$word>, grid_over(from.len), arguments) }
        }};
    }
    match (device.engine(), size_of::<T>() | from.first.addr()) {
        // SAFETY: there is an element for each flag.
        (Engine::Native(cpu), _) => selection.fill_on_cpu(cpu, to, |position| unsafe { from.read(position) }),
        (_, bits) if bits.is_multiple_of(8) => copy_as!(u64),
        (_, bits) if bits.is_multiple_of(4) => copy_as!(u32),
        _ => copy_as!(u8),
    }?;
    Ok(kept)
}

/// The positions, from 0 and rising, of the flags that are not 0. Like [`select`], it waits.
pub fn select_positions(keep: &Dense<impl Storage, u8, 1, impl Layout>) -> Result<Array<usize, 1>> {
    let device = keep.device();
    let selection = Selection::count(device, Line::of(keep))?;
    let mut positions = Array::unwritten(device, selection.total)?;
    if let Engine::Native(cpu) = device.engine() {
        selection.fill_on_cpu(cpu, Line::of(&positions), |position| position)?;
    } else {
        let arguments = (selection.keep.first, selection.flags(), &selection.offsets, &mut positions);
        // SAFETY: the offsets are those of these flags, and there is room for their total.
        unsafe { device.launch(list_kept, grid_over(keep.len()), arguments) }?;
    }
    Ok(positions)
}

fn grid_over(flags: usize) -> Grid {
    grid(flags.div_ceil(WARPS * SEGMENT), SHARED_BYTES)
}

struct Selection {
    keep: Line<u8>,
    /// Where each segment's kept elements go, and then `total`.
    offsets: Array<usize, 1>,
    total: usize,
}

impl Selection {
    /// `keep` is an array on `device`, borrowed for as long as the selection is used.
    #[inline]
    fn count(device: &Device, keep: Line<u8>) -> Result<Self> {
        device.require_not_recording("select")?;
        let segments = keep.len.div_ceil(SEGMENT);
        let mut selection = Self { keep, offsets: Array::zeros(device, segments + 1)?, total: 0 };
        let counts = Line::of(&selection.offsets);
        match device.engine() {
            // SAFETY: each segment has its own count.
            Engine::Native(cpu) => cpu.for_each("select", segments, keep.len, &|segment| unsafe {
                counts.write(segment, selection.kept_in(segment).count());
            }),
            // SAFETY: a warp and a count for each segment.
            Engine::Gpu(_) => unsafe {
                device.launch(count_kept, grid_over(keep.len), (keep.first, selection.flags(), counts.first))
            },
        }?;
        exclusive_scan_in_place(Sum, &mut selection.offsets)?;
        selection.total = selection.offsets.get(segments)?;
        Ok(selection)
    }

    fn flags(&self) -> Flags {
        Flags { len: self.keep.len, stride: self.keep.stride }
    }

    /// For flags in host memory.
    #[inline]
    fn kept_in(&self, segment: usize) -> impl Iterator<Item = usize> {
        let positions = segment * SEGMENT..self.keep.len.min((segment + 1) * SEGMENT);
        // SAFETY: the flag exists.
        positions.filter(|&position| unsafe { self.keep.read(position) } != 0)
    }

    /// `to` is a new array of `total` elements.
    fn fill_on_cpu<T: Pod>(
        &self,
        cpu: Native,
        to: Line<T>,
        element: impl Fn(usize) -> T + Sync,
    ) -> Result<()> {
        let offsets = self.offsets.as_slice()?;
        cpu.for_each("select", offsets.len() - 1, self.keep.len, &|segment| {
            for (target, position) in (offsets[segment]..offsets[segment + 1]).zip(self.kept_in(segment)) {
                // SAFETY: the segments' targets are apart, and below the total.
                unsafe { to.write(target, element(position)) };
            }
        })
    }
}
