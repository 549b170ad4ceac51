//! What this back end would compute otherwise than the CPU does, found in LLVM's IR.

use crate::error::{Error, Result};
use crate::ptx::CORE_ATOMICS;

/// It computes `x % y` as `x - trunc(x / y) * y`, which is not exact.
pub fn float_remainder(llvm_ir: &str) -> Result<()> {
    let why = "uses `%` on floats, which the GPU would not compute exactly: call `math::rem`";
    refuse(llvm_ir, " = frem ", why)
}

/// For the IR of safe kernels. The library's own atomics are `asm!`.
pub fn core_atomics(llvm_ir: &str) -> Result<()> {
    let instructions = [" = atomicrmw ", " = cmpxchg ", " = load atomic ", " store atomic "];
    instructions.into_iter().try_for_each(|instruction| refuse(llvm_ir, instruction, CORE_ATOMICS))
}

fn refuse(llvm_ir: &str, instruction: &str, why: &str) -> Result<()> {
    let Some((before, _)) = llvm_ir.split_once(instruction) else {
        return Ok(());
    };
    let definition = before.rsplit("\ndefine ").next().unwrap_or_default();
    let function = definition.split('@').nth(1).and_then(|rest| rest.split('(').next());
    let function = rustc_demangle::demangle(function.unwrap_or("a kernel").trim_matches('"'));
    Err(Error::Invalid(format!("`{function:#}` {why}")))
}
