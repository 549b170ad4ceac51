//! Cuts a PTX module into its top-level declarations.

use crate::error::{Error, Result};

/// A PTX module without its comments.
pub struct Module {
    /// The ISA version, as (major, minor).
    pub version: (u32, u32),
    pub items: Vec<Item>,
}

/// One top-level declaration or definition.
pub struct Item {
    pub kind: Kind,
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Entry,
    Function,
    Prototype,
    Variable,
}

impl Module {
    pub fn parse(ptx: &str) -> Result<Self> {
        let ptx = without_comments(ptx);
        let mut version = None;
        let mut items = Vec::new();
        let mut rest = ptx.trim_start();
        while !rest.is_empty() {
            let line = rest.lines().next().unwrap_or(rest);
            let length = match line.split_whitespace().collect::<Vec<_>>()[..] {
                [".version", number] => {
                    version = parse_version(number);
                    line.len()
                }
                [".target" | ".address_size" | ".file", ..] => line.len(),
                _ => {
                    let length = item_length(rest).ok_or_else(|| malformed(line))?;
                    items.push(Item::new(&rest[..length]).ok_or_else(|| malformed(line))?);
                    length
                }
            };
            rest = rest[length..].trim_start();
        }
        let version = version.ok_or_else(|| malformed(".version"))?;
        Ok(Self { version, items })
    }
}

impl Item {
    fn new(text: &str) -> Option<Self> {
        // A function's name follows its result, which is in parentheses.
        let mut depth = 0;
        let mut head = Vec::new();
        let mut name = None;
        for piece in text.split_inclusive(['(', ')']) {
            if depth == 0 {
                name = words(piece).inspect(|word| head.push(*word)).find(|word| is_name(word));
            }
            if name.is_some() {
                break;
            }
            depth += i32::from(piece.ends_with('(')) - i32::from(piece.ends_with(')'));
        }
        let kind = match (head.contains(&".entry"), head.contains(&".func"), text.ends_with('}')) {
            (true, _, true) => Kind::Entry,
            (_, true, true) => Kind::Function,
            (false, false, _) => Kind::Variable,
            _ => Kind::Prototype,
        };
        Some(Self { kind, name: name?.to_owned(), text: text.to_owned() })
    }

    /// The size of a function's `.local .align 8 .b8 name[size];`.
    pub fn local_bytes(&self) -> usize {
        let size =
            |line: &str| line.trim_start().strip_prefix(".local")?.split(['[', ']']).nth(1)?.parse().ok();
        self.text.lines().find_map(size).unwrap_or(0)
    }

    /// Every word that could name another item.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        words(&self.text).filter(|word| is_name(word))
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%.".contains(c)).filter(|word| !word.is_empty())
}

fn is_name(word: &str) -> bool {
    !word.contains('.') && !word.starts_with(|c: char| c.is_ascii_digit())
}

/// An item ends at a semicolon outside braces, or with its body. An initialiser is not a body.
fn item_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut initialised = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'=' if depth == 0 => initialised = true,
            b'{' => depth += 1,
            b'}' if depth == 1 && !initialised => return Some(at + 1),
            b'}' => depth -= 1,
            b';' if depth == 0 => return Some(at + 1),
            _ => {}
        }
    }
    None
}

fn without_comments(mut ptx: &str) -> String {
    let mut code = String::with_capacity(ptx.len());
    while let Some((before, after)) = ptx.split_once('/') {
        code.push_str(before);
        ptx = if after.starts_with('/') {
            after.find('\n').map_or("", |end| &after[end..])
        } else if let Some(comment) = after.strip_prefix('*') {
            code.push(' ');
            comment.split_once("*/").map_or("", |(_, rest)| rest)
        } else {
            code.push('/');
            after
        };
    }
    code.push_str(ptx);
    let lines = code.lines().map(str::trim_end).filter(|line| !line.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn parse_version(number: &str) -> Option<(u32, u32)> {
    let (major, minor) = number.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn malformed(place: &str) -> Error {
    Error::Invalid(format!(
        "the compiler's PTX is malformed at `{place}`; check any `asm!` or `global_asm!` near it"
    ))
}
