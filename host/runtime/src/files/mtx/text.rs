//! A text file, compressed or not, as chunks of whole lines.

use crate::Error;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// A chunk and its entries fit a core's cache.
const CHUNK_BYTES: usize = 256 << 10;
const LONGEST_LINE: usize = 16 << 20;

pub(super) struct Text {
    source: Box<dyn Read + Send>,
    /// What was read past the last chunk's end.
    ahead: Vec<u8>,
}

/// Whole lines, and what ended the file after them, if anything did.
#[derive(Default)]
pub(super) struct Chunk {
    /// Only grows, so that it is not cleared for each read.
    buffer: Vec<u8>,
    len: usize,
    pub end: Option<io::Result<()>>,
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Its first bytes, even if they are no whole line.
    pub fn start(&self) -> &[u8] {
        &self.buffer[..self.buffer.len().min(512)]
    }

    /// Forgets all but the last bytes.
    pub fn keep_last(&mut self, bytes: usize) {
        self.buffer.copy_within(self.len - bytes..self.len, 0);
        self.len = bytes;
    }
}

impl Text {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut magic) = (File::open(path)?, Vec::new());
        (&mut file).take(2).read_to_end(&mut magic)?;
        let compressed = magic == [0x1f, 0x8b];
        let file = io::Cursor::new(magic).chain(file);
        let bytes: Box<dyn Read + Send> =
            if compressed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { source: Box::new(source), ahead: Vec::new() })
    }

    pub fn read(&mut self, chunk: &mut Chunk) {
        let Chunk { buffer, len, end } = chunk;
        (*len, *end) = (self.ahead.len(), None);
        buffer.resize(buffer.len().max(*len), 0);
        buffer[..*len].copy_from_slice(&self.ahead);
        let whole = loop {
            let wanted = *len + CHUNK_BYTES;
            buffer.resize(buffer.len().max(wanted), 0);
            while *len < wanted && end.is_none() {
                match self.source.read(&mut buffer[*len..wanted]) {
                    Ok(0) => *end = Some(Ok(())),
                    Ok(more) => *len += more,
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(error) => *end = Some(Err(error)),
                }
            }
            // A last CR may be half of a CRLF.
            let text = buffer[..*len].strip_suffix(b"\r").unwrap_or(&buffer[..*len]);
            match (&end, text.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'))) {
                (Some(Ok(())), _) => break *len,
                (_, Some(last)) => break last + 1,
                (Some(Err(_)), None) => break 0,
                (None, None) if *len > LONGEST_LINE => {
                    *end =
                        Some(Err(io::Error::new(ErrorKind::InvalidData, "this line is longer than 16 MiB")));
                    break 0;
                }
                (None, None) => {}
            }
        };
        self.ahead.clear();
        self.ahead.extend_from_slice(&buffer[whole..*len]);
        *len = whole;
    }
}

/// Why the file could not be read beyond the start of `line`.
pub(super) fn failure(path: &Path, line: usize, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => Error::file(path, Some(line), "the gzip data ends early"),
        ErrorKind::InvalidInput => {
            Error::file(path, Some(line), format!("the gzip data is damaged: {error}"))
        }
        ErrorKind::InvalidData => Error::file(path, Some(line), error),
        _ => Error::io("read", path, error),
    }
}
