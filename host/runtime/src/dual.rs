//! An array on the host and on a device at once.

use crate::host_memory;
use crate::{Array, ArrayView, ArrayViewMut, DeviceKind, Layout, Pod, Result, RowMajor};
use warpweft_kernels::Index;

/// An array with a host side and a device side, which knows which of them is stale.
///
/// The only way to either side brings it up to date first, so a stale read cannot happen; and it
/// copies only if the other side has been borrowed for writing since, so nothing is copied twice.
/// On the CPU device the two sides are the same memory. A [`Graph`](crate::Graph) would write the
/// device side unseen, so it refuses these views.
///
/// ```
/// use warpweft::{Array, Device, Dual};
/// use warpweft_kernels::for_all;
///
/// #[for_all]
/// fn double(_: usize, x: &mut f64) {
///     *x *= 2.0;
/// }
///
/// let device = Device::emulated();
/// let mut x = Dual::new(Array::filled(&device, 2, 1.0)?)?;
/// x.on_host_mut()?[1] = 5.0;
/// for _ in 0..3 {
///     device.run(double, 2, (&mut x.on_device_mut()?,))?;
/// }
/// assert_eq!(x.on_host()?, [8.0, 40.0]);
/// assert_eq!((x.copies().to_device, x.copies().to_host), (1, 2));
/// # Ok::<(), warpweft::Error>(())
/// ```
#[derive(Debug)]
pub struct Dual<T, const R: usize, L = RowMajor> {
    array: Array<T, R, L>,
    /// `None` where the array's memory serves for both.
    mirror: Option<Vec<T>>,
    stale: Option<Side>,
    copies: Copies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Host,
    Device,
}

/// How many times a [`Dual`] array has been copied each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Copies {
    /// From the host to the device.
    pub to_device: u64,
    /// From the device to the host.
    pub to_host: u64,
}

impl<T: Pod, const R: usize, L: Layout> Dual<T, R, L> {
    /// Gives `array` a host side, which is filled when it is first read. The array must have no
    /// gaps, and not be kept by a graph.
    pub fn new(array: Array<T, R, L>) -> Result<Self> {
        array.require_no_graph("Dual::new")?;
        array.require_packed("Dual::new")?;
        let separate = array.device().kind() != DeviceKind::Cpu;
        let mirror = separate.then(|| host_memory::zeros(array.len())).transpose()?;
        Ok(Self { array, mirror, stale: Some(Side::Host), copies: Copies::default() })
    }

    /// The extent of each axis.
    pub fn shape(&self) -> [usize; R] {
        self.array.shape()
    }

    /// The copies made so far.
    pub fn copies(&self) -> Copies {
        self.copies
    }

    /// The host side, in the order of the layout. If it is stale, this waits for queued work.
    pub fn on_host(&mut self) -> Result<&[T]> {
        self.host_side().map(|elements| &*elements)
    }

    /// [`on_host`](Self::on_host), for writing: the device side becomes stale.
    pub fn on_host_mut(&mut self) -> Result<&mut [T]> {
        self.refresh(Side::Host)?;
        self.stale = Some(Side::Device);
        self.host_side()
    }

    /// Reads one element of the host side.
    pub fn get(&mut self, index: impl Index<Axes = [usize; R]>) -> Result<T> {
        let offset = self.array.offset_of("get", index)?;
        Ok(self.on_host()?[offset])
    }

    /// Replaces one element of the host side.
    pub fn set(&mut self, index: impl Index<Axes = [usize; R]>, value: T) -> Result<()> {
        let offset = self.array.offset_of("set", index)?;
        self.on_host_mut()?[offset] = value;
        Ok(())
    }

    /// Replaces all elements on the host side, without first fetching the old ones.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        self.array.require_len("copy_from_slice", elements.len())?;
        self.stale = Some(Side::Device);
        self.host_side()?.copy_from_slice(elements);
        Ok(())
    }

    /// The device side, for kernels to read.
    pub fn on_device(&mut self) -> Result<ArrayView<'_, T, R, L>> {
        self.refresh(Side::Device)?;
        let mut view = self.array.view();
        view.storage.buffer = None;
        Ok(view)
    }

    /// [`on_device`](Self::on_device), for writing: the host side becomes stale.
    pub fn on_device_mut(&mut self) -> Result<ArrayViewMut<'_, T, R, L>> {
        self.refresh(Side::Device)?;
        self.stale = Some(Side::Host);
        let mut view = self.array.view_mut();
        view.storage.0.buffer = None;
        Ok(view)
    }

    /// The device side, up to date, as an ordinary array.
    pub fn into_array(mut self) -> Result<Array<T, R, L>> {
        self.refresh(Side::Device)?;
        Ok(self.array)
    }

    fn host_side(&mut self) -> Result<&mut [T]> {
        self.refresh(Side::Host)?;
        match &mut self.mirror {
            Some(mirror) => Ok(mirror),
            None => self.array.as_mut_slice(),
        }
    }

    /// A copy that fails leaves its side stale.
    fn refresh(&mut self, side: Side) -> Result<()> {
        // Its views are refused by themselves.
        if self.stale == Some(side) || side == Side::Host {
            self.array.device().require_not_recording("a `Dual` array, which is only lent")?;
        }
        if self.stale != Some(side) {
            return Ok(());
        }
        match (&mut self.mirror, side) {
            (None, _) => {}
            (Some(mirror), Side::Host) => {
                self.array.copy_to_slice(mirror)?;
                self.copies.to_host += 1;
            }
            (Some(mirror), Side::Device) => {
                self.array.copy_from_slice(mirror)?;
                self.copies.to_device += 1;
            }
        }
        self.stale = None;
        Ok(())
    }
}
