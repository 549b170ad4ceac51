//! Works out what follows from the constants in some PTX. The driver folds little in 64 bits, and no
//! division. It does remove what is then unused, and share what is computed twice.

use std::collections::{HashMap, HashSet};

/// An operand: a register, or none, plus a constant.
#[derive(Clone)]
struct Sum(Option<String>, u64);

pub(super) fn fold(ptx: &str) -> String {
    let (writers, mut rewritten) = (writers(ptx), HashMap::new());
    let (mut known, mut text) = (HashMap::<&str, Sum>::new(), String::new());
    for line in ptx.lines() {
        let Some((opcode, result, sources)) = integer_instruction(line) else {
            text += &format!("{line}\n");
            // For each 64-bit register, one for its value without the constant.
            text.extend(
                line.strip_prefix("\t.reg .b64 %rd<").map(|count| format!("\t.reg .b64 %rd_<{count}\n")),
            );
            continue;
        };
        // The builder copies lines, and a register's copies must stay alike.
        if let Some(instruction) = rewritten.get(line) {
            text += &format!("\t{instruction}\n");
            continue;
        }
        let sum = |source: &&str| match source.parse::<i128>() {
            Ok(number) => Sum(None, number as u64),
            Err(_) => known.get(source).cloned().unwrap_or_else(|| Sum(Some((*source).to_owned()), 0)),
        };
        let sums: Vec<_> = sources.iter().map(sum).collect();
        let constants: Vec<_> = sums.iter().map(|sum| sum.0.is_none().then_some(sum.1)).collect();
        let written = |(source, constant): (&&str, &Option<u64>)| {
            constant.map_or((*source).to_owned(), |c| c.to_string())
        };
        let sources: Vec<_> = sources.iter().zip(&constants).map(written).collect();
        let mut instruction = format!("{opcode} {result}, {};", sources.join(", "));

        if let ("div.u32", &[_, Some(divisor @ 1..=0xffff_ffff)]) = (opcode, &constants[..]) {
            instruction = quotient(result, &sources[0], divisor);
        } else if writers.get(result).is_none_or(|lines| lines.len() > 1) {
        } else if let Some(constant) =
            constants.iter().copied().collect::<Option<Vec<_>>>().and_then(|all| evaluate(opcode, &all))
        {
            known.insert(result, Sum(None, constant));
        } else if let (Some(number), Some((operands, constant))) =
            (result.strip_prefix("%rd"), linear(opcode, &sums))
        {
            // With the constant added last, neighbouring addresses share a register.
            let rest = format!("%rd_{number}");
            instruction =
                format!("{opcode} {rest}, {operands}; add.s64 {result}, {rest}, {};", constant as i64);
            known.insert(result, Sum(Some(rest), constant));
        }
        text += &format!("\t{instruction}\n");
        rewritten.insert(line, instruction);
    }
    text
}

/// The different lines that may write each register, by naming it first after an operation.
fn writers(ptx: &str) -> HashMap<&str, HashSet<&str>> {
    let mut writers = HashMap::<_, HashSet<_>>::new();
    for line in ptx.lines() {
        for statement in line.split(';') {
            let first = statement.split(if statement.contains('}') { '}' } else { ',' }).next();
            for word in first.unwrap_or_default().split([' ', '\t', '{', ',', '|']) {
                writers.entry(word).or_default().insert(line);
            }
        }
    }
    writers
}

/// For an operation that is linear in its registers: its operands without their constants, and what
/// those add to the result, unless that is nothing.
fn linear(opcode: &str, sums: &[Sum]) -> Option<(String, u64)> {
    let rest = |sum: &Sum| sum.0.clone().unwrap_or_else(|| "0".into());
    let (operands, constant) = match (opcode, sums) {
        ("add.s64", [a, b]) => (format!("{}, {}", rest(a), rest(b)), a.1.wrapping_add(b.1)),
        ("shl.b64", [a, Sum(None, bits @ ..64)]) => (format!("{}, {bits}", rest(a)), a.1 << bits),
        ("mul.lo.s64", [a, Sum(None, factor)]) => {
            (format!("{}, {factor}", rest(a)), a.1.wrapping_mul(*factor))
        }
        ("mad.lo.s64", [a, Sum(None, factor), b]) => {
            (format!("{}, {factor}, {}", rest(a), rest(b)), a.1.wrapping_mul(*factor).wrapping_add(b.1))
        }
        _ => return None,
    };
    (constant != 0).then_some((operands, constant))
}

