//! A function's body as runs of statements, and the branches between them.

use super::hints::STOP;
use super::parse::words;
use super::statement::Statement;
use std::collections::HashMap;
use std::fmt;

/// Statements that are entered only at the first, and left only after the last.
#[derive(Clone, Default)]
pub struct Block {
    pub label: String,
    pub statements: Vec<Statement>,
    /// The guard under which it goes to another block than `next`.
    pub branch: Option<(String, usize)>,
    /// `None` after a `ret`, an `exit` or a jump through a table.
    pub next: Option<usize>,
    /// The blocks that its statements name, as a table of jumps does.
    pub named: Vec<usize>,
    /// Whether every path from here ends with a fault.
    pub faults: bool,
}

pub struct Blocks(pub Vec<Block>);

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = usize> {
        self.branch.iter().map(|(_, target)| *target).chain(self.next).chain(self.named.iter().copied())
    }
}

impl Blocks {
    pub fn of(statements: Vec<Statement>) -> Self {
        let mut blocks = vec![Block::default()];
        for statement in statements {
            let (count, last) = (blocks.len(), blocks.len() - 1);
            let ends = ["bra", "brx", "ret", "exit", "trap"].contains(&statement.operation())
                || statement.opcode == STOP;
            if let Some(label) = statement.label() {
                if !blocks[last].statements.is_empty() || !blocks[last].label.is_empty() {
                    blocks[last].next = Some(count);
                    blocks.push(Block::default());
                }
                let last = blocks.len() - 1;
                blocks[last].label = label.to_owned();
                continue;
            }
            blocks[last].next = (ends && !statement.guard.is_empty()).then_some(count);
            blocks[last].statements.push(statement);
            blocks.extend(ends.then(Block::default));
        }
        for (index, block) in blocks.iter_mut().enumerate().filter(|(_, block)| block.label.is_empty()) {
            block.label = format!("$block{index}");
        }
        let mut blocks = Self(blocks);
        blocks.resolve_labels();
        blocks.find_faults();
        blocks
    }

    fn resolve_labels(&mut self) {
        let labelled: HashMap<_, _> = self.0.iter().map(|block| block.label.clone()).zip(0..).collect();
        for block in &mut self.0 {
            let is_branch =
                |last: &mut Statement| last.operation() == "bra" && labelled.contains_key(last.operand(0));
            if let Some(branch) = block.statements.pop_if(is_branch) {
                let target = labelled[branch.operand(0)];
                match branch.guard.is_empty() {
                    true => block.next = Some(target),
                    false => block.branch = Some((branch.guard, target)),
                }
            }
            let texts = block.statements.iter().flat_map(|each| each.operands.iter().chain([&each.opcode]));
            block.named =
                texts.flat_map(|text| words(text)).filter_map(|word| labelled.get(word).copied()).collect();
        }
        // A compiler spells one of the two ways of a branch as a block that only jumps on.
        for index in 0..self.0.len() {
            if let (Some(_), Some(next)) = (&self.0[index].branch, self.0[index].next)
                && let Block { statements, branch: None, next: beyond @ Some(_), .. } = &self.0[next]
                && statements.is_empty()
            {
                self.0[index].next = *beyond;
            }
        }
    }

    fn find_faults(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (0..self.0.len()).rev() {
                let block = &self.0[index];
                let ends_as = |name| block.statements.last().is_some_and(|last| last.opcode == name);
                let faults = match block.next {
                    Some(_) => {
                        !ends_as("ret")
                            && !ends_as("exit")
                            && block.successors().all(|next| self.0[next].faults)
                    }
                    None => {
                        ends_as(STOP)
                            || ends_as("trap")
                            || (ends_as("exit") && block.statements.iter().any(calls_core))
                    }
                };
                changed |= std::mem::replace(&mut self.0[index].faults, faults) != faults;
            }
        }
    }

    /// Which blocks can be reached from `first`, by way of those that `goes_on`.
    pub fn reached(&self, first: usize, goes_on: impl Fn(&Block) -> bool) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.0.len()], vec![first]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) && goes_on(&self.0[index]) {
                pending.extend(self.0[index].successors());
            }
        }
        reached
    }

    /// Adds a block from which every path ends with a fault, and returns it.
    pub fn add_faulting(
        &mut self,
        statements: Vec<Statement>,
        branch: Option<(String, usize)>,
        next: Option<usize>,
    ) -> usize {
        let label = format!("$block{}", self.0.len());
        self.0.push(Block { label, statements, branch, next, named: Vec::new(), faults: true });
        self.0.len() - 1
    }

    /// Adds copies of the blocks that `first` leads to, and returns that of `first`.
    pub fn copy_from(&mut self, first: usize) -> usize {
        let reached = self.reached(first, |_| true);
        let originals: Vec<_> = (0..self.0.len()).filter(|&index| reached[index]).collect();
        if originals.iter().any(|&index| !self.0[index].named.is_empty()) {
            return first;
        }
        let copy_of: HashMap<_, _> = originals.iter().copied().zip(self.0.len()..).collect();
        for index in originals {
            let mut copy = self.0[index].clone();
            copy.label = format!("$block{}", self.0.len());
            copy.statements.retain(|statement| !statement.declares());
            for target in copy.branch.iter_mut().map(|(_, target)| target).chain(&mut copy.next) {
                *target = copy_of[target];
            }
            self.0.push(copy);
        }
        copy_of[&first]
    }

    /// The statements that can run without a fault.
    pub fn instructions(&self) -> usize {
        self.0.iter().filter(|block| !block.faults).map(|block| block.statements.len() + 1).sum()
    }
}

/// A function of `core` that does not return is a panic.
fn calls_core(statement: &Statement) -> bool {
    statement.opcode.contains("call") && statement.opcode.contains("4core")
}

impl fmt::Display for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Inline assembly may declare a register anywhere, and must do so before its first use.
        let all = self.0.iter().flat_map(|block| &block.statements);
        all.filter(|statement| statement.declares())
            .try_for_each(|statement| writeln!(f, "\t{statement}"))?;

        let reached = self.reached(0, |_| true);
        // ptxas keeps to this order where it can, so faults go last.
        let mut indices: Vec<_> = (0..self.0.len()).filter(|&index| reached[index]).collect();
        indices[1..].sort_by_key(|&index| self.0[index].faults);
        let mut indices = indices.into_iter().peekable();
        while let Some(index) = indices.next() {
            let block = &self.0[index];
            writeln!(f, "{}:", block.label)?;
            let mut statements = block.statements.iter().filter(|statement| !statement.declares());
            statements.try_for_each(|statement| writeln!(f, "\t{statement}"))?;
            if let Some((guard, target)) = &block.branch {
                writeln!(f, "\t@{guard} bra {};", self.0[*target].label)?;
            }
            if let Some(next) = block.next.filter(|next| indices.peek() != Some(next)) {
                writeln!(f, "\tbra.uni {};", self.0[next].label)?;
            }
        }
        Ok(())
    }
}
