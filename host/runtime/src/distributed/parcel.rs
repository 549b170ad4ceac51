//! Packed items on their way between a device and MPI.

use super::World;
use super::plan::Side;
use crate::backend::{Backend, Contents, CudaPinned, CudaUnpooled};
use crate::buffer::Buffer;
use crate::{Result, host_memory};

/// Room for the items of one [`Side`].
pub(super) struct Parcel {
    /// A copy of those that travel, if MPI cannot reach the device. It is dropped first, and waits for
    /// its copies.
    pub staging: Option<CudaPinned>,
    memory: Memory,
    /// Where MPI finds those that travel.
    pub for_mpi: *mut u8,
}

enum Memory {
    Pooled(Buffer),
    Unpooled(CudaUnpooled),
}

impl Parcel {
    pub fn new(world: &World, side: &Side, item_bytes: usize) -> Result<Self> {
        let device = side.items.device();
        let (bytes, travelling) = (side.items.len().saturating_mul(item_bytes), side.travelling());
        let gpu = match device.backend() {
            Backend::Cuda(gpu) if travelling > 0 && item_bytes > 0 => Some(gpu),
            _ => None,
        };
        if let Some(gpu) = gpu.filter(|_| world.is_cuda_aware()) {
            let memory = gpu.allocate_unpooled(bytes)?;
            return Ok(Self { staging: None, for_mpi: memory.address(), memory: Memory::Unpooled(memory) });
        }
        let memory = Buffer::new(device, bytes, Contents::Any)?;
        let Some(gpu) = gpu else {
            return Ok(Self { staging: None, for_mpi: memory.address(), memory: Memory::Pooled(memory) });
        };
        let bytes = travelling * item_bytes;
        let pinned = gpu.pin(bytes)?.ok_or_else(|| host_memory::exhausted(bytes))?;
        Ok(Self { for_mpi: gpu.settled(&pinned)?, staging: Some(pinned), memory: Memory::Pooled(memory) })
    }

    /// Where kernels find the items.
    pub fn on_device(&self) -> *mut u8 {
        match &self.memory {
            Memory::Pooled(buffer) => buffer.address(),
            Memory::Unpooled(memory) => memory.address(),
        }
    }
}
