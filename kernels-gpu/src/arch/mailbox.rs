//! Words of global memory through which running blocks talk. Each access is whole and orders
//! nothing else, so a word carries its own "ready" mark.

#[cfg(target_os = "cuda")]
use core::arch::asm;
#[cfg(not(target_os = "cuda"))]
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[inline(always)]
pub unsafe fn post(mailbox: *mut u64, word: u64) {
    #[cfg(target_os = "cuda")]
    asm!("st.relaxed.gpu.global.u64 [{}], {};", in(reg64) mailbox, in(reg64) word, options(nostack));
    #[cfg(not(target_os = "cuda"))]
    (*mailbox.cast::<AtomicU64>()).store(word, Relaxed);
}

#[inline(always)]
pub unsafe fn peek(mailbox: *mut u64) -> u64 {
    let word;
    #[cfg(target_os = "cuda")]
    asm!("ld.relaxed.gpu.global.u64 {}, [{}];", out(reg64) word, in(reg64) mailbox, options(nostack));
    #[cfg(not(target_os = "cuda"))]
    {
        word = (*mailbox.cast::<AtomicU64>()).load(Relaxed);
    }
    word
}
