//! Reading the header of a `.npy` file that may be damaged.
//!
//! npyz allocates whatever length a header claims, multiplies its extents unchecked, and takes
//! exponential time over nested brackets. So it sees only headers that have none of these.

use npyz::NpyHeader;
use std::io::{self, Read};

/// NumPy's own limit.
const MAX_BYTES: usize = 10_000;

/// The header, and how many bytes come before the elements. A bad header is `InvalidData` or
/// `UnexpectedEof`.
pub(super) fn read(file: impl Read) -> io::Result<(NpyHeader, u64)> {
    let mut start = Vec::new();
    file.take(12 + MAX_BYTES as u64).read_to_end(&mut start)?;
    let invalid = |reason| io::Error::new(io::ErrorKind::InvalidData, reason);
    let text = text_of(&start).map_err(invalid)?;
    // Python 2 wrote extents as `2L`.
    for at in text.start + 1..text.end {
        if start[at] == b'L' && start[at - 1].is_ascii_digit() {
            start[at] = b' ';
        }
    }
    screen(&start[text.clone()]).map_err(invalid)?;
    Ok((NpyHeader::from_reader(&start[..text.end])?, text.end as u64))
}

fn text_of(start: &[u8]) -> Result<std::ops::Range<usize>, String> {
    let other = || super::other_format(start).unwrap_or("this is not a .npy file".into());
    let (first, len) = match *start.strip_prefix(b"\x93NUMPY").ok_or_else(other)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        [version @ (0 | 4..), ..] => return Err(format!("version {version} of the format is unknown")),
        _ => return Err("the file ends inside its header".into()),
    };
    if len > MAX_BYTES {
        Err(format!("the header claims to be {len} bytes long, and the limit is {MAX_BYTES}"))
    } else if first + len > start.len() {
        Err("the file ends inside its header".into())
    } else {
        Ok(first..first + len)
    }
}

fn screen(text: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(text);
    let brackets: String = text.matches(['{', '[', '(', ')']).collect();
    let ("{()", Some(extents)) = (&*brackets, text.split(['(', ')']).nth(1)) else {
        return Err("the header does not describe an array of plain numbers".into());
    };
    let mut elements = 1_u64;
    for extent in extents.split(',').map(str::trim).filter(|extent| !extent.is_empty()) {
        let more = extent.parse::<u64>().ok().and_then(|extent| elements.checked_mul(extent.max(1)));
        elements = more.ok_or_else(|| format!("no array has the shape ({extents})"))?;
    }
    Ok(())
}
