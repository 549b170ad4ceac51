//! A frame's second line: free text, in which `cell: …` and extended XYZ's `key=value` mean something.

use super::{SIDES, number, shown};
use anyhow::{Context, Error, Result, bail, ensure};
use std::str::FromStr;

/// A right angle that has been through a cosine is off by less than this.
const ROUNDING: f64 = 1e-12;

pub struct Comment {
    pub sides: Option<[f64; 3]>,
    pub columns: Columns,
}

pub struct Columns {
    pub species: Option<usize>,
    /// The first of three, as are the next two.
    pub position: usize,
    pub velocity: Option<usize>,
    pub momentum: Option<usize>,
    pub mass: Option<usize>,
    /// Plain XYZ does not say.
    pub count: Option<usize>,
}

impl FromStr for Comment {
    type Err = Error;

    fn from_str(mut rest: &str) -> Result<Self> {
        let mut columns = Columns {
            species: Some(0),
            position: 1,
            velocity: None,
            momentum: None,
            mass: None,
            count: None,
        };
        let (mut sides, mut periodic) = (None, true);
        while let Some((before, after)) = rest.find(['=', ':']).map(|at| rest.split_at(at)) {
            let key = before.trim_end().rsplit(|c: char| c.is_whitespace() || "#,;(".contains(c)).next();
            let key = key.unwrap_or_default().trim_matches('"').to_ascii_lowercase();
            let mut cell = None;
            rest = &after[1..];
            if after.starts_with('=') {
                let value;
                (value, rest) = split_value(rest);
                match key.as_str() {
                    "lattice" => cell = Some(lattice(value)?),
                    "properties" => columns = properties(value)?,
                    "pbc" => periodic = !items(value).any(|flag| flag.starts_with(['F', 'f', '0'])),
                    _ => {}
                }
            } else if key == "cell" {
                let words = rest.split_whitespace().map(|word| word.trim_end_matches([',', ';']));
                let first =
                    words.clone().next().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
                let numbers: Vec<_> = words.map_while(number).collect();
                cell = (first.is_some() || !numbers.is_empty()).then_some(numbers);
            }
            // Programs write zeros for no cell.
            if let Some(numbers) = cell.filter(|numbers| numbers[..] != [0.0; 9]) {
                let found = box_sides(&numbers)?;
                ensure!(*sides.get_or_insert(found) == found, "the line gives two different cells");
            }
        }
        Ok(Self { sides: sides.filter(|_| periodic), columns })
    }
}

/// A value, without its quotes, and the text after it.
fn split_value(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (open, close) = [("\"", "\""), ("'", "'"), ("{", "}"), ("[[", "]]"), ("[ [", "] ]"), ("[", "]")]
        .into_iter()
        .find(|(open, _)| text.starts_with(open))
        .unwrap_or_default();
    let inside = &text[open.len()..];
    let closed = inside.match_indices(close).find(|&(at, _)| !inside[..at].ends_with('\\'));
    match closed.filter(|_| !open.is_empty()) {
        Some((at, _)) => (&inside[..at], &inside[at + close.len()..]),
        None => text.split_once(char::is_whitespace).unwrap_or((text, "")),
    }
}

fn items(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|item| !item.is_empty())
}

fn lattice(value: &str) -> Result<Vec<f64>> {
    let numbers = items(value).map(number).collect::<Option<Vec<_>>>();
    numbers
        .filter(|numbers| matches!(numbers.len(), 3 | 9))
        .with_context(|| format!("expected nine numbers in quotes after Lattice=, found {}", shown(value)))
}

/// From three lengths, those and three angles in degrees, or three vectors.
fn box_sides(numbers: &[f64]) -> Result<[f64; 3]> {
    let zero = |parts: [f64; 2], side: f64| parts.iter().all(|part| part.abs() <= ROUNDING * side.abs());
    let sides = match *numbers {
        [a, b, c] => [a, b, c],
        [a, b, c, ref angles @ ..] if angles.len() == 3 => {
            let right = angles.iter().all(|angle| (angle / 90.0 - 1.0).abs() <= ROUNDING);
            ensure!(
                right,
                "the cell is not orthogonal: its angles are {angles:?}, and only 90° is supported"
            );
            [a, b, c]
        }
        [a, ay, az, bx, b, bz, cx, cy, c] => {
            ensure!(
                zero([ay, az], a) && zero([bx, bz], b) && zero([cx, cy], c),
                "the cell is not orthogonal with its vectors along x, y and z, and no other is supported"
            );
            [a, b, c].map(f64::abs)
        }
        _ => bail!("expected three lengths after `cell:`, found {} numbers", numbers.len()),
    };
    ensure!(
        sides.iter().all(|side| SIDES.contains(side)),
        "the cell's sides are {sides:?}, and each must be from {:e} to {:e}",
        SIDES.start(),
        SIDES.end()
    );
    Ok(sides)
}

/// `name:type:columns`, once for each property.
fn properties(value: &str) -> Result<Columns> {
    let fields: Vec<_> = value.split(':').collect();
    let (mut species, mut atomic_number, mut position, mut count) = (None, None, None, 0);
    let (mut label, mut velocity, mut momentum, mut mass) = (None, None, None, None);
    for property in fields.chunks(3) {
        let width = property.get(2).and_then(|width| width.parse::<u16>().ok()).filter(|&width| width > 0);
        let width = width.with_context(|| {
            format!("expected name:type:columns in Properties, found {}", shown(&property.join(":")))
        })?;
        match property[0].to_ascii_lowercase().as_str() {
            "species" | "element" | "symbols" => species = Some(count),
            "z" | "numbers" => atomic_number = Some(count),
            "label" if width == 1 => label = Some(count),
            "velo" | "vel" | "velocity" | "velocities" if width == 3 => velocity = Some(count),
            "momenta" if width == 3 => momentum = Some(count),
            "mass" | "masses" => mass = Some(count),
            "pos" | "positions" => {
                ensure!(width == 3 && position.is_none(), "Properties must have one pos, of 3 columns");
                position = Some(count);
            }
            _ => {}
        }
        count += usize::from(width);
    }
    let position = position.context("Properties has no pos:R:3")?;
    // Only our own trajectories keep their species as labels.
    let label = label.filter(|_| value == "species:S:1:pos:R:3:velo:R:3:label:S:1");
    Ok(Columns {
        species: label.or(species).or(atomic_number),
        position,
        velocity,
        momentum,
        mass,
        count: Some(count),
    })
}
