//! The least crate that links `core`, `alloc` and `cuda_std` into PTX.

#![no_std]

extern crate cuda_std;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
