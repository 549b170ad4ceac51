//! Running other programs.

use crate::error::{Error, Result};
use std::env;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

/// Runs `command` with its output going to the terminal.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| not_started(command, error))?;
    if status.success() {
        return Ok(());
    }
    Err(Error::Command { command: describe(command), status, output: String::new() })
}

/// Runs `command` quietly and returns its standard output.
///
/// If it fails, the error holds its standard error verbatim (or its output, if it wrote no error).
pub fn output(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&capture(command)?.stdout).into_owned())
}

/// Like [`output`], returning both streams.
pub fn capture(command: &mut Command) -> Result<Output> {
    let result = command.stdin(Stdio::null()).output();
    let output = result.map_err(|error| not_started(command, error))?;
    if output.status.success() {
        return Ok(output);
    }
    let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    Err(Error::Command {
        command: describe(command),
        status: output.status,
        output: String::from_utf8_lossy(said).into_owned(),
    })
}

/// Where `program` is on `PATH`.
pub fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// Where `program` is on `PATH`, or an error that gives the `remedy`.
pub fn require(program: &str, remedy: &str) -> Result<PathBuf> {
    which(program).ok_or_else(|| Error::missing(format!("`{program}`"), remedy))
}

/// The current cargo, [`isolated`] from the build that may be running this code.
pub fn cargo() -> Command {
    isolated(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// A command that inherits none of an outer cargo's flags, wrappers, profile or target folder.
///
/// Registry and network settings, the job server and the rustup toolchain are kept.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(belongs_to_outer_build) {
            command.env_remove(name);
        }
    }
    command
}

fn belongs_to_outer_build(name: &str) -> bool {
    const KEPT: [&str; 8] = [
        "CARGO_HOME",
        "CARGO_MAKEFLAGS",
        "CARGO_BUILD_JOBS",
        "CARGO_NET_",
        "CARGO_HTTP_",
        "CARGO_REGISTR",
        "CARGO_SOURCE_",
        "CARGO_CREDENTIAL_",
    ];
    const DROPPED: [&str; 8] =
        ["WARPWEFT_PTX_", "CARGO_", "RUSTC", "RUSTFLAGS", "RUSTDOC", "CLIPPY_", "DEP_", "OUT_DIR"];
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    starts_with_any(&DROPPED) && !starts_with_any(&KEPT)
}

/// The command line, for messages.
pub fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let shown = words.map(|word| match word.to_string_lossy() {
        word if word.contains([' ', '"', '\'']) => format!("{word:?}"),
        word => word.into_owned(),
    });
    shown.collect::<Vec<_>>().join(" ")
}

fn not_started(command: &Command, source: io::Error) -> Error {
    let program = PathBuf::from(command.get_program());
    match command.get_current_dir() {
        Some(folder) if !folder.is_dir() => Error::Io { path: folder.to_owned(), source },
        _ if source.kind() == ErrorKind::NotFound => {
            Error::missing(format!("`{}`", program.display()), "install it, or add its folder to PATH")
        }
        _ => Error::Io { path: program, source },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_carries_the_status_and_what_the_program_said() {
        let error = output(Command::new("sh").args(["-c", "echo no luck >&2; exit 3"])).unwrap_err();
        assert!(error.to_string().ends_with("(exit status: 3):\nno luck"), "{error}");
    }

    #[test]
    fn an_absent_program_is_named() {
        let error = run(&mut Command::new("warpweft-no-such-program")).unwrap_err();
        assert!(error.to_string().starts_with("`warpweft-no-such-program` is missing"));
    }
}
