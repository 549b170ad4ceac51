//! `rustc_codegen_nvvm`, through `cuda_std`.

use crate::raw::Dim3;
use core::panic::PanicInfo;
use core::sync::atomic::Ordering;
use cuda_std::thread;

pub use cuda_std::kernel;

#[doc(hidden)]
#[macro_export]
macro_rules! __entry_point {
    ($name:ident) => {
        #[$crate::__private::kernel]
        #[allow(non_snake_case)]
        pub unsafe fn $name() {}
    };
    ($name:ident, $kernel:ty, $form:expr) => {
        #[$crate::__private::kernel]
        #[allow(non_snake_case, improper_ctypes_definitions)]
        pub unsafe fn $name(launch: $crate::__private::Launch<$kernel>) {
            $crate::__private::enter(&launch, $form)
        }
    };
}

macro_rules! dimensions {
    ($($name:ident = $x:ident, $y:ident, $z:ident;)*) => {$(
        #[inline(always)]
        pub fn $name() -> Dim3 {
            Dim3 { x: thread::$x(), y: thread::$y(), z: thread::$z() }
        }
    )*};
}
dimensions! {
    thread_idx = thread_idx_x, thread_idx_y, thread_idx_z;
    block_idx = block_idx_x, block_idx_y, block_idx_z;
    block_dim = block_dim_x, block_dim_y, block_dim_z;
    grid_dim = grid_dim_x, grid_dim_y, grid_dim_z;
}

#[inline(always)]
pub fn lane() -> u32 {
    cuda_std::warp::lane_id()
}

#[inline(always)]
pub unsafe fn sync_block() {
    thread::sync_threads();
}

#[inline(always)]
pub fn fence() {
    thread::device_fence();
}

#[inline(always)]
pub fn shared() -> *mut u8 {
    cuda_std::shared::dynamic_shared_mem()
}

#[inline(always)]
pub unsafe fn atomic_add_u32(target: *mut u32, value: u32) -> u32 {
    cuda_std::atomic::mid::atomic_fetch_add_u32_device(target, Ordering::Relaxed, value)
}

#[inline(always)]
pub fn plain_message(info: &PanicInfo) -> Option<&'static str> {
    // Rust 1.63's `assert!` and `unwrap` put their text in the message too.
    info.message().and_then(|message| message.as_str())
}
