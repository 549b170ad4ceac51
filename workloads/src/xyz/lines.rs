//! Numbered lines of text, with any system's line ends.

use anyhow::{Result, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{BufRead, BufReader, Read};

/// So that a file of another kind is refused, and not read into memory.
const LONGEST: usize = 1 << 20;

pub struct Lines<R> {
    source: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: String,
    number: usize,
    /// Whether the last line ended with `\r`, so that a `\n` next is part of that end.
    after_return: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
        Self { source: BufReader::new(text), line: String::new(), number: 0, after_return: false }
    }

    /// Of the last line that was read, from 1.
    pub fn number(&self) -> usize {
        self.number.max(1)
    }

    pub fn next(&mut self) -> Result<Option<&str>> {
        Ok(self.advance()?.then_some(&self.line))
    }

    /// The next line that is neither blank nor starts with `#`.
    pub fn next_filled(&mut self) -> Result<Option<&str>> {
        while self.advance()? {
            if self.line.trim_start().starts_with(|letter| letter != '#') {
                return Ok(Some(&self.line));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<bool> {
        if self.source.fill_buf()?.starts_with(b"\n") && self.after_return {
            self.source.consume(1);
        }
        if self.source.fill_buf()?.is_empty() {
            return Ok(false);
        }
        self.number += 1;
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        loop {
            let buffered = self.source.fill_buf()?;
            let end = buffered.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            bytes.extend_from_slice(&buffered[..end.unwrap_or(buffered.len())]);
            ensure!(bytes.len() <= LONGEST, "the line has over {LONGEST} bytes, so this is not an XYZ file");
            self.after_return = end.is_some_and(|end| buffered[end] == b'\r');
            let used = end.map_or(buffered.len(), |end| end + 1);
            self.source.consume(used);
            if end.is_some() || used == 0 {
                break;
            }
        }
        // A comment may be in any encoding.
        self.line =
            String::from_utf8(bytes).unwrap_or_else(|text| String::from_utf8_lossy(text.as_bytes()).into());
        Ok(true)
    }
}
