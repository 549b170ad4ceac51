//! Checked calls to the CUDA driver.

use crate::{Error, Result};
use cust::sys::{self, CUresult};
use std::ffi::CStr;

pub(super) const OUT_OF_MEMORY: u32 = 2;
pub(super) const NO_DEVICE: u32 = 100;
pub(super) const NOT_READY: u32 = 600;
pub(super) const NOT_SUPPORTED: u32 = 801;

/// Calls a driver function and turns its status into a `Result`. Needs `unsafe` around it.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::cuda::driver::check(stringify!($function), cust::sys::$function($($argument),*) as u32)
    };
}
pub(super) use call;

/// Takes the status as a number, since newer drivers have codes that cust's enum lacks.
#[inline]
pub(super) fn check(call: &'static str, code: u32) -> Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(failure(call, code)),
    }
}

#[cold]
fn failure(call: &'static str, code: u32) -> Error {
    let description = match code {
        NOT_SUPPORTED if super::loader::lacks(call) => "the driver lacks this function; update it".into(),
        _ => describe(code),
    };
    Error::Driver { call, code, description }
}

#[cold]
pub(super) fn describe(code: u32) -> String {
    type Describe = unsafe extern "C" fn(CUresult, *mut *const std::ffi::c_char) -> CUresult;
    type DescribeNumber = unsafe extern "C" fn(u32, *mut *const std::ffi::c_char) -> u32;
    // The stub library cannot describe anything, itself included.
    if code == 34 {
        return "the libcuda that was loaded is the toolkit's stub, not a driver".into();
    }
    let mut text = std::ptr::null();
    // SAFETY: a C enum is passed as its number. On success `text` is a static C string.
    unsafe {
        let describe = std::mem::transmute::<Describe, DescribeNumber>(sys::cuGetErrorString);
        match describe(code, &mut text) {
            0 => CStr::from_ptr(text).to_string_lossy().into_owned(),
            _ => "the driver does not know this code".into(),
        }
    }
}
