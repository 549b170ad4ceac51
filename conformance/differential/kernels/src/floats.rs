//! Float arithmetic, comparisons and casts.

macro_rules! float_suite {
    ($module:ident, $kernel:ident, $type:ident) => {
        #[doc = concat!("The operations of `", stringify!($type), "`.")]
        pub mod $module {
            use warpweft_kernels::math;

            suite! {
                $kernel, |a, b| from |bits: u128| $type::from_bits(bits as _);
                a + b,
                a - b,
                a * b,
                a / b,
                -a,
                a * b + a,
                a * b - b * b,
                a / 3.0,
                a + 0.0,
                a.recip(),
                [a, a].iter().sum::<$type>(),
                math::mul_add(a, b, a),
                math::sqrt(a),
                1.0 / math::sqrt(a),
                math::abs(a),
                math::copysign(a, b),
                math::floor(a),
                math::ceil(a),
                math::trunc(a),
                math::round(a),
                math::rem(a, b),
                math::min(a, b),
                math::max(a, b),
                // Rust leaves open which of two zeros these return, and adding zero hides it.
                a.min(b) + 0.0,
                a.max(b) + 0.0,
                if a < b { a } else { b },
                if a > 0.0 { a } else { 0.0 },
                if a >= 0.0 { a } else { 0.0 },
                if a < 0.0 { a } else { 0.0 },
                if a <= 0.0 { 0.0 } else { a },
                if a < 0.0 { -a } else { a },
                a.clamp(0.0, 1.0),
                a < b,
                a <= b,
                a == b,
                a != b,
                a.partial_cmp(&b),
                a.total_cmp(&b),
                a.is_finite(),
                a.is_normal(),
                a.is_sign_negative(),
                a.classify() as u8,
                a as f32,
                a as f64,
                a as u8,
                a as i8,
                a as u16,
                a as i16,
                a as u32,
                a as i32,
                a as u64,
                a as i64,
                a as i32 as $type,
                ; not under llvm:
                a % b,
                a as u128,
                a as i128,
            }
        }
    };
}

float_suite!(of_f32, f32_operations, f32);
float_suite!(of_f64, f64_operations, f64);
