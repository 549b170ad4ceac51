//! C's `printf`, for the conversions `%%`, `%s`, `%lld`, `%llu`, `%.9g` and `%.17g`. The format ends in
//! a NUL, and each argument is a word.

/// # Safety
/// `format` ends with a 0, and `words` has a word for each of its conversions.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub unsafe fn printf(format: *const u8, words: *const u64) {
    #[cfg(warpweft_nvvm)]
    use cuda_std::io::vprintf;
    #[cfg(not(warpweft_nvvm))]
    extern "C" {
        fn vprintf(format: *const u8, arguments: *const u64) -> i32;
    }
    vprintf(format, words.cast());
}

#[cfg(not(target_os = "cuda"))]
pub use cpu::printf;

#[cfg(not(target_os = "cuda"))]
mod cpu {
    use std::ffi::CStr;
    use std::io::Write;
    use std::string::{String, ToString};
    use std::{format, vec::Vec};

    /// # Safety
    /// `format` ends with a 0, and `words` has a word for each of its conversions.
    pub unsafe fn printf(format: *const u8, mut words: *const u64) {
        let (mut format, mut line) = (CStr::from_ptr(format.cast()).to_bytes(), Vec::new());
        let mut word = || {
            words = words.add(1);
            *words.sub(1)
        };
        loop {
            let (text, rest) = match format {
                [b'%', b'%', rest @ ..] => ("%".into(), rest),
                [b'%', b's', rest @ ..] => (CStr::from_ptr(word() as _).to_string_lossy().into(), rest),
                [b'%', b'l', b'l', b'd', rest @ ..] => ((word() as i64).to_string(), rest),
                [b'%', b'l', b'l', b'u', rest @ ..] => (word().to_string(), rest),
                [b'%', b'.', b'9', b'g', rest @ ..] => (general(f64::from_bits(word()), 9), rest),
                [b'%', b'.', b'1', b'7', b'g', rest @ ..] => (general(f64::from_bits(word()), 17), rest),
                [byte, rest @ ..] => {
                    line.push(*byte);
                    (String::new(), rest)
                }
                [] => break,
            };
            line.extend(text.bytes());
            format = rest;
        }
        // As on a GPU, a closed pipe does not stop the kernel.
        let _ = std::io::stdout().write_all(&line);
    }

    /// `%g` with this many significant digits.
    fn general(value: f64, digits: i32) -> String {
        let without_zeros = |number: &str| match number.contains('.') {
            true => number.trim_end_matches('0').trim_end_matches('.').to_string(),
            false => number.to_string(),
        };
        let scientific = format!("{value:.*e}", digits as usize - 1);
        match scientific
            .split_once('e')
            .and_then(|(number, power)| Some((number, power.parse::<i32>().ok()?)))
        {
            None => scientific.to_lowercase(),
            Some((_, power)) if (-4..digits).contains(&power) => {
                without_zeros(&format!("{value:.*}", (digits - 1 - power) as usize))
            }
            Some((number, power)) => format!("{}e{power:+03}", without_zeros(number)),
        }
    }
}
