//! Makes one test of the checks of `i - 1`, `i`, `i + 1`, … against one extent.
//!
//! Stencils and unrolled loops have many, and they cost more than the loads that they guard. If
//! the test fails, a copy of the separate checks finds the first of them that does.

use super::blocks::{Block, Blocks};
use super::statement::Statement;
use std::collections::HashMap;

/// A register's value: a number that stands for an unknown one, plus a constant.
type Value = (usize, i64);

/// A block that ends by faulting unless `index < extent`, as unsigned numbers.
struct Check {
    /// Where the block is in its run.
    place: usize,
    index: String,
    extent: String,
    /// The constant in the index's [`Value`].
    offset: i64,
}

/// Takes the `runs` of [`move_first`](super::checks::move_first).
pub fn merge_checks(blocks: &mut Blocks, runs: &[Vec<usize>]) {
    // A test of both ends is enough only if nothing wraps between them.
    let mut below_2_to_63 = HashMap::new();
    for statement in blocks.0.iter().flat_map(|block| &block.statements) {
        let is_masked =
            statement.opcode == "and.b64" && statement.operand(2).parse().is_ok_and(|mask: i64| mask >= 0);
        for result in statement.results() {
            *below_2_to_63.entry(result).or_insert(true) &= is_masked || statement.opcode == "cvt.u64.u32";
        }
    }
    let declarations = [".reg .b64 %least, %room", ".reg .pred %outside"];
    blocks.0[0].statements.splice(..0, declarations.map(Statement::new));
    // A barrier or a shuffle must not be copied.
    let copies = |index: &usize| blocks.0[*index].statements.iter().all(|each| each.effects().is_some());
    let stretches: Vec<_> =
        runs.iter().flat_map(|run| run[..run.len() - 1].chunk_by(|_, next| copies(next))).collect();
    for stretch in stretches {
        let mut groups = groups(blocks, stretch);
        groups.retain(|group| group.len() > 1 && below_2_to_63.get(&group[0].extent) == Some(&true));
        if let Some(last) = groups.iter().flatten().map(|check| check.place).max() {
            let separate = copy_separate_checks(blocks, &stretch[groups[0][0].place..=last]);
            for group in &groups {
                merge(blocks, stretch, group, separate[group[0].place - groups[0][0].place]);
            }
        }
    }
}

/// The checks, by the unknown part of their index and by their extent, in the order of each group's first.
fn groups(blocks: &Blocks, run: &[usize]) -> Vec<Vec<Check>> {
    let mut values: HashMap<String, Value> = HashMap::new();
    let mut unknowns = 0..;
    let mut groups: Vec<((usize, Value), Vec<Check>)> = Vec::new();
    for (place, block) in run.iter().map(|&index| &blocks.0[index]).enumerate() {
        let mut value_of = |values: &mut HashMap<String, Value>, register: &str| {
            *values.entry(register.to_owned()).or_insert_with(|| (unknowns.next().unwrap_or_default(), 0))
        };
        for statement in &block.statements {
            let constant = statement.operand(2).parse::<i32>().ok().filter(|_| statement.opcode == "add.s64");
            let sum = constant.filter(|_| statement.guard.is_empty()).map(|constant| {
                let (unknown, offset) = value_of(&mut values, statement.operand(1));
                (statement.operand(0).to_owned(), (unknown, offset + i64::from(constant)))
            });
            statement.results().iter().for_each(|result| _ = values.remove(result));
            values.extend(sum);
        }
        if let Some((index, extent)) = comparison(block) {
            let (unknown, offset) = value_of(&mut values, index);
            let key = (unknown, value_of(&mut values, extent));
            let check = Check { place, index: index.to_owned(), extent: extent.to_owned(), offset };
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, group)) => group.push(check),
                None => groups.push((key, vec![check])),
            }
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The index and the extent of a [`Check`].
fn comparison(block: &Block) -> Option<(&str, &str)> {
    let ((guard, _), last) = (block.branch.as_ref()?, block.statements.last()?);
    let is_negated = guard.starts_with('!');
    match (last.opcode.as_str(), is_negated) {
        _ if guard.trim_start_matches('!') != last.operand(0) || !last.guard.is_empty() => None,
        ("setp.ge.u64", false) | ("setp.lt.u64", true) => Some((last.operand(1), last.operand(2))),
        ("setp.le.u64", false) | ("setp.gt.u64", true) => Some((last.operand(2), last.operand(1))),
        _ => None,
    }
}

/// For each of the blocks, where the copy goes on from its last statement. It is entered only if one
/// of its checks will fail.
fn copy_separate_checks(blocks: &mut Blocks, originals: &[usize]) -> Vec<usize> {
    let mut entrances = Vec::new();
    for (place, &index) in originals.iter().enumerate() {
        let Block { mut statements, branch, .. } = blocks.0[index].clone();
        // Only a comparison is ever run again.
        let last = statements.split_off(statements.len().saturating_sub(1));
        if place > 0 {
            blocks.add_faulting(statements, None, Some(blocks.0.len() + 1));
        }
        entrances.push(blocks.add_faulting(last, branch, Some(blocks.0.len() + 1)));
    }
    blocks.add_faulting(vec![Statement::new("trap")], None, None);
    entrances
}

fn merge(blocks: &mut Blocks, run: &[usize], group: &[Check], separate: usize) {
    let Check { index, extent, offset, .. } = &group[0];
    let (least, greatest) = group.iter().fold((*offset, *offset), |(least, greatest), check| {
        (least.min(check.offset), greatest.max(check.offset))
    });
    for check in group {
        blocks.0[run[check.place]].branch = None;
    }
    let (first, width) = (&mut blocks.0[run[group[0].place]], greatest - least);
    let test = [
        format!("add.s64 %least, {index}, {}", least - offset),
        format!("max.u64 %room, {extent}, {width}"),
        format!("add.s64 %room, %room, {}", -width),
        "setp.ge.u64 %outside, %least, %room".to_owned(),
    ];
    first.statements.extend(test.iter().map(|text| Statement::new(text)));
    first.branch = Some(("%outside".to_owned(), separate));
}
