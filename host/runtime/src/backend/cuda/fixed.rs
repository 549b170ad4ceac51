//! Compiles a team loop for the shapes of its own arrays.
//!
//! Its lanes divide by those extents and check against them at every step. As constants, which is what
//! they would be in CUDA C++, nearly all of that folds away. The builder marks each place as
//! `mov.b64 %rd2, %rd1 /* 48 fixed */;`, where 48 is the value's offset in the kernel's parameter.

use super::folding;

const MARK: &str = " fixed */;";

/// The instruction up to its source, and the offset.
fn place(line: &str) -> Option<(&str, usize)> {
    let (instruction, offset) = line.strip_suffix(MARK)?.rsplit_once("/* ")?;
    Some((instruction.split_once(',')?.0, offset.parse().ok()?))
}

/// The offsets of the values that `ptx` can be compiled for.
pub(super) fn offsets(ptx: &str) -> Vec<usize> {
    let mut offsets: Vec<_> = ptx.lines().filter_map(|line| Some(place(line)?.1)).collect();
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

/// `ptx` with the `value` at each offset as a constant.
pub(super) fn with_values(ptx: &str, value: impl Fn(usize) -> u64) -> String {
    let line = |line: &str| match place(line) {
        Some((instruction, offset)) => format!("{instruction}, {};\n", value(offset)),
        None => format!("{line}\n"),
    };
    // Other functions have registers of the same names.
    let (before, rest) = ptx.split_at(ptx.find(".entry").unwrap_or(0));
    let (entry, after) = rest.split_at(rest.find("\n}").map_or(rest.len(), |end| end + 1));
    [before, &folding::fold(&entry.lines().map(line).collect::<String>()), after].concat()
}
