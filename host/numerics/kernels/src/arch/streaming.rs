//! Loads of data that is read once, which should not push reused data out of the caches.

use bytemuck::Pod;

/// Reads a value of 4 or 8 bytes.
///
/// # Safety
/// `source` is aligned, in global memory, and not written during this launch.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub unsafe fn load_once<T: Pod>(source: *const T) -> T {
    use core::{arch::asm, mem};
    if mem::size_of::<T>() == 4 {
        let bits: u32;
        asm!("ld.global.cs.b32 {}, [{}];", out(reg32) bits, in(reg64) source, options(pure, readonly, nostack));
        mem::transmute_copy(&bits)
    } else {
        let bits: u64;
        asm!("ld.global.cs.b64 {}, [{}];", out(reg64) bits, in(reg64) source, options(pure, readonly, nostack));
        mem::transmute_copy(&bits)
    }
}

/// # Safety
/// As on a GPU.
#[cfg(not(target_os = "cuda"))]
#[inline(always)]
pub unsafe fn load_once<T: Pod>(source: *const T) -> T {
    *source
}
