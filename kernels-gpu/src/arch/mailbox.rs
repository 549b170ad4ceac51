//! Words of global memory through which running blocks talk.

#[cfg(target_os = "cuda")]
use core::arch::asm;
#[cfg(not(target_os = "cuda"))]
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stores a word for another running block to [`peek`] at. It arrives whole and orders nothing else, so it
/// should carry its own "ready" mark.
///
/// # Safety
/// `mailbox` is aligned and in global memory, and meanwhile only these two functions use it.
#[inline(always)]
pub unsafe fn post(mailbox: *mut u64, word: u64) {
    #[cfg(target_os = "cuda")]
    asm!("st.relaxed.gpu.global.u64 [{}], {};", in(reg64) mailbox, in(reg64) word, options(nostack));
    #[cfg(not(target_os = "cuda"))]
    (*mailbox.cast::<AtomicU64>()).store(word, Relaxed);
}

/// Reads the latest word that has arrived from [`post`].
///
/// # Safety
/// As for that.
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
