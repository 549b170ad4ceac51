use super::{Float, Integer, Word};
use core::arch::asm;

macro_rules! atom {
    ($operation:literal, $type:literal, $register:ident, $target:expr, $value:expr) => {{
        let earlier;
        asm!(
            concat!("atom.relaxed.gpu.", $operation, ".", $type, " {}, [{}], {};"),
            out($register) earlier, in(reg64) $target, in($register) $value,
            options(nostack),
        );
        earlier
    }};
}

macro_rules! words {
    ($($type:ty: $register:ident, $bits:literal;)*) => {$(
        impl Word for $type {
            #[inline(always)]
            unsafe fn load(target: *mut Self) -> Self {
                let value;
                asm!(
                    concat!("ld.relaxed.gpu.", $bits, " {}, [{}];"),
                    out($register) value, in(reg64) target,
                    options(nostack),
                );
                value
            }
            #[inline(always)]
            unsafe fn swap(target: *mut Self, value: Self) -> Self {
                atom!("exch", $bits, $register, target, value)
            }
            #[inline(always)]
            unsafe fn compare_and_swap(target: *mut Self, expected: Self, value: Self) -> Self {
                let earlier;
                asm!(
                    concat!("atom.relaxed.gpu.cas.", $bits, " {}, [{}], {}, {};"),
                    out($register) earlier, in(reg64) target, in($register) expected, in($register) value,
                    options(nostack),
                );
                earlier
            }
        }
    )*};
}
words! {
    u32: reg32, "b32";
    u64: reg64, "b64";
}

macro_rules! integers {
    ($($type:ty: $register:ident, $unsigned:literal, $ordered:literal;)*) => {$(
        impl Integer for $type {
            #[inline(always)]
            unsafe fn add(target: *mut Self, value: Self) -> Self {
                atom!("add", $unsigned, $register, target, value)
            }
            #[inline(always)]
            unsafe fn min(target: *mut Self, value: Self) -> Self {
                atom!("min", $ordered, $register, target, value)
            }
            #[inline(always)]
            unsafe fn max(target: *mut Self, value: Self) -> Self {
                atom!("max", $ordered, $register, target, value)
            }
        }
    )*};
}
integers! {
    u32: reg32, "u32", "u32";
    i32: reg32, "u32", "s32";
    u64: reg64, "u64", "u64";
    i64: reg64, "u64", "s64";
}

macro_rules! floats {
    ($($type:ty: $register:ident, $name:literal;)*) => {$(
        impl Float for $type {
            #[inline(always)]
            unsafe fn add(target: *mut Self, value: Self) -> Option<Self> {
                Some(atom!("add", $name, $register, target, value))
            }
        }
    )*};
}
floats! {
    f32: reg32, "f32";
    f64: reg64, "f64";
}
