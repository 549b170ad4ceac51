//! The command line. xtask is built before anything else can happen, so it does without a parser crate.

use std::fmt::Display;
use std::str::FromStr;
use warpweft_build::compiler::Compiler;
use warpweft_build::error::{Error, Result};

/// The arguments that no one has taken yet.
pub struct Arguments(Vec<String>);

impl Arguments {
    pub fn of_process() -> Result<Self> {
        let words = std::env::args_os()
            .skip(1)
            .map(|word| word.into_string().map_err(|word| misuse(format!("{word:?} is not UTF-8"))));
        words.collect::<Result<_>>().map(Self)
    }

    /// Takes the first argument, unless it is an option.
    pub fn word(&mut self) -> Option<String> {
        (!self.0.first()?.starts_with('-')).then(|| self.0.remove(0))
    }

    /// Takes `name`, wherever it is.
    pub fn flag(&mut self, name: &str) -> bool {
        let before = self.0.len();
        self.0.retain(|argument| argument != name);
        self.0.len() < before
    }

    /// Takes `name VALUE` or `name=VALUE`, wherever it is.
    pub fn option<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(at) = self.0.iter().position(|word| word.split('=').next() == Some(name)) else {
            return Ok(None);
        };
        let value = match self.0.remove(at).split_once('=') {
            Some((_, value)) => value.to_owned(),
            None if at < self.0.len() => self.0.remove(at),
            None => String::new(),
        };
        if value.is_empty() {
            return Err(misuse(format!("{name} needs a value")));
        }
        value.parse().map(Some).map_err(|error| Error::Invalid(format!("{name}: {error}")))
    }

    /// Takes `--compiler`, which overrides the environment.
    pub fn compiler(&mut self) -> Result<Option<Compiler>> {
        self.option("--compiler")?.map_or_else(Compiler::forced, |compiler| Ok(Some(compiler)))
    }

    pub fn rest(self) -> Vec<String> {
        self.0
    }

    /// Refuses whatever is left.
    pub fn finish(self) -> Result<()> {
        self.0.first().map_or(Ok(()), |extra| Err(misuse(format!("unexpected argument `{extra}`"))))
    }
}

pub fn misuse(what: impl Display) -> Error {
    Error::Invalid(format!("{what}; see `cargo xtask help`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(line: &str) -> Arguments {
        Arguments(line.split(' ').map(str::to_owned).collect())
    }

    #[test]
    fn the_compiler_is_taken_from_anywhere_and_the_rest_keeps_its_order() {
        for line in ["--compiler llvm triad --n 5", "triad --compiler=llvm --n 5"] {
            let mut given = arguments(line);
            assert_eq!(given.compiler().unwrap(), Some(Compiler::Llvm));
            assert_eq!(given.rest(), ["triad", "--n", "5"]);
        }
    }

    #[test]
    fn bad_and_missing_values_are_errors() {
        for line in ["--compiler gcc", "--compiler", "--compiler="] {
            let error = arguments(line).compiler().unwrap_err();
            assert!(error.to_string().starts_with("--compiler"), "{error}");
        }
    }
}
