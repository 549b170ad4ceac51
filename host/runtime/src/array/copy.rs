//! Copies and fills within a device.

use super::storage::{Storage, StorageMut};
use super::{Array, ArrayViewMut, Dense};
use crate::backend::Shared;
use crate::launch::args::Planned;
use crate::{Device, Error, Layout, Pod, Result, RowMajor};
use runtime_kernels::copy::{AXES, Axis, Plan, copy_listed, copy_words, fill_words};
use warpweft_kernels::__runtime::Geometry;

impl<S: StorageMut, T: Pod, const R: usize, L: Layout> Dense<S, T, R, L> {
    /// Copies an array of the same shape on the same device. Layouts and lower bounds may differ.
    pub fn copy_from<M: Layout>(&mut self, source: &Dense<impl Storage, T, R, M>) -> Result<()> {
        if self.shape() != source.shape() {
            return Err(Error::shape_mismatch("copy_from", &self.shape(), &source.shape()));
        }
        // SAFETY: `to` is borrowed exclusively, so the two are apart.
        source.device().routine("copy_from", (self, source), |(to, from)| unsafe {
            copy(
                to.device(),
                to.first.cast(),
                from.first.cast(),
                size_of::<T>(),
                &to.axes_from(from.strides()),
            )
        })
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let (is_packed, value) = (self.is_packed(), Shared(value));
        // SAFETY: the elements are borrowed exclusively, and if packed are that many bytes in a row.
        self.device().clone().routine("fill", self, move |to| unsafe {
            let (device, first, bytes) = (to.device(), to.first.cast(), to.len() * size_of::<T>());
            if bytes == 0 || is_packed && fill_packed(device, first, bytes, bytemuck::bytes_of(value.get()))?
            {
                return Ok(());
            }
            let pattern = device.unrecorded(|| Array::from_slice(device, 1, &[*value.get()]))?;
            device.keep(pattern.storage.buffer(), "fill")?;
            copy(device, first, pattern.first.cast(), size_of::<T>(), &to.axes_from([0; R]))
        })
    }

    /// Those of a copy from an array of this shape that has these `strides`.
    fn axes_from(&self, strides: [usize; R]) -> [Axis; R] {
        std::array::from_fn(|axis| Axis {
            extent: self.geometry.shape[axis],
            to_stride: self.geometry.strides[axis],
            from_stride: strides[axis],
        })
    }
}

/// The widest of the words that kernels exist for which divides all of `sizes`.
fn word_bytes(sizes: [usize; 3]) -> usize {
    [8, 4].into_iter().find(|&word| sizes.iter().all(|size| size.is_multiple_of(word))).unwrap_or(1)
}

/// False if `element` is not one word repeated.
///
/// # Safety
/// The bytes are whole elements on `device`, borrowed exclusively.
unsafe fn fill_packed(device: &Device, first: *mut u8, bytes: usize, element: &[u8]) -> Result<bool> {
    let word = word_bytes([first.addr(), element.len(), 0]);
    if element.chunks(word).any(|chunk| chunk != &element[..word]) {
        return Ok(false);
    }
    macro_rules! fill_as {
        ($word:ty) => {{
            // SAFETY: the caller's bytes, as aligned words.
            let mut words: ArrayViewMut<$word, 1> = unsafe {
                Dense::at_address(device, first.cast(), Geometry::packed::<RowMajor>([bytes / word]))
            };
            device.run(
                fill_words::<$word>,
                bytes / word,
                (&mut words, bytemuck::pod_read_unaligned::<$word>(&element[..word])),
            )
        }};
    }
    match word {
        8 => fill_as!(u64),
        4 => fill_as!(u32),
        _ => fill_as!(u8),
    }?;
    Ok(true)
}

/// Strides are in elements.
///
/// # Safety
/// The axes describe two arrays on `device` that are apart, and `to` is borrowed exclusively.
unsafe fn copy(
    device: &Device,
    to: *mut u8,
    from: *mut u8,
    element_bytes: usize,
    axes: &[Axis],
) -> Result<()> {
    if element_bytes == 0 || axes.iter().any(|axis| axis.extent == 0) {
        return Ok(());
    }
    let word = word_bytes([to.addr(), from.addr(), element_bytes]);
    let axes = simplified(element_bytes / word, axes);
    let range = [axes[1..].iter().map(|axis| axis.extent).product(), axes[0].extent];
    // SAFETY: the caller's two arrays, and the range is the plan's own.
    unsafe {
        // A GPU's graph holds only kernels.
        if range[0] == 1 && axes[0].to_stride == 1 && axes[0].from_stride == 1 && !device.is_recording() {
            return device.backend().copy(to, from, range[1] * word);
        }
        let plan = (Planned(Plan::new(to, from, axes)),);
        match word {
            8 => device.run(copy_words::<u64>, range, plan),
            4 => device.run(copy_words::<u32>, range, plan),
            _ => device.run(copy_words::<u8>, range, plan),
        }
    }
}

/// Which way [`copy_by_list`] goes.
pub(crate) enum Listed {
    Gather,
    Scatter,
}

/// Copies between a `packed` run of elements and those that `list` names in an array, whose elements
/// are `stride` apart from `first`.
///
/// # Safety
/// Both are on the list's device and are apart, and the side that is written is borrowed exclusively.
/// The list lies inside the array, and for a scatter names no element twice.
pub(crate) unsafe fn copy_by_list(
    way: Listed,
    list: &Array<usize, 1>,
    packed: *mut u8,
    (first, stride): (*mut u8, usize),
    element_bytes: usize,
) -> Result<()> {
    let word = word_bytes([packed.addr(), first.addr(), element_bytes]);
    let words = element_bytes / word;
    let mut axes = [Axis { extent: words, to_stride: 0, from_stride: 0 }; AXES];
    let (to, from);
    match way {
        Listed::Gather => {
            (to, from, axes[1].to_stride, axes[2].from_stride) = (packed, first, words, stride * words)
        }
        Listed::Scatter => {
            (to, from, axes[2].to_stride, axes[1].from_stride) = (first, packed, stride * words, words)
        }
    }
    // SAFETY: the caller's promise.
    let arguments = (Planned(unsafe { Plan::new(to, from, axes) }), list);
    let (device, range) = (list.device(), list.len() * words);
    match word {
        8 => device.run(copy_listed::<u64>, range, arguments),
        4 => device.run(copy_listed::<u32>, range, arguments),
        _ => device.run(copy_listed::<u8>, range, arguments),
    }
}

/// The axes in words, fastest written first, with neighbours merged where both sides allow.
fn simplified(element_words: usize, axes: &[Axis]) -> [Axis; AXES] {
    let unit = Axis { extent: 1, to_stride: 1, from_stride: 1 };
    let mut sorted = [unit; AXES];
    sorted[0].extent = element_words;
    for (slot, axis) in sorted[1..].iter_mut().zip(axes.iter().filter(|axis| axis.extent > 1)) {
        *slot = Axis {
            to_stride: axis.to_stride * element_words,
            from_stride: axis.from_stride * element_words,
            ..*axis
        };
    }
    sorted.sort_unstable_by_key(|axis| (axis.extent == 1, axis.to_stride));

    let (mut merged, mut last) = ([unit; AXES], 0);
    merged[0] = sorted[0];
    for axis in sorted[1..].iter().filter(|axis| axis.extent > 1) {
        let inner = merged[last];
        if axis.to_stride == inner.to_stride * inner.extent
            && axis.from_stride == inner.from_stride * inner.extent
        {
            merged[last].extent *= axis.extent;
        } else {
            last += 1;
            merged[last] = *axis;
        }
    }
    merged
}
