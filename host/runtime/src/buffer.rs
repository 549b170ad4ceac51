//! A block of a device's memory.

use crate::backend::{ALIGNMENT, Contents};
use crate::{Device, Result};

/// Memory that goes back to its device's pool, in queue order, when dropped.
pub struct Buffer {
    device: Device,
    address: *mut u8,
    bytes: usize,
}

// SAFETY: a buffer is only an address range; the types that hold one control access to it.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub(crate) fn new(device: &Device, bytes: usize, contents: Contents) -> Result<Self> {
        let address = match bytes {
            0 => std::ptr::without_provenance_mut(ALIGNMENT),
            _ => device
                .backend()
                .allocate(bytes, contents)?
                .ok_or_else(|| crate::Error::OutOfMemory { bytes, device: device.to_string() })?,
        };
        Ok(Self { device: device.clone(), address, bytes })
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn address(&self) -> *mut u8 {
        self.address
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes > 0 {
            // SAFETY: this came from `allocate`, and only work that is already queued can use it.
            unsafe { self.device.backend().free(self.address, self.bytes) };
        }
    }
}
