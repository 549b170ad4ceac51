//! Printing from a kernel. A line becomes a constant format for C's `printf` and a word for each
//! number, since that is what a GPU can print.

use crate::{arch, math, Complex, Real};
use core::marker::PhantomData;

/// Prints a line on standard output from a kernel, for debugging.
///
/// Each `{}` shows an integer, a float, a `bool`, a [`Complex`] or an array of these, up to 32 numbers
/// in all; `{{` and `}}` are braces. The text is the same on every device: floats show as by C's
/// `%.9g` or `%.17g`, which loses no bit. Lines come whole but in no fixed order. A GPU's appear by
/// the next `Device::sync`, and if they overflow the driver's buffer the oldest are lost.
///
/// In a team loop print inside `single` or `for_each`, since on a GPU every lane runs the rest.
///
/// ```
/// use warpweft_kernels::{for_all, kernel_println, View};
///
/// #[for_all]
/// pub fn find_negative(index: [usize; 2], density: View<f64, 2>) {
///     if density[index] < 0.0 {
///         kernel_println!("the density at {} is {}", index, density[index]);
///     }
/// }
/// ```
#[macro_export]
macro_rules! kernel_println {
    (@list) => { () };
    (@list $first:expr $(, $rest:expr)*) => { ($first, $crate::kernel_println!(@list $($rest),*)) };
    ($text:literal $(, $value:expr)* $(,)?) => {{
        struct KernelPrintlnText;
        impl $crate::__private::Template for KernelPrintlnText {
            const TEXT: &'static str = $text;
        }
        $crate::__private::print_line::<KernelPrintlnText, _>($crate::kernel_println!(@list $($value),*))
    }};
}

/// The most that a GPU's `printf` takes.
const MAX_WORDS: usize = 32;
const MAX_FORMAT_BYTES: usize = 512;

pub trait Template {
    const TEXT: &'static str;
}

/// A `printf` format that is built at compile time. NULs follow it.
pub struct Format {
    bytes: [u8; MAX_FORMAT_BYTES],
    len: usize,
}

impl Format {
    const EMPTY: Self = Self { bytes: [0; MAX_FORMAT_BYTES], len: 0 };

    const fn push(mut self, byte: u8) -> Self {
        assert!(self.len + 1 < MAX_FORMAT_BYTES, "this line is too long for a kernel to print");
        self.bytes[self.len] = byte;
        self.len += 1;
        self
    }

    const fn extend(mut self, bytes: &[u8], mut from: usize, to: usize) -> Self {
        while from < to {
            self = self.push(bytes[from]);
            from += 1;
        }
        self
    }

    const fn text(self, text: &str) -> Self {
        self.extend(text.as_bytes(), 0, text.len())
    }

    const fn then(self, other: &Self) -> Self {
        self.extend(&other.bytes, 0, other.len)
    }

    /// Puts `values`, formats that each end in a NUL, in place of the `{}`s.
    const fn line(template: &[u8], values: &Self) -> Self {
        let (mut line, mut at, mut value) = (Self::EMPTY, 0, 0);
        while at < template.len() {
            let next = if at + 1 < template.len() { template[at + 1] } else { 0 };
            (line, at) = match (template[at], next) {
                (b'{', b'}') => {
                    assert!(value < values.len, "there are more `{{}}`s than values");
                    let start = value;
                    while values.bytes[value] != 0 {
                        value += 1;
                    }
                    value += 1;
                    (line.extend(&values.bytes, start, value - 1), at + 2)
                }
                (b'{', b'{') | (b'}', b'}') => (line.push(next), at + 2),
                (b'{' | b'}' | 0, _) => panic!("a kernel prints only text without NULs, and plain `{{}}`s"),
                (b'%', _) => (line.text("%%"), at + 1),
                (byte, _) => (line.push(byte), at + 1),
            };
        }
        assert!(value == values.len, "there are more values than `{{}}`s");
        line.push(b'\n')
    }
}

/// A value that a kernel can print.
pub trait Printable {
    const FORMAT: Format;
    const WORDS: usize;

    fn write(&self, words: &mut [u64]);
}

macro_rules! scalars {
    ($($($type:ty),*: $format:literal, |$value:ident| $word:expr;)*) => {$($(
        impl Printable for $type {
            const FORMAT: Format = Format::EMPTY.text($format);
            const WORDS: usize = 1;

            #[inline(always)]
            fn write(&self, words: &mut [u64]) {
                let $value = *self;
                words[0] = $word;
            }
        }
    )*)*};
}
scalars! {
    u8, u16, u32, u64, usize: "%llu", |value| value as u64;
    i8, i16, i32, i64, isize: "%lld", |value| value as u64;
    f32: "%.9g", |value| float_word(value);
    f64: "%.17g", |value| float_word(value);
    bool: "%s", |value| (if value { "true\0" } else { "false\0" }).as_ptr() as u64;
}

/// A NaN's sign differs between devices, and would show.
#[inline(always)]
fn float_word<T: Real>(value: T) -> u64 {
    (if value.is_nan() { math::abs(f64::NAN) } else { value.to_f64() }).to_bits()
}

impl<T: Printable> Printable for Complex<T> {
    const FORMAT: Format = Format::EMPTY.text("(").then(&T::FORMAT).text(", ").then(&T::FORMAT).text(")");
    const WORDS: usize = 2 * T::WORDS;

    #[inline(always)]
    fn write(&self, words: &mut [u64]) {
        self.re.write(words);
        self.im.write(&mut words[T::WORDS..]);
    }
}

impl<T: Printable, const N: usize> Printable for [T; N] {
    const FORMAT: Format = {
        let (mut format, mut element) = (Format::EMPTY.text("["), 0);
        while element < N {
            format = format.text(if element == 0 { "" } else { ", " }).then(&T::FORMAT);
            element += 1;
        }
        format.text("]")
    };
    const WORDS: usize = N * T::WORDS;

    #[inline(always)]
    fn write(&self, words: &mut [u64]) {
        for (position, element) in self.iter().enumerate() {
            element.write(&mut words[position * T::WORDS..]);
        }
    }
}

/// The values of a line: `()`, or `(first, rest)`.
pub trait Values {
    /// Each value's format, with a NUL after it.
    const FORMATS: Format;
    const WORDS: usize;

    fn write(&self, words: &mut [u64]);
}

impl Values for () {
    const FORMATS: Format = Format::EMPTY;
    const WORDS: usize = 0;

    #[inline(always)]
    fn write(&self, _: &mut [u64]) {}
}

impl<First: Printable, Rest: Values> Values for (First, Rest) {
    const FORMATS: Format = First::FORMAT.push(0).then(&Rest::FORMATS);
    const WORDS: usize = First::WORDS + Rest::WORDS;

    #[inline(always)]
    fn write(&self, words: &mut [u64]) {
        self.0.write(words);
        self.1.write(&mut words[First::WORDS..]);
    }
}

struct Line<T, V>(PhantomData<(T, V)>);

impl<T: Template, V: Values> Line<T, V> {
    const FORMAT: &'static Format = &{
        assert!(V::WORDS <= MAX_WORDS, "a kernel prints at most 32 numbers on a line");
        Format::line(T::TEXT.as_bytes(), &V::FORMATS)
    };
}

#[inline(always)]
pub fn print_line<T: Template, V: Values>(values: V) {
    let mut words = [0; MAX_WORDS];
    values.write(&mut words);
    // SAFETY: the format ends in a NUL, and has a conversion of the right kind for each word written.
    unsafe { arch::print::printf(Line::<T, V>::FORMAT.bytes.as_ptr(), words.as_ptr()) };
}
