//! The entries in one chunk of lines.

use super::MtxElement;
use super::header::{Field, Format, Header, Symmetry};
use super::number::{short_digits, whole_number};
use super::words::{Words, quoted};
use crate::sparse::Entry;
use std::any::type_name;

pub(super) struct Parsed<T> {
    /// `(row, column, value)` from 0, with the mirror images that the file leaves out.
    pub entries: Vec<Entry<T>>,
    /// Those that a symmetric file lists in its unusual triangle, with their lines in the chunk from 0.
    pub strays: Vec<(Entry<T>, usize)>,
    /// Whether the first entry off the diagonal of a symmetric file lies above it.
    pub first_is_above: Option<bool>,
    /// Those of an array, whose places depend on the chunks before.
    values: Vec<T>,
    /// How many entries the text lists.
    pub listed: usize,
    /// How many lines were good.
    pub lines: usize,
    /// What is wrong with the next line.
    pub error: Option<String>,
}

impl<T: MtxElement> Parsed<T> {
    pub fn new() -> Self {
        let (entries, strays, values) = Default::default();
        Self { entries, strays, first_is_above: None, values, listed: 0, lines: 0, error: None }
    }

    /// Reads `text`, which may list no more entries than there is `room` for. A symmetric file's usual
    /// triangle is `above` the diagonal or below it; if that is not known yet, the chunk's first entry says.
    pub fn parse(&mut self, text: &[u8], header: &Header, room: usize, mut above: Option<bool>) {
        // Locals, since the chunks of other threads share this one's cache line.
        let (mut entries, mut values) = (std::mem::take(&mut self.entries), std::mem::take(&mut self.values));
        entries.clear();
        values.clear();
        let (mut words, mut listed) = (Words::new(text), 0);
        let (mut strays, mut first_is_above) = (Vec::new(), None);
        // A pattern's entries are 1 however often they come.
        let can_clash = header.banner.symmetry != Symmetry::General && header.banner.field != Field::Pattern;
        let mut parse_lines = || {
            while !words.rest.is_empty() {
                if words.has_word() {
                    if listed == room {
                        return Err(format!(
                            "there are more entries than the {} that the header gives",
                            header.entries
                        ));
                    }
                    match header.banner.format {
                        Format::Coordinate => {
                            let entry @ (row, column, _) = entry(&mut words, header)?;
                            let is_above = (can_clash && row != column).then_some(row < column);
                            (first_is_above, above) = (first_is_above.or(is_above), above.or(is_above));
                            match is_above {
                                Some(_) if is_above != above => strays.push((entry, words.lines)),
                                _ => put(&mut entries, header, entry),
                            }
                        }
                        Format::Array => values.push(last_value(&mut words, header)?),
                    }
                    listed += 1;
                }
                words.next_line();
            }
            Ok(())
        };
        let error = parse_lines().err();
        *self = Self { entries, strays, first_is_above, values, listed, lines: words.lines, error };
    }

    /// Makes entries of an array's values, the first of which is at `place`.
    pub fn place_values(&mut self, header: &Header, mut place: Place) {
        let mut entries = std::mem::take(&mut self.entries);
        for &value in &self.values {
            put(&mut entries, header, (place.row as u32, place.column as u32, value));
            place.advance(header, 1);
        }
        self.entries = entries;
    }
}

#[inline(always)]
pub(super) fn put<T: MtxElement>(
    entries: &mut Vec<Entry<T>>,
    header: &Header,
    (row, column, value): Entry<T>,
) {
    entries.push((row, column, value));
    match header.banner.symmetry {
        Symmetry::Symmetric if row != column => entries.push((column, row, value)),
        Symmetry::Skew if row != column => entries.extend(value.negated().map(|value| (column, row, value))),
        _ => {}
    }
}

#[inline(always)]
fn entry<T: MtxElement>(words: &mut Words, header: &Header) -> Result<Entry<T>, String> {
    let (row, column) = (index(words, "row", header.shape[0])?, index(words, "column", header.shape[1])?);
    let value = last_value(words, header)?;
    if header.banner.symmetry == Symmetry::Skew && row == column && value != T::ZERO {
        return Err(format!("the diagonal of a skew-symmetric matrix is 0, and this entry is {value}"));
    }
    Ok((row, column, value))
}

#[inline(always)]
fn index(words: &mut Words, axis: &str, extent: usize) -> Result<u32, String> {
    let inside = |&(index, _): &(u32, usize)| (1..=extent).contains(&(index as usize));
    match words.take(|text| short_digits(text).filter(inside)) {
        Some(index) => Ok(index - 1),
        None => unusual_index(words.word(), axis, extent),
    }
}

#[cold]
fn unusual_index(word: &[u8], axis: &str, extent: usize) -> Result<u32, String> {
    match whole_number(word) {
        Some(index) if (1..=extent as i128).contains(&index) => Ok(index as u32 - 1),
        Some(0) => Err(format!("there is no {axis} 0: Matrix Market counts from 1")),
        Some(index) => Err(format!("{axis} {index} is outside the matrix, which has {extent} {axis}s")),
        None if word.is_empty() => Err(format!("the entry lacks its {axis}")),
        None => Err(format!("expected the number of a {axis}, found {}", quoted(word))),
    }
}

/// The value that ends a line.
#[inline(always)]
fn last_value<T: MtxElement>(words: &mut Words, header: &Header) -> Result<T, String> {
    let value = match header.banner.field {
        Field::Pattern => T::ONE,
        Field::Real | Field::Integer => match words.take(T::parse_start) {
            Some(value) => value,
            None => unusual_value(words.word())?,
        },
    };
    if words.has_word() {
        return Err(surplus(words.word(), header));
    }
    if header.banner.symmetry == Symmetry::Skew && value.negated().is_none() {
        return Err(format!(
            "the matrix is skew-symmetric, and {} cannot hold minus {value}",
            type_name::<T>()
        ));
    }
    Ok(value)
}

#[cold]
fn unusual_value<T: MtxElement>(word: &[u8]) -> Result<T, String> {
    T::parse(word).ok_or_else(|| match word {
        [] => "the entry lacks its value".into(),
        _ if word.contains(&b',') => {
            format!("{} is not a number: use a decimal point, and no commas", quoted(word))
        }
        _ => format!("{} is not a number that {} holds", quoted(word), type_name::<T>()),
    })
}

#[cold]
fn surplus(word: &[u8], header: &Header) -> String {
    let expected = match (header.banner.format, header.banner.field) {
        (Format::Array, _) => "an array has one value on each line",
        (_, Field::Pattern) => "an entry of a pattern is a row and a column",
        _ => "an entry is a row, a column and a value",
    };
    format!("unexpected {}: {expected}", quoted(word))
}

/// Where an array's next value goes: down each column, or down its part in the lower triangle.
#[derive(Clone, Copy)]
pub(super) struct Place {
    row: usize,
    column: usize,
}

impl Place {
    pub fn top_of(column: usize, header: &Header) -> Self {
        let row = match header.banner.symmetry {
            Symmetry::General => 0,
            Symmetry::Symmetric => column,
            Symmetry::Skew => column + 1,
        };
        Self { row, column }
    }

    /// The array has at least this many more values.
    #[inline]
    pub fn advance(&mut self, header: &Header, mut values: usize) {
        while values > 0 && self.row + values >= header.shape[0] {
            values -= header.shape[0] - self.row;
            *self = Self::top_of(self.column + 1, header);
        }
        self.row += values;
    }
}
