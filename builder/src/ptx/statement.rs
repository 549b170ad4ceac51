//! The statements of a function's body, and what each reads and writes.

use super::parse::words;
use std::collections::HashSet;

/// Stands for all memory that a kernel may write, as if it were one more register.
pub const MEMORY: &str = "[]";

/// The operations that only compute their first operand from the others.
const PURE: &str = "abs add and bfe bfi bfind brev clz cnot copysign cos cvt cvta div ex2 fma lg2 lop3 mad max \
                    min mov mul neg not or popc prmt rcp rem rsqrt selp set setp shf shl shr sin sqrt sub tanh \
                    testp xor";

/// An instruction, a directive, a label, or all of a `{ … }` scope.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// Such as `%p1` or `!%p1`, or empty.
    pub guard: String,
    /// Such as `ld.global.f64`. For a label or a scope it is the whole text.
    pub opcode: String,
    pub operands: Vec<String>,
}

/// What a statement does, if it has no other effect and so can be moved.
#[derive(Clone, Default)]
pub struct Effects {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}

pub fn parse(mut text: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    loop {
        text = text.trim_start();
        if text.is_empty() {
            return statements;
        }
        let first_word = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c)).next();
        let label = first_word.filter(|word| text[word.len()..].starts_with(':'));
        let (statement, rest) = if text.starts_with('{') {
            let (scope, rest) = text.split_at(outside_brackets(text, '}').map_or(text.len(), |at| at + 1));
            (Statement::verbatim(scope), rest)
        } else if let Some(label) = label {
            let (label, rest) = text.split_at(label.len() + 1);
            (Statement::verbatim(label), rest)
        } else {
            let (instruction, rest) = text.split_once(';').unwrap_or((text, ""));
            (Statement::new(instruction), rest)
        };
        statements.push(statement);
        text = rest;
    }
}

/// The first `wanted` at which every bracket has been closed.
fn outside_brackets(text: &str, wanted: char) -> Option<usize> {
    let mut depth = 0;
    text.find(|c| {
        depth += i32::from("{[(".contains(c)) - i32::from("}])".contains(c));
        depth == 0 && c == wanted
    })
}

pub fn registers(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| word.starts_with('%'))
}

/// The registers that have one value wherever they are read.
pub fn written_once<'a>(statements: impl Iterator<Item = &'a Statement>) -> HashSet<String> {
    let (mut once, mut again) = (HashSet::new(), HashSet::new());
    for statement in statements {
        for register in statement.results() {
            if !once.insert(register.clone()) || !statement.guard.is_empty() {
                again.insert(register);
            }
        }
    }
    &once - &again
}

impl Statement {
    /// Parses an instruction without its semicolon.
    pub fn new(text: &str) -> Self {
        let next_word = |text: &str| {
            let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            (word.to_owned(), rest.trim().to_owned())
        };
        let (guard, text) = text.strip_prefix('@').map_or((String::new(), text.to_owned()), next_word);
        let (opcode, list) = next_word(&text);
        let (mut operands, mut list) = (Vec::new(), list.as_str());
        while !list.is_empty() {
            let (operand, rest) = list.split_at(outside_brackets(list, ',').unwrap_or(list.len()));
            operands.push(operand.split_whitespace().collect::<Vec<_>>().join(" "));
            list = rest.get(1..).unwrap_or_default();
        }
        Self { guard, opcode, operands }
    }

    pub fn verbatim(text: &str) -> Self {
        Self { opcode: text.to_owned(), ..Self::default() }
    }

    pub fn label(&self) -> Option<&str> {
        self.opcode.strip_suffix(':')
    }

    pub fn declares(&self) -> bool {
        [".reg", ".local", ".shared"].contains(&self.opcode.as_str())
    }

    /// What a scope holds.
    pub fn inner(&self) -> Option<Vec<Self>> {
        Some(parse(self.opcode.strip_prefix('{')?.strip_suffix('}')?))
    }

    /// Such as `ld`, and empty for a directive.
    pub fn operation(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn has(&self, qualifier: &str) -> bool {
        self.opcode.split('.').skip(1).any(|part| part == qualifier)
    }

    pub fn operand(&self, position: usize) -> &str {
        self.operands.get(position).map_or("", String::as_str)
    }

    /// The registers that it may write.
    pub fn results(&self) -> Vec<String> {
        match self.inner() {
            Some(inner) => inner.iter().flat_map(Self::results).collect(),
            None if self.operation().is_empty() || self.operand(0).starts_with('[') => Vec::new(),
            None => registers(self.operand(0)).map(str::to_owned).collect(),
        }
    }

    pub fn effects(&self) -> Option<Effects> {
        if let Some(inner) = self.inner() {
            let mut all = Effects::default();
            for statement in inner.iter().filter(|statement| !statement.declares()) {
                let Effects { reads, writes } = statement.effects()?;
                all.reads.extend(reads);
                all.writes.extend(writes);
            }
            return Some(all);
        }
        let is_ordered =
            ["volatile", "relaxed", "acquire", "release", "cc"].iter().any(|word| self.has(word));
        let is_constant = ["nc", "param", "const"].iter().any(|word| self.has(word));
        let (reads_memory, writes_memory) = match self.operation() {
            _ if is_ordered => return None,
            "ld" => (!is_constant, false),
            "st" if !is_constant => (true, true),
            operation if PURE.split(' ').any(|pure| pure == operation) => (false, false),
            _ => return None,
        };
        // What a guard may leave as it was is read too.
        let results = usize::from(self.guard.is_empty() && !writes_memory).min(self.operands.len());
        // Inline assembly may give a register any name.
        let names = |operands: &[String]| -> Vec<String> {
            let words = operands.iter().flat_map(|operand| words(operand));
            words.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_owned).collect()
        };
        let mut reads = names(&self.operands[results..]);
        reads.extend(words(&self.guard).chain(reads_memory.then_some(MEMORY)).map(str::to_owned));
        let writes = if writes_memory { vec![MEMORY.to_owned()] } else { names(self.operands.get(..1)?) };
        Some(Effects { reads, writes })
    }
}

impl std::fmt::Display for Statement {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { guard, opcode, operands } = self;
        match (guard.as_str(), operands.join(", ")) {
            _ if opcode.ends_with([':', '}']) => f.write_str(opcode),
            ("", operands) => write!(f, "{};", format!("{opcode} {operands}").trim_end()),
            (guard, operands) => write!(f, "@{guard} {opcode} {operands};"),
        }
    }
}
