//! Copies between the host and a GPU that run while kernels do.
//!
//! Nothing here relies on a destructor for safety. An [`InFlight`] owns its array, so leaking one
//! leaks the array; and a [`Pinned`] buffer waits for its own stream before it lends or frees memory.

use crate::backend::{Backend, CudaEvent, CudaPinned, Direction};
use crate::host_memory;
use crate::{Array, Device, Layout, Pod, Result, RowMajor};
use std::fmt;

/// Page-locked host memory with a stream of its own, for copies that overlap with kernels.
///
/// A copy starts after the work queued before it, and after this buffer's earlier copies. Kernels
/// queued later run beside it, until [`InFlight::join`]. Off the GPU this is ordinary memory, and
/// a copy is done when its call returns.
///
/// ```
/// use warpweft::{Array, Device, Pinned};
///
/// let device = Device::cpu();
/// let field = Array::filled(&device, [2, 2], 1.5)?;
/// let mut snapshot = Pinned::zeros(&device, field.len())?;
/// let in_flight = field.start_download(&mut snapshot)?;
/// // Kernels on other arrays run beside the copy here.
/// let mut field = in_flight.join()?;
/// field.fill(0.0)?;
/// assert_eq!(snapshot.as_slice()?, [1.5; 4]);
/// # Ok::<(), warpweft::Error>(())
/// ```
pub struct Pinned<T> {
    memory: Memory<T>,
    len: usize,
    device: Device,
}

enum Memory<T> {
    Ordinary(Vec<T>),
    Locked(CudaPinned),
}

impl<T: Pod> Pinned<T> {
    /// `len` elements whose bytes are all 0, for copies to and from `device`.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        let bytes = crate::array::geometry::<T, 1, _>(len)?.elements() * size_of::<T>();
        let too_large = || host_memory::exhausted(bytes);
        let memory = match device.backend() {
            Backend::Cuda(cuda) if bytes > 0 => Memory::Locked(cuda.pin(bytes)?.ok_or_else(too_large)?),
            _ => Memory::Ordinary(host_memory::zeros(len)?),
        };
        Ok(Self { memory, len, device: device.clone() })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether all of its copies have finished. This does not wait.
    pub fn is_ready(&self) -> Result<bool> {
        match &self.memory {
            Memory::Ordinary(_) => Ok(true),
            Memory::Locked(locked) => self.device.gpu("is_ready")?.is_ready(locked),
        }
    }

    /// Waits for its copies, but not for later kernels, and lends the elements. A fault before a
    /// copy surfaces here.
    pub fn as_slice(&self) -> Result<&[T]> {
        match &self.memory {
            Memory::Ordinary(elements) => Ok(elements),
            Memory::Locked(locked) => {
                let first = self.device.gpu("as_slice")?.settled(locked)?;
                // SAFETY: no copy is running, and only one that takes `&mut self` writes here.
                Ok(unsafe { std::slice::from_raw_parts(first.cast(), self.len) })
            }
        }
    }

    /// [`as_slice`](Self::as_slice), for writing.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        match &mut self.memory {
            Memory::Ordinary(elements) => Ok(elements),
            Memory::Locked(locked) => {
                let first = self.device.gpu("as_mut_slice")?.settled(locked)?;
                // SAFETY: no copy is running, and none can start during this borrow.
                Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), self.len) })
            }
        }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Pinned").field("len", &self.len).field("device", &self.device).finish()
    }
}

/// These take the array, and [`InFlight::join`] gives it back; after an error it is dropped. It must
/// have the buffer's length and device, have no gaps, and not be kept by a graph.
impl<T: Pod, const R: usize, L: Layout> Array<T, R, L> {
    /// Starts to replace the elements by those of `source`, given in the order of the layout.
    pub fn start_upload(mut self, source: &Pinned<T>) -> Result<InFlight<T, R, L>> {
        self.require_fits("start_upload", source)?;
        let done = match &source.memory {
            Memory::Ordinary(elements) => self.copy_from_slice(elements).map(|()| None),
            Memory::Locked(locked) => self.start(locked, Direction::ToDevice).map(Some),
        }?;
        Ok(InFlight { pending: Pending { done, device: source.device.clone() }, array: self })
    }

    /// Starts to copy the elements into `target`, in the order of the layout.
    pub fn start_download(self, target: &mut Pinned<T>) -> Result<InFlight<T, R, L>> {
        self.require_fits("start_download", target)?;
        let done = match &mut target.memory {
            Memory::Ordinary(elements) => self.copy_to_slice(elements).map(|()| None),
            Memory::Locked(locked) => self.start(locked, Direction::ToHost).map(Some),
        }?;
        Ok(InFlight { pending: Pending { done, device: target.device.clone() }, array: self })
    }

    fn require_fits(&self, operation: &'static str, pinned: &Pinned<T>) -> Result<()> {
        self.device().require_same(&pinned.device, operation)?;
        self.require_len(operation, pinned.len)?;
        self.require_packed(operation)?;
        self.require_no_graph(operation)
    }

    fn start(&self, locked: &CudaPinned, direction: Direction) -> Result<CudaEvent> {
        let gpu = self.device().gpu("a copy")?;
        // SAFETY: the array fits the buffer, and its callers put it out of reach in an `InFlight`.
        unsafe { gpu.start_copy(locked, self.first.cast(), direction, &gpu.mark()?) }
    }
}

/// An array that is being copied to or from a [`Pinned`] buffer, and so cannot be used.
/// [`Device::sync`] waits for the copy only once it has been joined or dropped.
#[must_use = "`join` gives the array back"]
pub struct InFlight<T, const R: usize, L = RowMajor> {
    // Dropped first, so that the array is freed after the copy.
    pending: Pending,
    array: Array<T, R, L>,
}

impl<T: Pod, const R: usize, L: Layout> InFlight<T, R, L> {
    /// Gives the array back. Work queued from now on comes after the copy; the host does not wait.
    pub fn join(mut self) -> Result<Array<T, R, L>> {
        self.pending.join()?;
        Ok(self.array)
    }
}

impl<T, const R: usize, L> fmt::Debug for InFlight<T, R, L> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("InFlight").field(&self.array).finish()
    }
}

struct Pending {
    done: Option<CudaEvent>,
    device: Device,
}

impl Pending {
    fn join(&mut self) -> Result<()> {
        self.done.take().map_or(Ok(()), |done| self.device.gpu("join")?.queue_after(&done))
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        // A failure means a lost context, which the next operation reports.
        let _ = self.join();
    }
}
