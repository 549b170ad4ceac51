//! Integer arithmetic, shifts, bit counts and casts, at every width.

macro_rules! integer_suite {
    ($module:ident, $kernel:ident, $type:ty, |$a:ident, $b:ident| $($row:expr,)* ; $($nvvm_row:expr,)*) => {
        #[doc = concat!("The operations of `", stringify!($type), "`.")]
        pub mod $module {
            suite! {
                $kernel, |$a, $b| from |bits: u128| bits as $type;
                $a.wrapping_add($b),
                $a.wrapping_sub($b),
                $a.wrapping_mul($b),
                $a.wrapping_neg(),
                $a.wrapping_pow($b as u32),
                $a.overflowing_add($b),
                $a.overflowing_sub($b),
                $a.overflowing_mul($b),
                $a.overflowing_neg(),
                $a.checked_add($b),
                $a.checked_sub($b),
                $a.checked_mul($b),
                $a.checked_div($b),
                $a.checked_rem($b),
                $a.checked_div_euclid($b),
                $a.checked_rem_euclid($b),
                $a.checked_pow($b as u32),
                $a.saturating_add($b),
                $a.saturating_sub($b),
                $a.saturating_mul($b),
                $a.saturating_add(100),
                $a.saturating_sub(100),
                $a / 7,
                $a % 10,
                $a / 16,
                $a.abs_diff($b),
                $a.wrapping_shl($b as u32),
                $a.wrapping_shr($b as u32),
                $a.checked_shl($b as u32),
                $a.overflowing_shr($b as u32),
                $a >> 3,
                $a.rotate_left($b as u32),
                $a.rotate_right($b as u32),
                $a.rotate_left(5),
                ($a & $b) ^ (!$a | 5),
                $a.count_ones(),
                $a.leading_zeros(),
                $a.leading_ones(),
                $a.trailing_zeros(),
                $a.trailing_ones(),
                $a.swap_bytes(),
                $a.reverse_bits(),
                $a.to_be_bytes()[$b as usize % core::mem::size_of::<$type>()],
                $a.cmp(&$b),
                $a.min($b),
                $a.max($b),
                $a as u8,
                $a as i8,
                $a as u16,
                $a as i16,
                $a as u32,
                $a as i32,
                $a as u64,
                $a as i64,
                $($row,)*
                ; not under llvm: $($nvvm_row,)*
            }
        }
    };
}

macro_rules! signed {
    ($module:ident, $kernel:ident, $type:ty, |$a:ident| $($casts:tt)*) => {
        integer_suite! {
            $module, $kernel, $type, |$a, b|
            $a.checked_abs(),
            $a.saturating_abs(),
            $a.saturating_neg(),
            $a.unsigned_abs(),
            $a.signum(),
            $a.saturating_add(-1),
            $a / -3,
            $($casts)*
        }
    };
}

macro_rules! unsigned {
    ($module:ident, $kernel:ident, $type:ty, |$a:ident| $($casts:tt)*) => {
        integer_suite! {
            $module, $kernel, $type, |$a, b|
            $a.is_power_of_two(),
            $a.checked_next_power_of_two(),
            ($a as u128).wrapping_mul(b as u128) >> (<$type>::BITS / 2),
            $($casts)*
        }
    };
}

signed!(of_i8, i8_operations, i8, |a| a as f32, a as f64,;);
signed!(of_i16, i16_operations, i16, |a| a as f32, a as f64,;);
signed!(of_i32, i32_operations, i32, |a| a as f32, a as f64,;);
signed!(of_i64, i64_operations, i64, |a| a as f32, a as f64,;);
signed!(of_i128, i128_operations, i128, |a| ; a as f32, a as f64,);
unsigned!(of_u8, u8_operations, u8, |a| a as f32, a as f64,;);
unsigned!(of_u16, u16_operations, u16, |a| a as f32, a as f64,;);
unsigned!(of_u32, u32_operations, u32, |a| a as f32, a as f64,;);
unsigned!(of_u64, u64_operations, u64, |a| a as f32, a as f64,;);
unsigned!(of_u128, u128_operations, u128, |a| ; a as f32, a as f64,);
