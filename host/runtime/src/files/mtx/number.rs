//! Numbers as Matrix Market files spell them.

use warpweft_kernels::Number;

mod sealed {
    pub trait Sealed: Sized {
        const IS_INTEGER: bool;
        /// The usual spellings, at the start of `text`: the value and its length.
        fn parse_start(text: &[u8]) -> Option<(Self, usize)>;
        /// Any spelling of a value that this type holds.
        fn parse(word: &[u8]) -> Option<Self>;
        /// The shortest text that reads back as the same bits.
        fn print(self, text: &mut Vec<u8>);
        fn negated(self) -> Option<Self>;
        fn plus(self, other: Self) -> Option<Self>;
    }
}

/// An element that Matrix Market files hold: `f32`, `f64`, `i32`, `i64`, `u32` or `u64`.
pub trait MtxElement: Number + sealed::Sealed {}

macro_rules! floats {
    ($($type:ident $bits:ident;)*) => {$(
        impl MtxElement for $type {}
        impl sealed::Sealed for $type {
            const IS_INTEGER: bool = false;

            #[inline(always)]
            fn parse_start(text: &[u8]) -> Option<(Self, usize)> {
                // Signs come at random, and the parser would branch on them.
                let minus = usize::from(*text.first()? == b'-');
                let text = &text[minus..];
                let signed_twice = (minus == 1) & matches!(text.first(), Some(b'+' | b'-'));
                if signed_twice {
                    return None;
                }
                let (mut value, mut len) = fast_float2::parse_partial::<Self, _>(text).ok()?;
                if let Some(b'D' | b'd') = text.get(len) {
                    let mut copy: [u8; 48] = *text.first_chunk()?;
                    *copy.get_mut(len)? = b'e';
                    (value, len) = fast_float2::parse_partial(copy).ok().filter(|&(_, len)| len < copy.len())?;
                }
                let signed = Self::from_bits(value.to_bits() | (minus as $bits) << ($bits::BITS - 1));
                value.is_finite().then_some((signed, minus + len))
            }

            fn parse(word: &[u8]) -> Option<Self> {
                let word = c_spelling(word)?;
                let (sign, magnitude) = match word.strip_prefix('-') {
                    Some(magnitude) => ((-0.0 as Self).to_bits(), magnitude),
                    None => (0, word.strip_prefix('+').unwrap_or(&word)),
                };
                let bits = match magnitude {
                    "inf" | "infinity" => Self::INFINITY.to_bits(),
                    "nan" | "nan(ind)" => Self::INFINITY.to_bits() | 1 << (Self::MANTISSA_DIGITS - 2),
                    _ => match magnitude.strip_prefix("nan(0x").and_then(|rest| rest.strip_suffix(')')) {
                        Some(hex) => {
                            let fits = |fraction: &$bits| (1..1 << (Self::MANTISSA_DIGITS - 1)).contains(fraction);
                            Self::INFINITY.to_bits() | $bits::from_str_radix(hex, 16).ok().filter(fits)?
                        }
                        None => return fast_float2::parse(&word).ok().filter(|value: &Self| value.is_finite()),
                    },
                };
                Some(Self::from_bits(sign | bits))
            }

            fn print(self, text: &mut Vec<u8>) {
                if self.is_finite() {
                    return text.extend_from_slice(zmij::Buffer::new().format_finite(self).as_bytes());
                }
                let sign = if self.is_sign_negative() { "-" } else { "" };
                let quiet = 1 << (Self::MANTISSA_DIGITS - 2);
                let word = match self.to_bits() % (2 * quiet) {
                    0 => format!("{sign}inf"),
                    fraction if fraction == quiet => format!("{sign}nan"),
                    fraction => format!("{sign}nan({fraction:#x})"),
                };
                text.extend_from_slice(word.as_bytes());
            }

            #[inline]
            fn negated(self) -> Option<Self> {
                Some(-self)
            }

            #[inline]
            fn plus(self, other: Self) -> Option<Self> {
                let sum = self + other;
                (sum.is_finite() || !self.is_finite() || !other.is_finite()).then_some(sum)
            }
        }
    )*};
}
floats!(f32 u32; f64 u64;);

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl MtxElement for $type {}
        impl sealed::Sealed for $type {
            const IS_INTEGER: bool = true;

            #[inline]
            fn parse_start(text: &[u8]) -> Option<(Self, usize)> {
                short_digits(text).map(|(value, len)| (value as Self, len))
            }

            fn parse(word: &[u8]) -> Option<Self> {
                whole_number(word)?.try_into().ok()
            }

            fn print(self, text: &mut Vec<u8>) {
                text.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
            }

            #[inline]
            fn negated(self) -> Option<Self> {
                self.checked_neg()
            }

            #[inline]
            fn plus(self, other: Self) -> Option<Self> {
                self.checked_add(other)
            }
        }
    )*};
}
integers!(i32 i64 u32 u64);

/// Lower case, with `e` for Fortran's exponents: `1.5D3`, and `1.5-300` when it has three digits.
fn c_spelling(word: &[u8]) -> Option<String> {
    let mut word = str::from_utf8(word).ok()?.to_ascii_lowercase();
    match word.as_bytes() {
        [.., b')'] => {}
        [.., b'0'..=b'9', b'+' | b'-', _, _, _] if word.contains('.') => word.insert(word.len() - 4, 'e'),
        _ => {
            if let Some(at) = word.find('d') {
                word.replace_range(at..=at, "e");
            }
        }
    }
    Some(word)
}

/// Also `3.0` and `3e0`, as programs print integers that they hold in a matrix of floats.
pub(super) fn whole_number(word: &[u8]) -> Option<i128> {
    str::from_utf8(word).ok()?.parse().ok().or_else(|| {
        let value = <f64 as sealed::Sealed>::parse(word)?;
        (value.fract() == 0.0 && value.abs() < (1_u64 << f64::MANTISSA_DIGITS) as f64)
            .then_some(value as i128)
    })
}

/// Up to eight leading digits and how many they are, found with no branch on that number.
#[inline]
pub(super) fn short_digits(text: &[u8]) -> Option<(u32, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (0x30 * EACH);
    let above_nine = (digits | digits.wrapping_add(0x76 * EACH)) & (0x80 * EACH);
    let len = above_nine.trailing_zeros() / 8;
    let digits = digits.checked_shl(64 - 8 * len)?;
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, len as usize))
}
