//! Moves work below the bounds checks that follow it.
//!
//! ptxas moves no load above a branch, so with a check before each, loads wait for memory one after
//! another. Here a run of checks keeps only what they depend on, and the rest becomes one straight
//! piece after the last, as if there were none.
//!
//! The checks keep their order, and nothing moves above one, so the same fault is reported. An
//! iteration that faults may leave undone some of the stores that came before.

use super::blocks::{Block, Blocks};
use super::parse::words;
use super::statement::{Effects, MEMORY, Statement};
use std::collections::HashSet;
use std::mem::take;

/// Returns the runs: blocks that follow one another, and that are left otherwise only to fault.
pub fn move_first(blocks: &mut Blocks) -> Vec<Vec<usize>> {
    let runs = runs(blocks);
    for run in &runs {
        let repeats = blocks.0[run[0]].successors().any(|next| blocks.reached(next, |_| true)[run[0]]);
        let mut waiting = Waiting::default();
        for &index in run {
            let mut kept = Vec::new();
            for statement in take(&mut blocks.0[index].statements) {
                match statement.effects() {
                    Some(effects) => waiting.0.push((statement, effects)),
                    None => kept.extend(waiting.take_all().chain([statement])),
                }
            }
            if run.last() == Some(&index) {
                kept.extend(waiting.take_all());
            } else if let Some((guard, fault)) = blocks.0[index].branch.clone() {
                kept.extend(waiting.take_needed_by(&guard));
                // What the report needs is computed on the way to it, where it costs nothing.
                let statements = waiting.copy_needed_by(mentioned_from(blocks, fault));
                // ptxas spends an instruction on each way out of a loop to a block that others share.
                let fault = if repeats { blocks.copy_from(fault) } else { fault };
                blocks.0[index].branch = Some((guard, blocks.add_faulting(statements, None, Some(fault))));
            }
            blocks.0[index].statements = kept;
        }
    }
    runs
}

fn runs(blocks: &mut Blocks) -> Vec<Vec<usize>> {
    let reached = blocks.reached(0, |_| true);
    let mut entrances = vec![0; reached.len()];
    entrances[0] = 1;
    for (block, _) in blocks.0.iter().zip(&reached).filter(|(_, reached)| **reached) {
        block.successors().for_each(|next| entrances[next] += 1);
    }
    // The block that a run goes on to: nothing else leads there, and any other way out is a fault.
    let mut onward = Vec::new();
    for (index, is_reached) in reached.iter().enumerate() {
        put_fault_on_branch(blocks, index);
        let block = &blocks.0[index];
        let only_faults = block.branch.as_ref().is_none_or(|(_, target)| blocks.0[*target].faults);
        let goes_on = *is_reached && !block.faults && only_faults && block.named.is_empty();
        onward.push(block.next.filter(|&next| goes_on && entrances[next] == 1));
    }

    let continued: HashSet<_> = onward.iter().flatten().collect();
    let firsts = (0..reached.len()).filter(|first| onward[*first].is_some() && !continued.contains(first));
    firsts.map(|first| std::iter::successors(Some(first), |&index| onward[index]).collect()).collect()
}

fn put_fault_on_branch(blocks: &mut Blocks, index: usize) {
    if let Block { branch: Some((guard, target)), next: Some(next), .. } = &blocks.0[index]
        && blocks.0[*next].faults
    {
        let opposite = guard.strip_prefix('!').map_or_else(|| format!("!{guard}"), str::to_owned);
        (blocks.0[index].branch, blocks.0[index].next) = (Some((opposite, *next)), Some(*target));
    }
}

/// All that the blocks from `first` on might read.
fn mentioned_from(blocks: &Blocks, first: usize) -> HashSet<String> {
    let mut mentioned = HashSet::new();
    for (block, _) in blocks.0.iter().zip(blocks.reached(first, |_| true)).filter(|(_, reached)| *reached) {
        for statement in &block.statements {
            let text = statement.to_string();
            mentioned.extend(words(&text).map(str::to_owned));
            // A report may pass through local memory, as a panic's message does.
            let reads_memory = |word: &str| {
                word.starts_with("call")
                    || (word.starts_with("ld.")
                        && !word.contains(".const.")
                        && !word.contains(".param.")
                        && !word.contains(".nc."))
            };
            mentioned.extend(words(&text).any(reads_memory).then(|| MEMORY.to_owned()));
        }
        mentioned.extend(block.branch.iter().flat_map(|(guard, _)| words(guard)).map(str::to_owned));
    }
    mentioned
}

/// The statements that have been put off, in their order.
#[derive(Default)]
struct Waiting(Vec<(Statement, Effects)>);

impl Waiting {
    fn take_all(&mut self) -> impl Iterator<Item = Statement> + use<> {
        take(&mut self.0).into_iter().map(|(statement, _)| statement)
    }

    /// Those that compute `guard`, and those that must stay ahead of them.
    fn take_needed_by(&mut self, guard: &str) -> Vec<Statement> {
        let mut read: HashSet<&str> = words(guard).collect();
        let mut written = HashSet::new();
        let mut needed = Vec::new();
        for (_, Effects { reads, writes }) in self.0.iter().rev() {
            let any_in =
                |names: &[String], set: &HashSet<&str>| names.iter().any(|name| set.contains(&**name));
            let is_needed = any_in(writes, &read) || any_in(writes, &written) || any_in(reads, &written);
            if is_needed {
                read.extend(reads.iter().map(String::as_str));
                written.extend(writes.iter().map(String::as_str));
            }
            needed.push(is_needed);
        }
        self.0.extract_if(.., |_| needed.pop() == Some(true)).map(|(statement, _)| statement).collect()
    }

    /// Copies of those that give the `wanted` registers their values.
    fn copy_needed_by(&self, mut wanted: HashSet<String>) -> Vec<Statement> {
        let mut copies = Vec::new();
        for (statement, Effects { reads, writes }) in self.0.iter().rev() {
            if writes.iter().filter(|name| wanted.remove(*name)).count() > 0 {
                wanted.extend(reads.iter().cloned());
                copies.push(statement.clone());
            }
        }
        copies.reverse();
        copies
    }
}
