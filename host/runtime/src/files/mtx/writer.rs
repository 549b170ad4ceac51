//! Writes a file whose lines are printed on all threads.

use super::MtxElement;
use crate::{Result, replace_file};
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

const LINES_AT_A_TIME: usize = 1 << 15;

/// Appends the lines of some entries, of which there is at least one.
type Print<'a> = dyn Fn(Range<usize>, &mut Vec<u8>) + Sync + 'a;

pub(super) fn save<T: MtxElement>(
    path: &Path,
    format: &str,
    sizes: &str,
    entries: usize,
    print: &Print,
) -> Result<()> {
    let field = if T::IS_INTEGER { "integer" } else { "real" };
    let header = format!("%%MatrixMarket matrix {format} {field} general\n{sizes}\n");
    replace_file(path, |file| {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            return write(file, &header, entries, print);
        }
        let mut compressed = GzEncoder::new(file, Compression::fast());
        write(&mut compressed, &header, entries, print)?;
        compressed.try_finish()
    })
}

fn write(file: &mut dyn Write, header: &str, entries: usize, print: &Print) -> io::Result<()> {
    file.write_all(header.as_bytes())?;
    let starts: Vec<_> = (0..entries).step_by(LINES_AT_A_TIME).collect();
    for starts in starts.chunks(rayon::current_num_threads()) {
        let text_from = |&start: &usize| {
            let mut text = Vec::new();
            print(start..entries.min(start + LINES_AT_A_TIME), &mut text);
            text
        };
        let texts: Vec<_> = starts.par_iter().map(text_from).collect();
        texts.iter().try_for_each(|text| file.write_all(text))?;
    }
    Ok(())
}
