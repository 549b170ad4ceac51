//! Stands for rustc. Only the compiler that the back end was linked to can load it, and where
//! set-up built that compiler it has no LLVM, so build scripts and macros go to the stock one.

use std::os::unix::process::CommandExt;
use std::{env, io, process::Command};

fn main() -> io::Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let for_gpu =
        arguments.iter().any(|argument| argument.to_string_lossy().starts_with("-Zcodegen-backend="));
    let link = if for_gpu { "gpu-rustc" } else { "host-rustc" };
    // rustc finds its sysroot from the path that it was started by.
    let rustc = env::current_exe()?.with_file_name(link).canonicalize()?;
    // Cargo learns about a target from the warnings for this crate name, which flags could silence.
    let is_probe = arguments.iter().any(|argument| argument == "___");
    let mut rustc = Command::new(rustc);
    rustc.args(arguments);
    if for_gpu && !is_probe {
        // Flags that differ between kernel crates: if cargo saw them, it would rebuild shared dependencies.
        let unseen = env::var("WARPWEFT_UNSEEN_FLAGS").unwrap_or_default();
        rustc.args(unseen.split_terminator('\x1f'));
    }
    Err(rustc.exec())
}
