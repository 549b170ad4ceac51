//! `WARPWEFT_PROFILE`. This program also acts as the programs that are profiled.

#[macro_use]
extern crate warpweft_conformance;

mod profiled;
mod programs;

fn main() -> warpweft::Result<()> {
    match std::env::var(programs::VARIABLE) {
        Ok(program) => programs::run(&program),
        Err(_) => warpweft_conformance::run(&[profiled::CASES]),
    }
}
