//! Operations that must give the same bits natively and under every GPU compiler.
//!
//! Each suite is a module with the names of its operations, a function that evaluates one of them
//! on two operands, and a kernel that evaluates all of them on many.

#![no_std]

/// A result as its low and high words, and 1 if this compiler has the operation.
pub type Outcome = [u64; 3];

/// Defines a suite in the current module. Each row is an expression in the two operands, which
/// `$decode` makes from raw bits, and the expression's text is its name.
macro_rules! suite {
    ($kernel:ident, |$a:ident, $b:ident| from $decode:expr; $($row:expr,)* $(; not under llvm: $($nvvm_row:expr,)*)?) => {
        /// The operations, in the order of their numbers.
        pub const NAMES: &[&str] = &[$(stringify!($row),)* $($(stringify!($nvvm_row),)*)?];
        /// How many of the first operations both compilers have. The llvm one refuses the rest.
        pub const PORTABLE: usize = [$(stringify!($row),)*].len();

        /// The bits of the result of operation number `operation`.
        #[inline(never)]
        #[allow(unused_assignments, trivial_numeric_casts, clippy::unnecessary_cast)]
        pub fn evaluate(operation: usize, a: u128, b: u128) -> Option<u128> {
            use $crate::Bits;
            let ($a, $b) = ($decode(a), $decode(b));
            let mut number = 0;
            $(
                if operation == number {
                    return Some(Bits::bits($row));
                }
                number += 1;
            )*
            $($(
                #[cfg(any(warpweft_nvvm, not(target_os = "cuda")))]
                if operation == number {
                    return Some(Bits::bits($nvvm_row));
                }
                number += 1;
            )*)?
            None
        }

        /// Evaluates every operation on every pair of operands.
        #[warpweft_kernels::for_all]
        pub fn $kernel(
            [operation, case]: [usize; 2],
            outcome: &mut $crate::Outcome,
            operands: warpweft_kernels::View<[u64; 4], 1>,
        ) {
            let [a_low, a_high, b_low, b_high] = operands[case].map(u128::from);
            *outcome = match evaluate(operation, a_high << 64 | a_low, b_high << 64 | b_low) {
                Some(bits) => [bits as u64, (bits >> 64) as u64, 1],
                None => [0; 3],
            };
        }
    };
}

pub mod floats;
pub mod integers;
pub mod layouts;

/// A result, as bits to compare.
trait Bits {
    fn bits(self) -> u128;
}

macro_rules! cast_to_bits {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            fn bits(self) -> u128 {
                self as _
            }
        }
    )*};
}
cast_to_bits!(bool, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! float_bits {
    ($($type:ty),*) => {$(
        /// The bits of a NaN are not promised, so all count as one.
        impl Bits for $type {
            fn bits(self) -> u128 {
                if self.is_nan() {
                    u128::MAX
                } else {
                    self.to_bits().into()
                }
            }
        }
    )*};
}
float_bits!(f32, f64);

/// What `None` shows as. No narrower value has these bits, and no edge case of 128.
const NONE: u128 = 0x4e4f_4e45 << 96;

impl<T: Bits> Bits for Option<T> {
    fn bits(self) -> u128 {
        self.map_or(NONE, T::bits)
    }
}

/// A wrapped result and its overflow flag.
impl<T: Bits> Bits for (T, bool) {
    fn bits(self) -> u128 {
        self.0.bits() ^ if self.1 { NONE } else { 0 }
    }
}

impl Bits for core::cmp::Ordering {
    fn bits(self) -> u128 {
        (self as i8).bits()
    }
}
