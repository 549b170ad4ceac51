//! Reads a file once from front to back, parsing some chunks on all threads while it reads the next.

use super::MtxElement;
use super::entries::{Parsed, Place};
use super::header::{Banner, Field, Format, Header};
use super::text::{Chunk, Text, failure};
use super::words::Words;
use crate::sparse::Entry;
use crate::{Error, Result, host_memory};
use rayon::prelude::*;
use std::path::Path;

const CHUNKS_FOR_EACH_THREAD: usize = 4;

type Take<'a, T> = dyn FnMut(&[&[Entry<T>]]) -> Result<()> + Send + 'a;

/// A file that has been read as far as its line of sizes.
pub(super) struct Reader<'a> {
    pub path: &'a Path,
    pub header: Header,
    text: Text,
    /// The rest of the header's chunk.
    first: Chunk,
    lines: usize,
}

impl<'a> Reader<'a> {
    pub fn open<T: MtxElement>(path: &'a Path) -> Result<Self> {
        // For the chunks and their entries, and the threads' stacks.
        host_memory::require_room(
            (CHUNKS_FOR_EACH_THREAD * std::thread::available_parallelism().map_or(1, usize::from)) << 21,
        )?;
        let mut text = Text::open(path).map_err(|error| Error::io("read", path, error))?;
        let (mut first, mut banner, mut lines) = (Chunk::default(), None, 0);
        loop {
            text.read(&mut first);
            if let Some(what) = (lines == 0).then(|| crate::files::other_format(first.start())).flatten() {
                return Err(Error::file(path, None, what));
            }
            let mut words = Words::new(first.bytes());
            while !words.rest.is_empty() {
                lines += 1;
                let refuse = |reason| Error::file(path, Some(lines), reason);
                match banner {
                    None => banner = Banner::parse(&mut words).and_then(held_by::<T>).map_err(refuse)?,
                    Some(banner) if words.has_word() => {
                        let header = Header::parse(banner, &mut words).map_err(refuse)?;
                        words.next_line();
                        first.keep_last(words.rest.len());
                        return Ok(Self { path, header, text, first, lines });
                    }
                    Some(_) => {}
                }
                words.next_line();
            }
            if let Some(end) = first.end.take() {
                end.map_err(|error| failure(path, lines + 1, error))?;
                let reason =
                    banner.map_or_else(Banner::missing, |_| "the file ends before its line of sizes".into());
                return Err(Error::file(path, Some(lines.max(1)), reason));
            }
        }
    }

    /// An error at the line of sizes.
    pub fn refuse(&self, reason: String) -> Error {
        Error::file(self.path, Some(self.lines), reason)
    }

    /// Gives `take` all the entries in the file's order, several runs at a time. The zeros of an
    /// array are among them only if `with_zeros`.
    ///
    /// It holds back, and returns with their lines, those of a symmetric file that are not in the triangle
    /// of its first.
    pub fn read<T: MtxElement>(self, with_zeros: bool, take: &mut Take<T>) -> Result<Vec<(Entry<T>, usize)>> {
        let Self { path, header, mut text, first, lines } = self;
        let place = Place::top_of(0, &header);
        let mut progress = Progress {
            path,
            header,
            with_zeros,
            lines,
            listed: 0,
            place,
            parsed: Vec::new(),
            above: None,
            strays: Vec::new(),
        };
        let (mut current, mut next) = (vec![first], Vec::new());
        loop {
            let last = current.last().is_some_and(|chunk| chunk.end.is_some());
            let read_ahead = || {
                if !last {
                    read_chunks(&mut text, &mut next);
                }
            };
            rayon::join(read_ahead, || take(&progress.parse(&mut current)?)).1?;
            if last {
                return progress.require_all().map(|()| progress.strays);
            }
            std::mem::swap(&mut current, &mut next);
        }
    }
}

fn held_by<T: MtxElement>(banner: Option<Banner>) -> Result<Option<Banner>, String> {
    match banner {
        Some(Banner { field: Field::Real, .. }) if T::IS_INTEGER => {
            Err(format!("the matrix is real, and cannot be read as {}", std::any::type_name::<T>()))
        }
        _ => Ok(banner),
    }
}

fn read_chunks(text: &mut Text, chunks: &mut Vec<Chunk>) {
    chunks.resize_with(CHUNKS_FOR_EACH_THREAD * rayon::current_num_threads(), Chunk::default);
    for at in 0..chunks.len() {
        text.read(&mut chunks[at]);
        if chunks[at].end.is_some() {
            return chunks.truncate(at + 1);
        }
    }
}

struct Progress<'a, T> {
    path: &'a Path,
    header: Header,
    with_zeros: bool,
    lines: usize,
    listed: usize,
    place: Place,
    parsed: Vec<Parsed<T>>,
    /// Whether a symmetric file lists its upper triangle.
    above: Option<bool>,
    strays: Vec<(Entry<T>, usize)>,
}

impl<T: MtxElement> Progress<'_, T> {
    /// The entries of the next chunks, or the first thing that is wrong with them.
    fn parse(&mut self, chunks: &mut [Chunk]) -> Result<Vec<&[Entry<T>]>> {
        let (header, with_zeros, known) = (&self.header, self.with_zeros, self.above);
        self.parsed.resize_with(chunks.len(), Parsed::new);
        let jobs = self.parsed.par_iter_mut().zip(&*chunks).with_max_len(1);
        jobs.for_each(|(parsed, chunk)| parsed.parse(chunk.bytes(), header, usize::MAX, known));

        let mut arrays = Vec::new();
        for (parsed, chunk) in self.parsed.iter_mut().zip(chunks) {
            let room = header.entries - self.listed;
            self.above = self.above.or(parsed.first_is_above);
            let guessed_wrong =
                known.is_none() && parsed.first_is_above.is_some_and(|own| Some(own) != self.above);
            if parsed.listed > room || guessed_wrong {
                // Again, to find the line or the strays.
                parsed.parse(chunk.bytes(), header, room, self.above);
            }
            let strays = parsed.strays.iter().map(|&(entry, line)| (entry, self.lines + line + 1));
            host_memory::extend(&mut self.strays, strays)?;
            self.listed += parsed.listed;
            self.lines += parsed.lines;
            if let Some(reason) = &parsed.error {
                return Err(Error::file(self.path, Some(self.lines + 1), reason));
            }
            if let Some(Err(error)) = chunk.end.take() {
                return Err(failure(self.path, self.lines + 1, error));
            }
            if header.banner.format == Format::Array {
                let place = self.place;
                self.place.advance(header, parsed.listed);
                arrays.push((parsed, place));
            }
        }
        arrays.into_par_iter().for_each(|(parsed, place)| {
            parsed.place_values(header, place);
            if !with_zeros {
                parsed.entries.retain(|&(.., value)| value != T::ZERO);
            }
        });
        Ok(self.parsed.iter().map(|parsed| &parsed.entries[..]).collect())
    }

    fn require_all(&self) -> Result<()> {
        let (listed, entries) = (self.listed, self.header.entries);
        if listed == entries {
            return Ok(());
        }
        let reason = format!("the file ends after {listed} of the {entries} entries that its header gives");
        Err(Error::file(self.path, Some(self.lines), reason))
    }
}
