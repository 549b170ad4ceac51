//! `WARPWEFT_PROFILE`. The test program also acts as the programs that are profiled.

mod profiled;
pub mod programs;

pub const MODULES: &[&[warpweft_conformance::Case]] = &[profiled::CASES];
