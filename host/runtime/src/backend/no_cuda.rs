//! Stands in for the `cuda` module without that feature. No value of these types can exist.

use super::{Contents, Direction, GpuLaunch, ResultArea, Usage};
use crate::{Error, Grid, Result};
use std::ffi::c_void;

pub(crate) enum Cuda {}

pub(crate) enum CudaGraph {}

pub(crate) enum CudaPinned {}

pub(crate) enum CudaEvent {}

pub(crate) enum CudaUnpooled {}

macro_rules! unreachable_methods {
    ($([$($signature:tt)*])*) => {$(
        #[allow(unused_variables, clippy::missing_safety_doc)]
        pub $($signature)* {
            unreachable!("no GPU opens without the `cuda` feature")
        }
    )*};
}

impl CudaUnpooled {
    unreachable_methods! {
        [fn address(&self) -> *mut u8]
    }
}

impl Cuda {
    pub fn count() -> Result<u32> {
        Err(Error::CudaFeatureOff)
    }

    pub fn open(_: u32) -> Result<Self> {
        Err(Error::CudaFeatureOff)
    }

    unreachable_methods! {
        [fn ordinal(&self) -> u32]
        [fn description(&self) -> String]
        [fn hardware(&self) -> super::Hardware]
        [fn usage(&self) -> &Usage]
        [fn sync(&self) -> Result<()>]
        [fn bound_stream(&self) -> Result<*mut c_void>]
        [fn owns(&self, address: u64) -> Result<bool>]
        [fn partials(&self) -> *mut u32]
        [fn marked_words(&self, words: usize) -> Option<(*mut u64, u32)>]
        [fn allocate(&self, bytes: usize, contents: Contents) -> Result<Option<*mut u8>>]
        [fn allocate_unpooled(&self, bytes: usize) -> Result<CudaUnpooled>]
        [unsafe fn free(&self, address: *mut u8)]
        [unsafe fn upload(&self, to: *mut u8, from: &[u8]) -> Result<()>]
        [unsafe fn download(&self, to: &mut [u8], from: *const u8) -> Result<()>]
        [unsafe fn copy(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()>]
        [unsafe fn launch(&self, launch: &GpuLaunch) -> Result<()>]
        [unsafe fn launch_ptx(&self, ptx: &'static str, entry: &'static str, grid: &Grid, parameters: &[*const c_void]) -> Result<()>]
        [fn with_result(&self, area: &mut ResultArea, bytes: usize, launch: &mut dyn FnMut(*mut ResultArea) -> Result<()>) -> Result<()>]
        [fn pin(&self, bytes: usize) -> Result<Option<CudaPinned>>]
        [unsafe fn start_copy(&self, pinned: &CudaPinned, array: *mut u8, direction: Direction, after: &CudaEvent) -> Result<CudaEvent>]
        [fn mark(&self) -> Result<CudaEvent>]
        [fn wait_for(&self, event: &CudaEvent) -> Result<()>]
        [fn queue_after(&self, event: &CudaEvent) -> Result<()>]
        [fn is_ready(&self, pinned: &CudaPinned) -> Result<bool>]
        [fn settled(&self, pinned: &CudaPinned) -> Result<*mut u8>]
        [unsafe fn graph(&self, launches: &[GpuLaunch]) -> Result<CudaGraph>]
        [unsafe fn replay(&self, graph: &CudaGraph) -> Result<()>]
        [unsafe fn replay_profiled<'a>(&self, launches: impl Iterator<Item = GpuLaunch<'a>>) -> Option<Result<()>>]
    }

    #[cfg(feature = "python")]
    unreachable_methods! {
        [fn stream(&self) -> *mut c_void]
        [unsafe fn queue_after_stream(&self, stream: *mut c_void) -> Result<()>]
        [fn wait_for_all_streams(&self) -> Result<()>]
    }
}
