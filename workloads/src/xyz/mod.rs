//! XYZ and extended XYZ files. A frame is the number of atoms, a comment line, and a line for each atom.

mod comment;
mod elements;
mod lines;

use anyhow::{Context, Result, bail, ensure};
use comment::{Columns, Comment};
use lines::Lines;
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::path::Path;

/// Neighbour lists hold 32-bit indices.
pub const MOST_ATOMS: usize = i32::MAX as usize;

/// Beyond this an f64 no longer tells places apart that are a ten-thousandth of σ from each other.
const FURTHEST: f64 = 1e12;

/// The sides that a box may have.
pub const SIDES: RangeInclusive<f64> = 1e-2..=FURTHEST;

#[derive(Default)]
pub struct Frame {
    pub species: Vec<String>,
    pub positions: Vec<[f64; 3]>,
    /// Empty if it has none.
    pub velocities: Vec<[f64; 3]>,
    /// Whether it has momenta, and no masses to divide them by.
    pub has_bare_momenta: bool,
    /// Of the box, if there is one and it repeats along every axis.
    pub sides: Option<[f64; 3]>,
    pub comment_line: usize,
    /// The line of each atom.
    pub lines: Vec<usize>,
}

/// Reads the frame of this number, or the last.
pub fn read(path: &Path, wanted: Option<usize>) -> Result<Frame> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut file = io::BufReader::new(file);
    let start =
        io::BufRead::fill_buf(&mut file).with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(kind) = infer::get(start).filter(|kind| kind.matcher_type() == infer::MatcherType::Archive) {
        bail!("{}: this is a .{} file, not text; unpack it first", path.display(), kind.extension());
    }
    read_from(file, &path.display().to_string(), wanted)
}

/// Errors start with `name` and the line.
pub fn read_from(source: impl Read, name: &str, wanted: Option<usize>) -> Result<Frame> {
    let mut lines = Lines::new(source);
    read_frames(&mut lines, wanted).with_context(|| format!("{name}, line {}", lines.number()))
}

fn read_frames(lines: &mut Lines<impl Read>, wanted: Option<usize>) -> Result<Frame> {
    let (mut frame, mut count) = (Frame::default(), 0);
    while let Some(header) = lines.next_filled()? {
        let atoms = atom_count(header, frame.positions.len())?;
        frame = Frame::default();
        read_frame(lines, atoms, &mut frame)?;
        if wanted == Some(count) {
            return Ok(frame);
        }
        count += 1;
    }
    ensure!(count > 0, "the file is empty");
    if let Some(wanted) = wanted {
        bail!("there is no frame {wanted}: the last is {}, counting from 0", count - 1);
    }
    Ok(frame)
}

fn atom_count(header: &str, atoms_before: usize) -> Result<usize> {
    let mut words = header.split_whitespace();
    let digits = words.next().filter(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
    // Words may follow, but with numbers after it this is an atom whose species is a number.
    let Some(digits) = digits.filter(|_| words.next().and_then(number).is_none()) else {
        let found = shown(header);
        ensure!(atoms_before > 0, "expected the number of atoms, found {found}");
        bail!("expected the end of the file or a new frame after {atoms_before} atoms, found {found}");
    };
    let atoms = digits.parse().ok().filter(|atoms| (1..=MOST_ATOMS).contains(atoms));
    atoms.with_context(|| format!("a frame has from 1 to {MOST_ATOMS} atoms, not {}", shown(digits)))
}

/// The count is not trusted: memory grows only with the lines that are really there.
fn read_frame(lines: &mut Lines<impl Read>, atoms: usize, frame: &mut Frame) -> Result<()> {
    let Comment { sides, columns } =
        lines.next()?.context("the file ends before the comment line")?.parse()?;
    (frame.sides, frame.comment_line) = (sides, lines.number());
    let Columns { species, position, velocity, momentum, mass, mut count } = columns;
    frame.has_bare_momenta = velocity.is_none() && momentum.is_some() && mass.is_none();
    for atom in 0..atoms {
        let line =
            lines.next_filled()?.with_context(|| format!("the file ends after {atom} of {atoms} atoms"))?;
        let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        // A column that is missing from one line would shift the others.
        let expected = *count.get_or_insert(words.len().max(4));
        ensure!(
            words.len() == expected,
            "expected {expected} columns for atom {} of {atoms}, found {} in {}",
            atom + 1,
            words.len(),
            shown(line)
        );
        let vector = |what, first: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| bounded(what, words[first + axis]));
            Ok::<_, anyhow::Error>([x?, y?, z?])
        };
        frame.positions.push(vector("coordinate", position)?);
        if let Some(velocity) = velocity {
            frame.velocities.push(vector("velocity", velocity)?);
        } else if let Some((momentum, mass)) = momentum.zip(mass) {
            let mass = bounded("mass", words[mass])?;
            ensure!(mass > 0.0, "a mass is above 0, not {mass}");
            frame.velocities.push(vector("momentum", momentum)?.map(|part| part / mass));
        }
        frame.species.push(species.map_or("X", |column| words[column]).into());
        frame.lines.push(lines.number());
    }
    Ok(())
}

fn bounded(what: &str, word: &str) -> Result<f64> {
    let value = number(word).with_context(|| format!("expected a {what}, found {}", shown(word)))?;
    ensure!(value.abs() <= FURTHEST, "a {what} is from -{FURTHEST:e} to {FURTHEST:e}, not {}", shown(word));
    Ok(value)
}

/// Fortran's `1.5D0` too.
fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace(['D', 'd'], "e").parse()).ok()
}

/// Text of the file, made fit for a message.
fn shown(text: &str) -> String {
    let mut letters = text.trim().chars();
    let start: String = letters.by_ref().take(60).collect();
    format!("`{}{}`", start.escape_debug(), if letters.next().is_some() { "…" } else { "" })
}

/// Writes a frame of extended XYZ, with numbers that read back exactly. `notes` are `key=value` pairs.
///
/// Without `species` the atoms are argon. Other programs take only elements, so if any species is none,
/// all are also given as they are, in a last column.
pub fn write_frame(
    file: &mut dyn Write,
    [a, b, c]: [f64; 3],
    notes: &str,
    species: &[String],
    positions: &[[f64; 3]],
    velocities: &[[f64; 3]],
) -> io::Result<()> {
    let labelled = species.iter().any(|name| elements::symbol(name) != name);
    let label = if labelled { ":label:S:1" } else { "" };
    writeln!(file, "{}", positions.len())?;
    writeln!(
        file,
        r#"Lattice="{a:?} 0.0 0.0 0.0 {b:?} 0.0 0.0 0.0 {c:?}" Properties=species:S:1:pos:R:3:velo:R:3{label} {notes} pbc="T T T""#
    )?;
    let names = species.iter().map(String::as_str).chain(std::iter::repeat("Ar"));
    for ((name, [x, y, z]), [u, v, w]) in names.zip(positions).zip(velocities) {
        let (symbol, [gap, label]) = (elements::symbol(name), if labelled { [" ", name] } else { [""; 2] });
        writeln!(file, "{symbol} {x:?} {y:?} {z:?} {u:?} {v:?} {w:?}{gap}{label}")?;
    }
    Ok(())
}
