//! The instructions with which a warp counts and ranks bytes.

#[cfg(not(target_os = "cuda"))]
pub use cpu::*;
#[cfg(target_os = "cuda")]
pub use gpu::*;

#[cfg(target_os = "cuda")]
mod gpu {
    use core::arch::asm;

    /// Byte `position` of `word`, from 0 to 3.
    #[inline(always)]
    pub fn byte(word: u32, position: u32) -> u32 {
        let byte;
        // SAFETY: only arithmetic. It is not `pure`, or the compiler would keep each key's byte in
        // a second register.
        unsafe {
            asm!("prmt.b32 {}, {}, 0, {};", out(reg32) byte, in(reg32) word, in(reg32) 0x4440 | position, options(nomem, nostack))
        };
        byte
    }

    /// Atomically adds 1 to one of `counters`, which are in shared memory.
    ///
    /// # Safety
    /// There is such a counter.
    #[inline(always)]
    pub unsafe fn count(counters: *mut u32, which: u32) {
        let first: u64;
        asm!("cvta.to.shared.u64 {}, {};", out(reg64) first, in(reg64) counters, options(pure, nomem, nostack));
        asm!("red.shared.add.u32 [{}], 1;", in(reg32) first as u32 + 4 * which, options(nostack));
    }

    /// A bit for each lane with the same `byte`. Eight votes are quicker than `match.any`, whose
    /// time grows with the number of different values.
    ///
    /// # Safety
    /// All 32 lanes reach this call.
    #[inline(always)]
    pub unsafe fn lanes_with_same(byte: u32) -> u32 {
        let agreeing = |bit: u32| {
            let lanes: u32;
            asm!(
                "{{ .reg .pred set; setp.ne.u32 set, {1}, 0; vote.sync.ballot.b32 {0}, set, 0xffffffff; @!set not.b32 {0}, {0}; }}",
                out(reg32) lanes, in(reg32) byte & bit,
                options(nostack),
            );
            lanes
        };
        // ptxas does not merge these `and`s by itself.
        let all = |a: u32, b: u32, c: u32| {
            let lanes: u32;
            asm!("lop3.b32 {}, {}, {}, {}, 0x80;", out(reg32) lanes, in(reg32) a, in(reg32) b, in(reg32) c, options(pure, nomem, nostack));
            lanes
        };
        let low = all(all(agreeing(1), agreeing(2), agreeing(4)), agreeing(8), agreeing(16));
        all(low, agreeing(32), agreeing(64)) & agreeing(128)
    }
}

#[cfg(not(target_os = "cuda"))]
mod cpu {
    #[inline(always)]
    pub fn byte(word: u32, position: u32) -> u32 {
        (word >> (8 * position)) & 0xff
    }

    /// An emulated block stays on one CPU thread.
    ///
    /// # Safety
    /// There is such a counter.
    #[inline(always)]
    pub unsafe fn count(counters: *mut u32, which: u32) {
        *counters.add(which as usize) += 1;
    }

    /// # Safety
    /// All 32 lanes reach this call.
    #[track_caller]
    pub unsafe fn lanes_with_same(byte: u32) -> u32 {
        warpweft_kernels::__runtime::exchange(byte, |_, shown_by| {
            (0..32).map(|lane| u32::from(shown_by(lane) == byte) << lane).sum()
        })
    }
}
