//! Rewrites valid PTX that ptxas 13.0, and so the driver, compiles to the wrong value.

use std::borrow::Cow;

/// `ptx` with each such instruction replaced by an equivalent that comes out right.
pub fn miscompilations(ptx: &str) -> String {
    let lines = ptx.lines().map(|line| replacement(line).map_or(Cow::Borrowed(line), Cow::Owned));
    lines.collect::<Vec<_>>().join("\n")
}

fn replacement(line: &str) -> Option<String> {
    let (operation, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let operands: Vec<_> = operands.split(',').map(str::trim).collect();
    // These are done in 32 bits and not cut back, so −32768 gives +32768.
    let negate = |to: &str, from: &str| format!("not.b16 {to}, {from}; add.s16 {to}, {to}, 1;");
    match (operation, &operands[..]) {
        ("neg.s16", [to, from]) | ("sub.s16", [to, "0", from]) => Some(format!("\t{}", negate(to, from))),
        ("abs.s16", [to, from]) => Some(format!(
            "\t{{ .reg .b16 negated; {} max.s16 {to}, {from}, negated; }}",
            negate("negated", from)
        )),
        (_, [address, value]) if operation.starts_with("st.") && !operation.contains(".param") => {
            truncating_store(operation, address, value)
        }
        _ => None,
    }
}

/// A store from a wider register keeps its low bits, but ptxas converts the number instead if a
/// floating-point instruction wrote that register.
fn truncating_store(operation: &str, address: &str, value: &str) -> Option<String> {
    let register_bits = match value.trim_end_matches(|digit: char| digit.is_ascii_digit()) {
        "%rd" => 64,
        "%r" => 32,
        _ => return None,
    };
    let stored_bits: u32 = operation.rsplit('.').next()?.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
    let bits = stored_bits.max(16);
    (bits < register_bits).then(|| {
        format!("\t{{ .reg .b{bits} low; cvt.u{bits}.u{register_bits} low, {value}; {operation} {address}, low; }}")
    })
}

#[cfg(test)]
mod tests {
    use super::miscompilations;

    #[test]
    fn stores_get_registers_of_their_own_width() {
        assert_eq!(
            miscompilations("\tst.volatile.b32 \t[%rd7+4], %rd15;"),
            "\t{ .reg .b32 low; cvt.u32.u64 low, %rd15; st.volatile.b32 [%rd7+4], low; }"
        );
        assert_eq!(
            miscompilations("st.global.u8 [%rd1], %r2;"),
            "\t{ .reg .b16 low; cvt.u16.u32 low, %r2; st.global.u8 [%rd1], low; }"
        );
    }

    #[test]
    fn short_negations_wrap() {
        for negation in ["neg.s16 %rs2, %rs1;", "sub.s16 %rs2, 0, %rs1;"] {
            assert_eq!(miscompilations(negation), "\tnot.b16 %rs2, %rs1; add.s16 %rs2, %rs2, 1;");
        }
        assert!(miscompilations("abs.s16 %rs1, %rs1;").ends_with("max.s16 %rs1, %rs1, negated; }"));
    }

    #[test]
    fn the_rest_is_left_alone() {
        let ptx = "st.b64 [%rd1], %rd2;\nst.b8 [%rd1], %rs2;\nst.u32 [%rd1], 7;\nst.f32 [%rd1], %r2;\n\
                   st.v2.b32 [%rd1], {%r1, %r2};\nneg.s32 %r2, %r1;\nsub.s16 %rs2, %rs3, %rs1;";
        assert_eq!(miscompilations(ptx), ptx);
    }
}
