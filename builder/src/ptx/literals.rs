//! Puts the `f64` constants of a kernel's arithmetic in constant memory.
//!
//! An instruction has room only for the upper half of one. ptxas makes any other with two moves,
//! which nearly doubles the length of a polynomial, whereas constant memory is an operand.

use super::blocks::Blocks;
use super::statement::Statement;

const TABLE: &str = "warpweft_literals";

/// Half of the constant cache that is nearest to the cores. Any more stay in the instructions.
const MOST_LITERALS: usize = 128;

/// Returns the table's declaration.
pub fn gather(blocks: &mut Blocks) -> String {
    let mut table = Vec::new();
    for block in &mut blocks.0 {
        for mut statement in std::mem::take(&mut block.statements) {
            block.statements.extend(loads_for(&mut statement, &mut table));
            block.statements.push(statement);
        }
    }
    if table.is_empty() {
        return String::new();
    }
    blocks.0[0].statements.push(Statement::new(".reg .f64 %literal<4>"));
    format!("\n.const .align 8 .f64 {TABLE}[{}] = {{{}}};\n", table.len(), table.join(", "))
}

/// Replaces the statement's literals by registers, and returns what loads those.
fn loads_for(statement: &mut Statement, table: &mut Vec<String>) -> Vec<Statement> {
    let mut loads = Vec::new();
    let is_arithmetic = ["add", "sub", "mul", "fma", "mov"].contains(&statement.operation());
    for (position, operand) in statement.operands.iter_mut().enumerate() {
        if is_arithmetic && operand.starts_with("0d") && !operand.ends_with("00000000") {
            let place = table.iter().position(|known| known == operand).unwrap_or(table.len());
            if place < MOST_LITERALS {
                let literal = std::mem::replace(operand, format!("%literal{position}"));
                table.extend((place == table.len()).then_some(literal));
                loads.push(Statement::new(&format!("ld.const.f64 {operand}, [{TABLE}+{}]", 8 * place)));
            }
        }
    }
    loads
}
