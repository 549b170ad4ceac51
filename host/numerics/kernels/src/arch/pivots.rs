//! What a factorisation waits for at each column.

use warpweft_kernels::math::{fast, mul_add};
use warpweft_kernels::{raw, Max, Real};

/// The greatest of the lanes' values.
///
/// # Safety
/// All 32 lanes reach this call.
#[inline(always)]
pub unsafe fn warp_max<const SM: u32>(value: u32) -> u32 {
    #[cfg(target_os = "cuda")]
    if SM >= 80 {
        let greatest;
        core::arch::asm!("redux.sync.max.u32 {}, {}, -1;", out(reg32) greatest, in(reg32) value, options(nostack));
        return greatest;
    }
    raw::warp_reduce(Max, value)
}

/// 1 / √x, to about a rounding. It has no branch, so the loads that follow it overlap with it.
#[inline(always)]
pub fn inverse_root<T: Real>(x: T) -> T {
    // The guess takes a subnormal number for 0.
    let root = if x < T::EPSILON { T::ONE / T::EPSILON } else { T::ONE };
    let scaled = x * (root * root);
    let guess = inverse_root_guess(scaled);
    let residual = mul_add(-(scaled * guess), guess, T::ONE);
    let guess = guess * root;
    mul_add(guess * residual, mul_add(residual, T::from_f64(0.375), T::from_f64(0.5)), guess)
}

/// Good to 20 bits.
#[inline(always)]
fn inverse_root_guess<T: Real>(x: T) -> T {
    #[cfg(target_os = "cuda")]
    if core::mem::size_of::<T>() == 8 {
        let guess;
        // SAFETY: only computes, and is defined for every input.
        unsafe {
            core::arch::asm!("rsqrt.approx.ftz.f64 {}, {};", out(reg64) guess, in(reg64) x.to_f64(), options(pure, nomem, nostack))
        };
        return T::from_f64(guess);
    }
    fast::rsqrt(x)
}
