//! What the maths functions need to know of the target.

pub use form::*;

/// Keeps a rare case behind a real branch on a GPU. On a CPU a branch would stop its loop from being
/// vectorised.
#[inline(always)]
pub fn rarely() {
    #[cfg(target_os = "cuda")]
    // SAFETY: does nothing, which the compilers cannot know and so cannot do ahead of the branch.
    unsafe {
        core::arch::asm!("", options(nomem, nostack))
    }
}

macro_rules! magnitudes {
    ($($name:ident: $float:ty = $intrinsic:ident;)*) => {$(
        /// |x|, in a form that a GPU folds into the instruction that uses it.
        #[inline(always)]
        pub fn $name(x: $float) -> $float {
            #[cfg(warpweft_nvvm)]
            // SAFETY: defined for every input.
            unsafe { core::intrinsics::$intrinsic(x) }
            #[cfg(not(warpweft_nvvm))]
            x.abs()
        }
    )*};
}
magnitudes! {
    abs_f32: f32 = fabsf32;
    abs_f64: f64 = fabsf64;
}

/// The bits of two words. On a GPU this hides them from LLVM, which would widen their arithmetic to 64 bits.
#[inline(always)]
pub fn join_words(high: u32, low: u32) -> u64 {
    #[cfg(target_os = "cuda")]
    {
        let bits;
        // SAFETY: only moves.
        unsafe {
            core::arch::asm!(
                "mov.b64 {}, {{{}, {}}};",
                out(reg64) bits, in(reg32) low, in(reg32) high,
                options(pure, nomem, nostack),
            )
        };
        bits
    }
    #[cfg(not(target_os = "cuda"))]
    (u64::from(high) << 32 | u64::from(low))
}

/// A multiply-add is always an instruction.
#[cfg(not(all(target_arch = "x86_64", not(target_feature = "fma"))))]
mod form {
    #[inline(always)]
    pub fn with_fma<V>(work: impl FnOnce() -> V) -> V {
        work()
    }

    /// # Safety
    /// None is needed on this target.
    #[inline(always)]
    pub unsafe fn assume_fma() {}
}

/// A multiply-add is a library call, except in a function that has the `fma` feature.
#[cfg(all(target_arch = "x86_64", not(target_feature = "fma")))]
mod form {
    use core::sync::atomic::AtomicU32;

    /// Runs `work`, which is `#[inline(always)]`, with multiply-add instructions if the CPU has them.
    ///
    /// A caller without the feature makes one call. A caller with it takes `work` in, and can vectorise
    /// it, if `work` is within LLVM's limit for inlining: about 60 operations.
    #[inline(always)]
    pub fn with_fma<V>(work: impl FnOnce() -> V) -> V {
        /// # Safety
        /// The CPU has the feature.
        #[target_feature(enable = "fma")]
        #[inline]
        unsafe fn by_instructions<V>(work: impl FnOnce() -> V) -> V {
            work()
        }

        #[cold]
        #[inline(never)]
        fn by_calls<V>(work: impl FnOnce() -> V) -> V {
            work()
        }

        if has_fma() {
            // SAFETY: the CPU has the feature.
            unsafe { by_instructions(work) }
        } else {
            by_calls(work)
        }
    }

    /// Removes the test in each `with_fma` that is inlined after this.
    ///
    /// # Safety
    /// The CPU has the `fma` feature.
    #[inline(always)]
    pub unsafe fn assume_fma() {
        if !has_fma() {
            core::hint::unreachable_unchecked();
        }
    }

    /// `is_x86_feature_detected!("fma")`, as a constant that the optimiser may share and hoist.
    #[inline(always)]
    #[allow(clippy::pointers_in_nomem_asm_block)]
    fn has_fma() -> bool {
        /// 0 until it is known, then 1 for no and 2 for yes.
        static ANSWER: AtomicU32 = AtomicU32::new(0);
        let answer: u32;
        // SAFETY: the result never changes, and no other code touches `ANSWER`, which racing threads
        // set to one value. `xgetbv` runs only if `cpuid` offers it, and rbx is restored.
        unsafe {
            core::arch::asm!(
                "mov eax, [rsi]",
                "test eax, eax",
                "jnz 3f",
                "mov rdi, rbx",
                "mov eax, 1",
                "cpuid",
                "mov rbx, rdi",
                "not ecx",
                "and ecx, 0x18001000", // AVX, OSXSAVE and FMA
                "jnz 2f",
                "xgetbv",
                "not eax",
                "test eax, 6", // The system saves the vector registers.
                "2:",
                "sete al",
                "movzx eax, al",
                "inc eax",
                "mov [rsi], eax",
                "3:",
                in("rsi") &ANSWER, out("eax") answer, out("ecx") _, out("edx") _, out("rdi") _,
                options(pure, nomem, nostack),
            );
        }
        answer == 2
    }
}
