//! The banner and the line of sizes.

use super::number::whole_number;
use super::words::{Words, quoted};
use crate::SPARSE_LIMIT;

const BANNER: &str = "`%%MatrixMarket matrix coordinate real general`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Coordinate,
    Array,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Real,
    Integer,
    Pattern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
}

#[derive(Clone, Copy)]
pub(super) struct Banner {
    pub format: Format,
    pub field: Field,
    pub symmetry: Symmetry,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub banner: Banner,
    /// Within [`SPARSE_LIMIT`].
    pub shape: [usize; 2],
    /// How many the file says that it lists.
    pub entries: usize,
}

impl Banner {
    /// `None` for a blank line or a comment.
    pub fn parse(words: &mut Words) -> Result<Option<Self>, String> {
        if words.has_word() {
            return Err(format!("this is not a Matrix Market file, which starts with a line like {BANNER}"));
        }
        while let [b'%', rest @ ..] = words.rest {
            words.rest = rest;
        }
        words.skip_blanks();
        match words.rest.split_at_checked("MatrixMarket".len()) {
            Some((name, rest)) if name.eq_ignore_ascii_case(b"MatrixMarket") => words.rest = rest,
            _ => return Ok(None),
        }
        choose(words, "object", &[("matrix", ())])?;
        let format =
            choose(words, "format", &[("coordinate", Format::Coordinate), ("array", Format::Array)])?;
        let fields = [
            ("real", Some(Field::Real)),
            ("double", Some(Field::Real)),
            ("integer", Some(Field::Integer)),
            ("unsigned-integer", Some(Field::Integer)),
            ("pattern", Some(Field::Pattern)),
            ("complex", None),
        ];
        let field = choose(words, "field", &fields)?
            .ok_or("the matrix is complex, and only real, integer and pattern matrices can be read")?;
        let symmetries = [
            ("general", Symmetry::General),
            ("symmetric", Symmetry::Symmetric),
            ("skew-symmetric", Symmetry::Skew),
            ("hermitian", Symmetry::Symmetric),
        ];
        let symmetry = choose(words, "symmetry", &symmetries)?;
        if (format, field) == (Format::Array, Field::Pattern) {
            return Err("an array cannot be a pattern: it has values and no places".into());
        }
        require_end(words, "the banner")?;
        Ok(Some(Self { format, field, symmetry }))
    }

    pub fn missing() -> String {
        format!("the file ends without a Matrix Market banner, such as {BANNER}")
    }
}

fn choose<V: Copy>(words: &mut Words, what: &str, choices: &[(&str, V)]) -> Result<V, String> {
    let word = words.word();
    let found = choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names = choices.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
        let word = if word.is_empty() { "missing".into() } else { quoted(word) };
        format!("the banner's {what} is {word}; expected one of: {names}")
    })
}

fn require_end(words: &mut Words, after: &str) -> Result<(), String> {
    match words.word() {
        [] => Ok(()),
        word => Err(format!("unexpected {} after {after}", quoted(word))),
    }
}

impl Header {
    pub fn parse(banner: Banner, words: &mut Words) -> Result<Self, String> {
        let shape @ [rows, columns] = [count(words, "rows")?, count(words, "columns")?];
        let entries = match (banner.format, banner.symmetry) {
            (Format::Coordinate, _) => count(words, "entries")?,
            (Format::Array, Symmetry::General) => rows.saturating_mul(columns),
            (Format::Array, Symmetry::Symmetric) => rows.saturating_mul(rows + 1) / 2,
            (Format::Array, Symmetry::Skew) => rows.saturating_mul(rows.saturating_sub(1)) / 2,
        };
        require_end(
            words,
            if banner.format == Format::Array { "an array's rows and columns" } else { "the sizes" },
        )?;
        if banner.symmetry != Symmetry::General && rows != columns {
            return Err(format!(
                "a symmetric or skew-symmetric matrix is square, and this is {rows} × {columns}"
            ));
        }
        Ok(Self { banner, shape, entries })
    }
}

fn count(words: &mut Words, what: &str) -> Result<usize, String> {
    let word = words.word();
    match whole_number(word) {
        Some(count) if count > SPARSE_LIMIT as i128 => {
            Err(format!("{count} {what} are more than the limit of {SPARSE_LIMIT}"))
        }
        Some(count @ 0..) => Ok(count as usize),
        _ if word.is_empty() => Err(format!("the line of sizes lacks the number of {what}")),
        _ => Err(format!("expected the number of {what}, found {}", quoted(word))),
    }
}
