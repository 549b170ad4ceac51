//! What can go wrong while setting up a compiler or compiling kernels.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

/// The result of a set-up or build step.
pub type Result<T> = std::result::Result<T, Error>;

/// A failed set-up or build step. Its `Display` form is written for the user.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system reported.
        source: io::Error,
    },
    /// A program ran and failed.
    Command {
        /// The command line.
        command: String,
        /// How it ended.
        status: ExitStatus,
        /// What it printed, if that did not go to the terminal.
        output: String,
    },
    /// A prerequisite is not on this machine.
    Missing {
        /// The prerequisite.
        what: String,
        /// How to get it.
        remedy: String,
    },
    /// A setting or an input is not acceptable; the text says which and why.
    Invalid(String),
}

impl Error {
    /// A prerequisite `what` is absent, and `remedy` says how to get it.
    pub fn missing(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Missing { what: what.into(), remedy: remedy.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io { path, source } => write!(f, "{}: {source}", path.display()),
            Self::Command { command, status, output } => {
                write!(f, "`{command}` failed ({status})")?;
                match output.trim_end() {
                    "" => Ok(()),
                    output => write!(f, ":\n{output}"),
                }
            }
            Self::Missing { what, remedy } => write!(f, "{what} is missing: {remedy}"),
            Self::Invalid(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Error {}

/// Adds the path to an I/O error: `fs::read(&path).at(&path)?`.
pub trait At<T> {
    /// Names the file or folder that the operation was about.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.as_ref().to_owned(), source })
    }
}
