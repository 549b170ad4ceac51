//! Sets up the compilers that turn kernel crates into PTX.

use std::process::ExitCode;
use warpweft_build::{note, say, setup};

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let arguments: Vec<String> = arguments.collect();
    let usage = format!(
        "Sets up the compilers of warpweft kernels.\n\nUsage: warpweft-build setup COMPILER\n\n{}",
        setup::USAGE
    );
    match arguments.split_first() {
        _ if arguments.iter().any(|argument| argument == "--help" || argument == "-h") => {
            say!("{usage}")
        }
        Some((command, [])) if command == "--version" => {
            say!("warpweft-build {}", env!("CARGO_PKG_VERSION"))
        }
        Some((command, rest)) if command == "setup" => {
            if let Err(error) = setup::run(rest) {
                note!("error: {error}");
                return ExitCode::FAILURE;
            }
        }
        _ => {
            note!("{usage}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
