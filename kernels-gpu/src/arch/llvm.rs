//! rustc's own NVPTX back end, where `cuda_std` does not build.

use crate::raw::Dim3;
use core::arch::{asm, global_asm};
use core::panic::PanicInfo;

#[doc(hidden)]
#[macro_export]
macro_rules! __entry_point {
    ($name:ident) => {
        #[no_mangle]
        #[allow(non_snake_case)]
        pub unsafe extern "ptx-kernel" fn $name() {
            // Equal functions would be merged.
            core::arch::asm!(concat!("// ", stringify!($name)));
        }
    };
    ($name:ident, $kernel:ty, $form:expr) => {
        #[no_mangle]
        #[allow(non_snake_case, improper_ctypes_definitions, improper_gpu_kernel_arg)]
        pub unsafe extern "ptx-kernel" fn $name(launch: $crate::__private::Launch<$kernel>) {
            $crate::__private::enter(&launch, $form)
        }
    };
}

macro_rules! special_register {
    ($name:expr) => {{
        let value: u32;
        // SAFETY: reads a register that is constant for the thread.
        unsafe { asm!(concat!("mov.u32 {}, %", $name, ";"), out(reg32) value, options(pure, nomem, nostack)) };
        value
    }};
}

macro_rules! dimensions {
    ($($name:ident = $register:literal;)*) => {$(
        #[inline(always)]
        pub fn $name() -> Dim3 {
            Dim3 {
                x: special_register!(concat!($register, ".x")),
                y: special_register!(concat!($register, ".y")),
                z: special_register!(concat!($register, ".z")),
            }
        }
    )*};
}
dimensions! {
    thread_idx = "tid";
    block_idx = "ctaid";
    block_dim = "ntid";
    grid_dim = "nctaid";
}

#[inline(always)]
pub fn lane() -> u32 {
    special_register!("laneid")
}

#[inline(always)]
pub unsafe fn sync_block() {
    // The optimiser may copy an `asm!` into both arms of a branch. `bar.sync` hangs if a warp then
    // meets it in two places; this form does not.
    asm!("barrier.sync 0;", options(nostack));
}

#[inline(always)]
pub fn fence() {
    // SAFETY: only orders memory accesses.
    unsafe { asm!("fence.acq_rel.gpu;", options(nostack)) };
}

global_asm!(".extern .shared .align 16 .b8 warpweft_shared[];");

#[inline(always)]
pub fn shared() -> *mut u8 {
    let address;
    // SAFETY: only takes an address.
    unsafe {
        asm!("cvta.shared.u64 {}, warpweft_shared;", out(reg64) address, options(pure, nomem, nostack))
    };
    address
}

#[inline(always)]
pub unsafe fn atomic_add_u32(target: *mut u32, value: u32) -> u32 {
    let earlier;
    asm!("atom.add.u32 {}, [{}], {};", out(reg32) earlier, in(reg64) target, in(reg32) value, options(nostack));
    earlier
}

#[inline(always)]
pub fn plain_message(info: &PanicInfo) -> Option<&'static str> {
    info.message().as_str()
}
