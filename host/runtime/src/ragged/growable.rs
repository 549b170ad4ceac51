//! A list in device memory.

use super::DynamicRagged;
use crate::{ArrayView, ArrayViewMut, Device, Pod, Result};

/// An array of rank 1 that kernels append to, up to a capacity that the host can raise.
///
/// A kernel takes `&mut list` as a [`Pusher`](warpweft_kernels::Pusher), and `&list` as a
/// [`GrowableView`](warpweft_kernels::GrowableView). In a loop over `0..1` it can also take
/// `&mut list` as a [`DynamicRowMut`](warpweft_kernels::DynamicRowMut). The length lives on the device alone, so asking for it waits.
///
/// ```
/// use warpweft::{Device, Growable};
/// use warpweft_kernels::{Pusher, for_all};
///
/// #[for_all]
/// fn multiples(n: u32, found: Pusher<u32>, of: u32) {
///     if n % of == 0 {
///         found.push(n);
///     }
/// }
///
/// let device = Device::cpu();
/// let mut found = Growable::with_capacity(&device, 10)?;
/// device.run(multiples, 1..30, (&mut found, 7))?;
/// let mut found = found.to_vec()?;
/// found.sort(); // Pushes come in any order.
/// assert_eq!(found, [7, 14, 21, 28]);
/// # Ok::<(), warpweft::Error>(())
/// ```
#[derive(Debug)]
pub struct Growable<T>(pub(super) DynamicRagged<T>);

impl<T: Pod> Growable<T> {
    /// An empty array with room for `capacity` elements.
    pub fn with_capacity(device: &Device, capacity: usize) -> Result<Self> {
        DynamicRagged::uniform(device, 1, capacity).map(Self)
    }

    /// The device that holds the array.
    pub fn device(&self) -> &Device {
        self.0.device()
    }

    /// The most elements that kernels can give it.
    pub fn capacity(&self) -> usize {
        self.0.slots.values.len()
    }

    /// Waits for queued work and returns the number of elements.
    pub fn len(&self) -> Result<usize> {
        self.device().require_not_recording("the length of a `Growable`")?;
        self.0.ends.get(0_usize)
    }

    /// Waits for queued work and says whether there are no elements.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// Waits for queued work and borrows the elements that there are now.
    pub fn view(&self) -> Result<ArrayView<'_, T, 1>> {
        self.0.slots.values().slice([self.len()?])
    }

    /// [`view`](Self::view), for writing.
    pub fn view_mut(&mut self) -> Result<ArrayViewMut<'_, T, 1>> {
        let len = self.len()?;
        self.0.slots.values_mut().slice([len])
    }

    /// Waits for queued work and returns the elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view()?.to_vec()
    }

    /// Removes all elements, after the work queued so far.
    pub fn clear(&mut self) -> Result<()> {
        self.0.clear()
    }

    /// Waits for queued work and keeps at most the first `len` elements.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        let len = len.min(self.len()?);
        self.0.ends.set(0_usize, len)
    }

    /// Waits for queued work and makes room for `additional` more elements, at least doubling the
    /// capacity if it is too small. That moves the array, so it fails while a graph keeps it.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        self.len_with_room_for(additional).map(drop)
    }

    /// Appends `elements`, making room as [`reserve`](Self::reserve) does.
    pub fn extend_from_slice(&mut self, elements: &[T]) -> Result<()> {
        let start = self.len_with_room_for(elements.len())?;
        let end = start + elements.len();
        self.0.slots.values_mut().slice(start..end)?.copy_from_slice(elements)?;
        self.0.ends.set(0_usize, end)
    }

    fn len_with_room_for(&mut self, additional: usize) -> Result<usize> {
        let len = self.len()?;
        let needed = len.saturating_add(additional);
        if needed > self.capacity() {
            self.0.slots.values.require_no_graph("growing an array")?;
            let mut larger = Self::with_capacity(self.device(), needed.max(2 * self.capacity()))?;
            larger.0.slots.values_mut().slice([len])?.copy_from(&self.0.slots.values().slice([len])?)?;
            larger.0.ends.set(0_usize, len)?;
            *self = larger;
        }
        Ok(len)
    }
}
