//! Finds the driver at run time, so that a program links and starts without one.
//!
//! cust calls the driver's functions by name. They are defined here, hidden from every other library in the
//! process, and each forwards to the driver's own. They are assembly because Rust cannot hide a symbol.

use super::driver::{NO_DEVICE, NOT_SUPPORTED};
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering};

#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(include_str!("x86_64.s"), include_str!("functions.s"), resolve = sym resolve);
#[cfg(target_arch = "aarch64")]
std::arch::global_asm!(include_str!("aarch64.s"), include_str!("functions.s"), resolve = sym resolve);

/// The driver's library, which stays loaded, or why there is none. If something else in the process has
/// loaded it, from wherever, this is that copy.
pub(super) fn library() -> Result<NonNull<c_void>, String> {
    // SAFETY: the name ends in a NUL, and `dlerror` has a text after every failure.
    unsafe {
        NonNull::new(libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW))
            .ok_or_else(|| CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned())
    }
}

/// Whether there is a driver, and it has no such function.
pub(super) fn lacks(function: &str) -> bool {
    CString::new(function).is_ok_and(|name| library().is_ok_and(|library| find(library, &name).is_none()))
}

fn find(library: NonNull<c_void>, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the library is loaded.
    NonNull::new(unsafe { libc::dlsym(library.as_ptr(), name.as_ptr()) })
}

/// Where a forwarder is to go. Only a success is remembered, since a driver may yet be loaded.
///
/// # Safety
/// `slot` is a forwarder's, and so is followed by its name.
unsafe extern "C" fn resolve(slot: *const AtomicPtr<c_void>) -> *const c_void {
    extern "C" fn fail<const CODE: u32>() -> u32 {
        CODE
    }
    let Ok(library) = library() else { return fail::<NO_DEVICE> as *const c_void };
    // SAFETY: the caller's promise.
    let (name, slot) = unsafe { (CStr::from_ptr(slot.add(1).cast::<c_char>()), &*slot) };
    let Some(function) = find(library, name) else { return fail::<NOT_SUPPORTED> as *const c_void };
    slot.store(function.as_ptr(), Ordering::Release);
    function.as_ptr()
}
