//! The GPU's approximate instructions. Each gives `None` where there is no such instruction: for
//! `f64`, and on the CPU.

use crate::Real;

macro_rules! instructions {
    ($($name:ident($($argument:ident),*) = $instruction:literal;)*) => {$(
        #[inline(always)]
        #[allow(unused_variables)]
        pub fn $name<T: Real>($($argument: T),*) -> Option<T> {
            #[cfg(target_os = "cuda")]
            if core::mem::size_of::<T>() == 4 {
                let result: u32;
                // SAFETY: only computes, and is defined for every input.
                unsafe {
                    core::arch::asm!(
                        $instruction,
                        out(reg32) result, $(in(reg32) bytemuck::cast::<T, u32>($argument),)*
                        options(pure, nomem, nostack),
                    )
                };
                return Some(bytemuck::cast(result));
            }
            None
        }
    )*};
}
instructions! {
    rsqrt(x) = "rsqrt.approx.ftz.f32 {}, {};";
    sqrt(x) = "sqrt.approx.ftz.f32 {}, {};";
    recip(x) = "rcp.approx.ftz.f32 {}, {};";
    div(x, y) = "div.approx.ftz.f32 {}, {}, {};";
    exp2(x) = "ex2.approx.ftz.f32 {}, {};";
    log2(x) = "lg2.approx.ftz.f32 {}, {};";
    sin(x) = "sin.approx.ftz.f32 {}, {};";
    cos(x) = "cos.approx.ftz.f32 {}, {};";
    tanh(x) = "tanh.approx.f32 {}, {};";
}
