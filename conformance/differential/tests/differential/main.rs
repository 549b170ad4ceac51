//! Every operation gives the same bits on a GPU as natively. On any other device a kernel is the native code.

mod operands;

use std::fmt::Write;
use warpweft::{Array, Device, Result};
use warpweft_differential_kernels::{Outcome, floats, integers, layouts};

fn main() {
    warpweft_conformance::run(&[CASES]);
}

/// What a suite of the kernel crate offers, besides its kernel.
struct Suite {
    type_name: &'static str,
    /// The operations that this device must have.
    names: &'static [&'static str],
    evaluate: fn(usize, u128, u128) -> Option<u128>,
}

macro_rules! suites {
    ($($case:ident: $($module:ident)::+ / $kernel:ident on $operands:expr;)*) => {
        warpweft_conformance::cases![$($case on warpweft_conformance::GPU),*];

        $(fn $case(device: &Device) -> Result<()> {
            use $($module)::+::{NAMES, PORTABLE, evaluate, $kernel};
            let count = match device.compiler_of($kernel) {
                Some("llvm") => PORTABLE,
                _ => NAMES.len(),
            };
            let pairs = $operands;
            let words = Array::from_fn(device, [pairs.len()], |[case]| as_words(pairs[case]))?;
            let mut outcomes = Array::<Outcome, 2>::zeros(device, [count, pairs.len()])?;
            device.run($kernel, [0..count, 0..pairs.len()], (&mut outcomes, &words))?;

            let type_name = stringify!($case).trim_start_matches("of_");
            let suite = Suite { type_name, names: &NAMES[..count], evaluate };
            let report = suite.differences(&pairs, &outcomes.to_vec()?);
            assert!(report.is_empty(), "these differ from native code:\n{report}");
            Ok(())
        })*
    };
}

suites! {
    of_u8: integers::of_u8 / u8_operations on operands::integers(8);
    of_i8: integers::of_i8 / i8_operations on operands::integers(8);
    of_u16: integers::of_u16 / u16_operations on operands::integers(16);
    of_i16: integers::of_i16 / i16_operations on operands::integers(16);
    of_u32: integers::of_u32 / u32_operations on operands::integers(32);
    of_i32: integers::of_i32 / i32_operations on operands::integers(32);
    of_u64: integers::of_u64 / u64_operations on operands::integers(64);
    of_i64: integers::of_i64 / i64_operations on operands::integers(64);
    of_u128: integers::of_u128 / u128_operations on operands::integers(128);
    of_i128: integers::of_i128 / i128_operations on operands::integers(128);
    of_f32: floats::of_f32 / f32_operations on operands::floats(32);
    of_f64: floats::of_f64 / f64_operations on operands::floats(64);
    of_layouts: layouts / layout_operations on operands::integers(128);
}

fn as_words(pair: [u128; 2]) -> [u64; 4] {
    bytemuck::cast(pair)
}

impl Suite {
    /// A line for each operation that differs anywhere, with its first wrong case.
    fn differences(&self, pairs: &[[u128; 2]], outcomes: &[Outcome]) -> String {
        let mut report = String::new();
        for (operation, row) in outcomes.chunks(pairs.len()).enumerate() {
            let results = pairs.iter().zip(row).map(|(&[a, b], &[low, high, known])| {
                let found = (known == 1).then_some(u128::from(high) << 64 | u128::from(low));
                (a, b, found, (self.evaluate)(operation, a, b))
            });
            let mut wrong = results.filter(|(_, _, found, native)| found != native);
            if let Some((a, b, found, native)) = wrong.next() {
                let (type_name, name) = (self.type_name, self.names[operation]);
                let (count, total) = (wrong.count() + 1, pairs.len());
                writeln!(
                    report,
                    "{type_name}: `{name}` with a = {a:#x}, b = {b:#x}: the device gives \
                     {found:x?}, native code {native:x?} ({count} of {total} cases differ)"
                )
                .unwrap();
            }
        }
        report
    }
}
