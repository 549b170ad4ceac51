//! Spares the loads and stores that CUDA C++ spares with `__restrict__`. The compilers cannot, as they do
//! not know that a kernel's views are never written.

use super::blocks::{Block, Blocks};
use super::parse::words;
use super::statement::{Effects, MEMORY, Statement, registers, written_once};
use std::collections::{HashMap, HashSet};
use std::mem::take;

/// Moves each read-only load that only one arm of a branch uses into that arm.
pub fn sink_loads(blocks: &mut Blocks) {
    let statements = || {
        (0..).zip(&blocks.0).flat_map(|(index, block)| block.statements.iter().map(move |each| (index, each)))
    };
    let single = written_once(statements().map(|(_, each)| each));
    let is_movable = |load: &Statement| {
        load.has("nc")
            && load.operands.iter().flat_map(|operand| registers(operand)).all(|name| single.contains(name))
    };
    let mut readers: HashMap<String, Vec<usize>> = statements()
        .filter(|(_, each)| is_movable(each))
        .flat_map(|(_, load)| load.results())
        .map(|name| (name, Vec::new()))
        .collect();
    for (index, statement) in statements() {
        let texts =
            statement.operands.iter().skip(usize::from(statement.has("nc"))).chain([&statement.opcode]);
        for name in texts.flat_map(|text| registers(text)) {
            readers.get_mut(name).into_iter().for_each(|blocks| blocks.push(index));
        }
    }

    for arm in arms(blocks) {
        let outside = avoiding(blocks, 0, arm);
        let is_for_arm = |load: &Statement| {
            is_movable(load)
                && load.results().iter().flat_map(|name| &readers[name]).all(|&reader| !outside[reader])
        };
        let mut moved = Vec::new();
        for from in (0..outside.len()).filter(|&from| outside[from]) {
            if blocks.0[from].statements.iter().any(is_for_arm) && runs_less_often(blocks, arm, from) {
                moved.extend(blocks.0[from].statements.extract_if(.., |load| is_for_arm(load)));
            }
        }
        blocks.0[arm].statements.splice(..0, moved);
    }
}

/// The blocks that a branch chooses between, other than a check.
fn arms(blocks: &Blocks) -> Vec<usize> {
    let ways = blocks.0.iter().filter_map(|block| Some([block.branch.as_ref()?.1, block.next?]));
    let mut arms: Vec<_> =
        ways.filter(|ways| ways.iter().all(|&way| !blocks.0[way].faults)).flatten().collect();
    arms.sort_unstable();
    arms.dedup();
    arms
}

/// Which blocks can be reached from `first` without running `avoided`.
fn avoiding(blocks: &Blocks, first: usize, avoided: usize) -> Vec<bool> {
    let mut reached = blocks.reached(first, |block| !std::ptr::eq(block, &blocks.0[avoided]));
    reached[avoided] = false;
    reached
}

/// Whether `arm` runs only after `from`, at most once for each time that it does, and not always.
fn runs_less_often(blocks: &Blocks, arm: usize, from: usize) -> bool {
    let ends =
        |(block, reached): (&Block, bool)| reached && !block.faults && block.successors().next().is_none();
    !avoiding(blocks, 0, from)[arm]
        && blocks.0[arm].successors().all(|next| !avoiding(blocks, next, from)[arm])
        && blocks.0.iter().zip(avoiding(blocks, from, arm)).any(ends)
}

/// Removes each store that a later one of its block replaces before anything could read it.
pub fn drop_replaced_stores(blocks: &mut Blocks) {
    for block in &mut blocks.0 {
        let mut later: HashSet<(String, String)> = HashSet::new();
        for statement in take(&mut block.statements).into_iter().rev() {
            match statement.effects() {
                Some(_) if statement.operation() == "st" => {
                    let place = (statement.opcode.clone(), statement.operand(0).to_owned());
                    if later.contains(&place) {
                        continue;
                    }
                    later.extend(statement.guard.is_empty().then_some(place));
                }
                Some(Effects { reads, writes }) if !reads.iter().any(|name| name == MEMORY) => {
                    later.retain(|(_, address)| {
                        !words(address).any(|word| writes.iter().any(|name| name == word))
                    });
                }
                _ => later.clear(),
            }
            block.statements.push(statement);
        }
        block.statements.reverse();
    }
}