/// A 32-bit division by a constant, as a shift or as a product with the reciprocal in 64 bits.
fn quotient(result: &str, dividend: &str, divisor: u64) -> String {
    let reciprocal = (u64::MAX / divisor).wrapping_add(1);
    match divisor.is_power_of_two() {
        true => format!("shr.u32 {result}, {dividend}, {};", divisor.ilog2()),
        false => format!(
            "{{ .reg .b64 wide; cvt.u64.u32 wide, {dividend}; mul.hi.u64 wide, wide, {reciprocal}; cvt.u32.u64 {result}, wide; }}"
        ),
    }
}

/// The opcode, the result and the sources of a line that is one such instruction, without a guard.
fn integer_instruction(line: &str) -> Option<(&str, &str, Vec<&str>)> {
    const OPERATIONS: [&str; 15] = [
        "add", "and", "cvt", "div", "mad", "max", "min", "mov", "mul", "or", "rem", "setp", "shl", "shr",
        "sub",
    ];
    let (opcode, operands) = line.trim().strip_suffix(';')?.split_once(' ')?;
    let (result, sources) = operands.split_once(", ")?;
    let is_integer = !opcode.contains(".f") && (opcode.ends_with("32") || opcode.ends_with("64"));
    let is_plain = OPERATIONS.contains(&opcode.split('.').next()?) && !operands.contains(['{', ';']);
    (is_integer && is_plain).then(|| (opcode, result, sources.split(", ").collect()))
}

fn evaluate(opcode: &str, sources: &[u64]) -> Option<u64> {
    let low = |number: u64| u64::from(number as u32);
    Some(match (opcode, sources) {
        ("mov.b64" | "mov.u64", &[a]) => a,
        ("cvt.u32.u64" | "cvt.u64.u32", &[a]) => low(a),
        ("add.s64", &[a, b]) => a.wrapping_add(b),
        ("sub.s64", &[a, b]) => a.wrapping_sub(b),
        ("mul.lo.s64", &[a, b]) => a.wrapping_mul(b),
        ("mad.lo.s64", &[a, b, c]) => a.wrapping_mul(b).wrapping_add(c),
        ("mul.wide.u32", &[a, b]) => low(a) * low(b),
        ("mul.lo.s32", &[a, b]) => low(a.wrapping_mul(b)),
        ("and.b64", &[a, b]) => a & b,
        ("and.b32", &[a, b]) => low(a & b),
        ("or.b64", &[a, b]) => a | b,
        ("max.u64", &[a, b]) => a.max(b),
        ("max.u32", &[a, b]) => low(a).max(low(b)),
        ("shl.b64", &[a, b @ ..64]) => a << b,
        ("shl.b32", &[a, b @ ..32]) => low(a << b),
        ("shr.u64", &[a, b @ ..64]) => a >> b,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn constants_are_worked_out_and_added_last() {
        let before_and_after = [
            (".reg .b64 %rd<20>;", ".reg .b64 %rd<20>;\n\t.reg .b64 %rd_<20>;"),
            ("mov.b64 %rd2, 6;", "mov.b64 %rd2, 6;"),
            ("mad.lo.s64 %rd3, %rd2, -2, 20;", "mad.lo.s64 %rd3, 6, 18446744073709551614, 20;"),
            ("cvt.u32.u64 %r1, %rd3;", "cvt.u32.u64 %r1, 8;"),
            ("div.u32 %r3, %r2, %r1;", "shr.u32 %r3, %r2, 3;"),
            ("add.s64 %rd4, %rd1, %rd2;", "add.s64 %rd_4, %rd1, 0; add.s64 %rd4, %rd_4, 6;"),
            ("shl.b64 %rd5, %rd4, 3;", "shl.b64 %rd_5, %rd_4, 3; add.s64 %rd5, %rd_5, 48;"),
            ("mul.lo.s64 %rd10, %rd5, %rd4;", "mul.lo.s64 %rd10, %rd5, %rd4;"),
            // These are written twice.
            ("mov.b64 %rd6, %rd2;", "mov.b64 %rd6, 6;"),
            ("mov.b64 %rd7, %rd2;", "mov.b64 %rd7, 6;"),
            ("add.s64 %rd8, %rd6, %rd7;", "add.s64 %rd8, %rd6, %rd7;"),
            ("@%p1 add.s64 %rd6, %rd2, 1;", "@%p1 add.s64 %rd6, %rd2, 1;"),
            ("ld.v2.b64 {%rd9, %rd7}, [%rd2];", "ld.v2.b64 {%rd9, %rd7}, [%rd2];"),
        ];
        let [before, after] = [0, 1].map(|side| {
            let lines = before_and_after.iter().map(|lines| format!("\t{}\n", [lines.0, lines.1][side]));
            lines.collect::<String>()
        });
        assert_eq!(super::fold(&before), after);
    }
}
