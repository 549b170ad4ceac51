//! Opening a GPU, and making it the calling thread's for the length of a call.

use super::driver::call;
use super::loader;
use crate::{Error, Result};
use cust::sys::{self, CUcontext, CUdevice, CUdevice_attribute::*};
use std::ffi::CStr;
use std::ptr::null_mut;

const OLDEST_ARCH: u32 = 75;

/// CUDA 11.8, the first to read the PTX of either compiler.
const OLDEST_DRIVER: i32 = 11_080;

/// A GPU's primary context, which CUDA libraries and other users of cust share.
pub(super) struct Card {
    pub context: CUcontext,
    device: CUdevice,
    pub ordinal: u32,
    pub name: String,
    /// 90 for sm_90.
    pub arch: u32,
    pub memory_bytes: usize,
    pub max_shared_bytes: usize,
    pub multiprocessors: usize,
    pub cooperates: bool,
    /// A fractional virtual GPU has none.
    pub has_pools: bool,
}

// SAFETY: the driver is thread-safe.
unsafe impl Send for Card {}
// SAFETY: as above.
unsafe impl Sync for Card {}

/// Gives the thread back the context that it had, if that was another.
#[must_use]
pub(super) struct Bound(Option<CUcontext>);

impl Drop for Bound {
    #[inline]
    fn drop(&mut self) {
        if let Some(earlier) = self.0 {
            // SAFETY: it was current a moment ago, or is null.
            unsafe { sys::cuCtxSetCurrent(earlier) };
        }
    }
}

/// Whatever goes wrong before a device is open means that there is no GPU to use.
pub(super) fn unusable(error: Error) -> Error {
    match error {
        Error::Driver { .. } => Error::NoGpu { reason: error.to_string() },
        other => other,
    }
}

impl Card {
    /// How many GPUs the driver sees.
    pub fn count() -> Result<u32> {
        let no_driver = |reason| Error::NoGpu { reason: format!("there is no NVIDIA driver: {reason}") };
        loader::library().map_err(no_driver)?;
        let (mut version, mut count) = (0, 0);
        // SAFETY: each call writes at most one integer.
        unsafe {
            call!(cuInit(0))?;
            call!(cuDriverGetVersion(&mut version))?;
            call!(cuDeviceGetCount(&mut count))?;
        }
        if version < OLDEST_DRIVER {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            let reason =
                format!("the driver is too old: it is for CUDA {major}.{minor}, and kernels need 11.8");
            return Err(Error::NoGpu { reason });
        }
        Ok(count as u32)
    }

    pub fn open(ordinal: u32) -> Result<Self> {
        let no_gpu = |reason: String| Error::NoGpu { reason };
        let count = Self::count()?;
        if ordinal >= count {
            return Err(no_gpu(format!("cuda:{ordinal} was asked for, and the driver sees {count}")));
        }
        let (mut device, mut name, mut memory_bytes) = (0, [0_u8; 256], 0);
        // SAFETY: each call writes one value, of the size that it is told.
        unsafe {
            call!(cuDeviceGet(&mut device, ordinal as i32))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
            call!(cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
        }
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: writes one integer.
            unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value as u32)
        };
        let arch = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if arch < OLDEST_ARCH {
            return Err(no_gpu(format!("{name} is sm_{arch}, and kernels need sm_{OLDEST_ARCH} or newer")));
        }
        let mut card = Self {
            context: null_mut(),
            device,
            ordinal,
            name,
            arch,
            memory_bytes,
            max_shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize,
            multiprocessors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            cooperates: attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0,
            has_pools: attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0,
        };
        // SAFETY: fills in one handle, which `drop` releases if it is not null.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut card.context, device)) }?;
        // A thread without a context gets this one from CUDA's runtime too, and cust needs one to allocate.
        if ordinal == 0 && current()?.is_null() {
            card.make_current()?;
        }
        Ok(card)
    }

    /// Every use of the GPU starts with this, since the thread may be new or on another card.
    #[inline]
    pub fn bind(&self) -> Result<Bound> {
        let earlier = current()?;
        if earlier == self.context {
            return Ok(Bound(None));
        }
        self.make_current().map(|()| Bound(Some(earlier)))
    }

    pub fn make_current(&self) -> Result<()> {
        // SAFETY: `self` keeps the context alive.
        unsafe { call!(cuCtxSetCurrent(self.context)) }
    }
}

#[inline]
fn current() -> Result<CUcontext> {
    let mut context = null_mut();
    // SAFETY: writes one handle.
    unsafe { call!(cuCtxGetCurrent(&mut context)) }.map(|()| context)
}

impl Drop for Card {
    fn drop(&mut self) {
        if !self.context.is_null() {
            // SAFETY: it was retained once, and all that used it through this card is gone.
            unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
        }
    }
}
