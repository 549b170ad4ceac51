//! Numbers for people, and text for markup.

/// 1,048,576.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// At least so many digits of a positive number.
pub fn significant(number: f64, digits: i32) -> String {
    if number >= 1000.0 {
        return grouped(number.round() as usize);
    }
    // 9.996 is rounded up to 10.0, not to 10.00.
    let rounded = number / (1.0 - 0.5 * 0.1_f64.powi(digits));
    let decimals = (digits - 1 - rounded.log10().floor() as i32).clamp(0, 12);
    format!("{number:.0$}", decimals as usize)
}

/// A positive number as one from 1 to 999 and an SI prefix.
pub fn prefixed(number: f64) -> (f64, &'static str) {
    const PREFIXES: [&str; 11] = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];
    // What would be rounded up to 1000 takes the next prefix.
    let thousands = ((number / 0.9995).log10() / 3.0).floor().clamp(-4.0, 6.0) as i32;
    (number / 1e3_f64.powi(thousands), PREFIXES[(thousands + 4) as usize])
}

/// 3.05 TB/s.
pub fn quantity(number: f64, unit: &str) -> String {
    let (number, prefix) = prefixed(number);
    format!("{} {prefix}{unit}", significant(number, 3))
}

/// Safe in HTML and SVG, inside an element or a quoted attribute.
pub fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(char::is_control, " ")
}
