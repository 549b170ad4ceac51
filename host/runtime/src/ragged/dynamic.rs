//! Ragged arrays whose rows grow and shrink in kernels.

use super::Ragged;
use crate::storage::Storage;
use crate::{Array, ArrayView, ColumnMajor, Dense, Device, Layout, Major, Pod, Result, RowMajor};
use runtime_kernels::offsets::measure_lines;

/// Rows that kernels lengthen and shorten, each up to a fixed capacity; or with [`ColumnMajor`],
/// columns. Indices are `[row, column]` either way.
///
/// | Argument | Parameter | An iteration can |
/// |---|---|---|
/// | `&array` | [`RaggedView`](warpweft_kernels::RaggedView) | read any row |
/// | `&mut array` | [`RaggedRowMut`](warpweft_kernels::RaggedRowMut) | change its own row's elements |
/// | `&mut array` | [`DynamicRowMut`](warpweft_kernels::DynamicRowMut) | also push to and pop from it |
/// | `&mut array` | [`RaggedPusher`](warpweft_kernels::RaggedPusher) | push to any row, in no fixed order |
///
/// The lengths live on the device alone, so they are right after a [`Graph`](crate::Graph) has
/// pushed too.
///
/// ```
/// use warpweft::{Device, DynamicRagged};
/// use warpweft_kernels::{RaggedPusher, for_all};
///
/// #[for_all]
/// fn by_residue(n: u32, classes: RaggedPusher<u32>) {
///     classes.push(n % 3, n);
/// }
///
/// let device = Device::cpu();
/// let mut classes = DynamicRagged::new(&device, 3, 4)?;
/// device.run(by_residue, 10, (&mut classes,))?;
/// assert_eq!(classes.lengths()?.to_vec()?, [4, 3, 3]);
/// # Ok::<(), warpweft::Error>(())
/// ```
#[derive(Debug)]
pub struct DynamicRagged<T, L = RowMajor> {
    /// Each line at its full capacity.
    pub(super) slots: Ragged<T, L>,
    /// Where each line stops among the slots. Kernels trust that to be within the line.
    pub(super) ends: Array<usize, 1>,
}

impl<T: Pod, L: Major> DynamicRagged<T, L> {
    /// `lines` empty rows (or columns), each with room for `capacity` elements.
    pub fn new(device: &Device, lines: usize, capacity: u32) -> Result<Self> {
        Self::uniform(device, lines, capacity as usize)
    }

    /// Empty rows (or columns) with these capacities, on the device that holds them.
    pub fn with_capacities(capacities: &Dense<impl Storage, u32, 1, impl Layout>) -> Result<Self> {
        Self::empty(Ragged::from_lengths(capacities)?)
    }

    pub(super) fn uniform(device: &Device, lines: usize, capacity: usize) -> Result<Self> {
        // First, since it refuses a product that overflows.
        let values = Array::zeros(device, [lines, capacity])?.reshape(lines * capacity)?;
        let offsets = Array::from_fn(device, lines + 1, |line| line * capacity)?;
        Self::empty(Ragged { offsets, values, major: Default::default() })
    }

    fn empty(slots: Ragged<T, L>) -> Result<Self> {
        let mut array = Self { ends: slots.starts()?.constant_on(slots.device())?, slots };
        if array.device().is_recording() {
            array.clear()?;
        }
        Ok(array)
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        self.to_device(self.device())
    }

    /// A copy on any device.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        // The ends must be valid from the start, even if a graph is to copy them later.
        let mut ends = self.ends.constant_on(device)?;
        if device.is_recording() {
            ends.copy_from(&self.ends)?;
        }
        Ok(Self { slots: self.slots.to_device(device)?, ends })
    }

    /// The device that holds the array.
    pub fn device(&self) -> &Device {
        self.slots.device()
    }

    /// A new array of each row's (or column's) length, after the work queued so far.
    pub fn lengths(&self) -> Result<Array<u32, 1>> {
        let mut lengths = Array::zeros(self.device(), self.ends.len())?;
        self.device().run(measure_lines, self.ends.len(), (&mut lengths, &self.slots.offsets, &self.ends))?;
        Ok(lengths)
    }

    /// Empties every row (or column), after the work queued so far.
    pub fn clear(&mut self) -> Result<()> {
        self.ends.copy_from(&self.slots.starts()?)
    }

    /// Waits for queued work and reads the element at `[row, column]`.
    pub fn get(&self, index: [usize; 2]) -> Result<T> {
        self.slots.values.get(self.slots.position("get", self.ends.view(), index)?)
    }

    /// Waits for queued work and returns every row (or column).
    pub fn to_vecs(&self) -> Result<Vec<Vec<T>>> {
        self.slots.lines_up_to(self.ends.view())
    }

    /// A copy without the spare room, made by way of the host.
    pub fn to_ragged(&self) -> Result<Ragged<T, L>> {
        Ragged::from_slices(self.device(), &self.to_vecs()?)
    }
}

impl<T: Pod> DynamicRagged<T> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    /// Waits for queued work and borrows row `i`, at the length that it has now.
    pub fn row(&self, i: usize) -> Result<ArrayView<'_, T, 1>> {
        self.slots.line(self.ends.view(), i)
    }
}

impl<T: Pod> DynamicRagged<T, ColumnMajor> {
    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.ends.len()
    }

    /// Waits for queued work and borrows column `j`, at the length that it has now.
    pub fn column(&self, j: usize) -> Result<ArrayView<'_, T, 1>> {
        self.slots.line(self.ends.view(), j)
    }
}
