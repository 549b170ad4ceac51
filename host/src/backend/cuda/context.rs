//! Opening a GPU.

use super::driver::{call, wrapped};
use crate::{Error, Result};
use cust::context::Context;
use cust::device::{Device, DeviceAttribute};

const OLDEST_ARCH: u32 = 75;

/// A GPU's primary context, which CUDA libraries and other users of cust share.
pub(super) struct Card {
    context: Context,
    pub ordinal: u32,
    pub name: String,
    /// 90 for sm_90.
    pub arch: u32,
    pub memory_bytes: usize,
    pub max_shared_bytes: usize,
    pub multiprocessors: usize,
    pub cooperates: bool,
}

impl Card {
    /// How many GPUs the driver sees.
    pub fn count() -> Result<u32> {
        // SAFETY: takes no pointers. `cust::init` would hide the stub's code.
        unsafe { call!(cuInit(0)) }.map_err(|error| Error::NoGpu { reason: error.to_string() })?;
        wrapped("cuDeviceGetCount", Device::num_devices())
    }

    pub fn open(ordinal: u32) -> Result<Self> {
        let no_gpu = |reason: String| Error::NoGpu { reason };
        let count = Self::count()?;
        if ordinal >= count {
            return Err(no_gpu(format!("cuda:{ordinal} was asked for, and the driver sees {count}")));
        }
        let device = wrapped("cuDeviceGet", Device::get_device(ordinal))?;
        let name = wrapped("cuDeviceGetName", device.name())?;
        let attribute = |attribute| wrapped("cuDeviceGetAttribute", device.get_attribute(attribute));
        let arch = (10 * attribute(DeviceAttribute::ComputeCapabilityMajor)?
            + attribute(DeviceAttribute::ComputeCapabilityMinor)?) as u32;
        if arch < OLDEST_ARCH {
            return Err(no_gpu(format!("{name} is sm_{arch}, and kernels need sm_{OLDEST_ARCH} or newer")));
        }
        let mut max_shared_bytes = 0;
        let opt_in = cust::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        // SAFETY: writes one integer.
        unsafe { call!(cuDeviceGetAttribute(&mut max_shared_bytes, opt_in, device.as_raw())) }?;
        let (mut cooperates, cooperative) =
            (0, cust::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
        // SAFETY: writes one integer.
        unsafe { call!(cuDeviceGetAttribute(&mut cooperates, cooperative, device.as_raw())) }?;
        let context = wrapped("cuDevicePrimaryCtxRetain", Context::new(device))
            .map_err(|error| no_gpu(error.to_string()))?;
        let memory_bytes = wrapped("cuDeviceTotalMem", device.total_memory())?;
        Ok(Self {
            context,
            ordinal,
            name,
            arch,
            memory_bytes,
            max_shared_bytes: max_shared_bytes as usize,
            multiprocessors: attribute(DeviceAttribute::MultiprocessorCount)? as usize,
            cooperates: cooperates != 0,
        })
    }

    /// Every use of the GPU starts with this, since the thread may be new or on another card.
    #[inline]
    pub fn bind(&self) -> Result<()> {
        // SAFETY: `self` keeps the context alive.
        unsafe { call!(cuCtxSetCurrent(self.context.as_raw())) }
    }
}
