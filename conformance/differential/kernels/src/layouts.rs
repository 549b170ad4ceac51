//! Enums, structs and arrays: in memory, across calls and in statics.

use core::num::{NonZeroU128, NonZeroU8};

suite! {
    layout_operations, |a, b| from core::convert::identity;
    through_call((a as u8, b as u8, (b >> 8) as u8)).2,
    digest(&through_call(bytes::<3>(a))),
    digest(&through_call(bytes::<5>(a))),
    digest(&through_call(bytes::<7>(a))),
    digest(&through_call(bytes::<8>(a))),
    digest(&through_call(bytes::<13>(a))),
    through_call([a as u16, b as u16, 7])[b as usize % 3],
    through_call((a as i8, b as i16)).0,
    through_call((a < b, b)).1,
    through_call((a, a < b)),
    through_call(a.checked_sub(b)),
    through_call(NonZeroU128::new(a)).map(NonZeroU128::get),
    through_call(NonZeroU8::new(a as u8)).map(NonZeroU8::get),
    through_call(char::from_u32(a as u32)).map(u32::from),
    through_call([None, Some(None), Some(Some(false)), Some(Some(true))][a as usize % 4]),
    through_call(Mixed::of(a, b)).digest(),
    through_call([Mixed::of(a, b), Mixed::of(b, a)])[b as usize % 2].digest(),
    through_call(Aligned(a as u8, b as u32)).1,
    through_call(&Aligned(a as u8, 0)) as *const Aligned as usize % 32,
    through_call(Packed(a as u8, b as u64, a as u16)).1,
    through_call(Shape::of(a, b)).digest(),
    through_call(Some(Shape::of(a, b)).filter(|_| a > b)).map(Shape::digest),
    through_call([Sparse::Low, Sparse::Zero, Sparse::High][a as usize % 3]) as i64,
    Shape::of(a, b) == Shape::of(b, a),
    core::mem::size_of::<Mixed>() + core::mem::size_of::<Packed>() * 256,
    bytes::<3>(a) == bytes(b),
    bytes::<16>(a) == bytes(b),
    [a, b, a] == [b, b, a],
    bytes::<16>(a)[..b as usize % 17].cmp(&bytes::<16>(b)[..a as usize % 17]),
    edited(a, |bytes| bytes.copy_within(..b as usize % 13, 3)),
    edited(a, |bytes| bytes.copy_within(b as usize % 16.., 0)),
    edited(a, |bytes| bytes[b as usize % 16..].fill(b as u8)),
    edited(a, |bytes| bytes[..b as usize % 17].reverse()),
    edited(a, |bytes| bytes.swap(a as usize % 16, b as usize % 16)),
    through_call([a as u32; 40])[b as usize % 40],
    SQUARES[a as usize % SQUARES.len()],
    digest(WORDS[a as usize % WORDS.len()].as_bytes()),
    CONSTANTS[a as usize % CONSTANTS.len()].digest(),
    [u64::wrapping_add, u64::wrapping_mul, u64::min][a as usize % 3](a as u64, b as u64),
    [&Mixed::of(a, b) as &dyn Digest, &Shape::of(a, b)][b as usize % 2].dynamic(),
    sparse_match(a),
    (0..a as u8).step_by(b as usize % 7 + 1).map(u32::from).sum::<u32>(),
}

/// Makes `value` cross a real call, in both directions.
#[inline(never)]
fn through_call<T: Copy>(value: T) -> T {
    // SAFETY: reads a local. Being volatile, it keeps the optimiser from looking through the call.
    unsafe { core::ptr::read_volatile(&value) }
}

fn bytes<const N: usize>(bits: u128) -> [u8; N] {
    core::array::from_fn(|at| (bits >> (8 * at)) as u8)
}

fn digest(bytes: &[u8]) -> u128 {
    let append = |sum: u128, &byte| sum << 8 | u128::from(byte);
    bytes.iter().fold(0, append)
}

fn edited(bits: u128, edit: impl FnOnce(&mut [u8; 16])) -> u128 {
    let mut bytes = bits.to_le_bytes();
    edit(&mut bytes);
    u128::from_le_bytes(bytes)
}

fn sparse_match(bits: u128) -> u8 {
    match bits {
        0 => 9,
        1..=3 => 4,
        7 => 200,
        0x80 | 0xffff => 31,
        0x1_0000_0000_0000_0000 => 77,
        u128::MAX => 1,
        _ => 0,
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Mixed {
    flag: bool,
    wide: u128,
    half: i16,
    float: f32,
    byte: u8,
}

impl Mixed {
    fn of(a: u128, b: u128) -> Self {
        Self { flag: a < b, wide: a, half: b as i16, float: f32::from(a as u16), byte: b as u8 }
    }

    fn digest(self) -> u128 {
        let narrow = u128::from(self.byte) << 56 | u128::from(self.float.to_bits()) << 24;
        self.wide ^ narrow ^ (self.half as u128) << 1 ^ u128::from(self.flag)
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Aligned(u8, u32);

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed(u8, u64, u16);

#[derive(Clone, Copy)]
#[repr(i64)]
enum Sparse {
    Low = i64::MIN,
    Zero = 0,
    High = 1 << 40,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Empty,
    Byte(i8),
    Pair(u16, f64),
    Bytes([u8; 11]),
    Wide { value: u128, negated: bool },
}

impl Shape {
    fn of(a: u128, b: u128) -> Self {
        match a as u8 % 5 {
            0 => Self::Empty,
            1 => Self::Byte(b as i8),
            2 => Self::Pair(a as u16, f64::from(b as i32)),
            3 => Self::Bytes(bytes(b)),
            _ => Self::Wide { value: b, negated: a > b },
        }
    }

    fn digest(self) -> u128 {
        match self {
            Self::Empty => 1 << 100,
            Self::Byte(byte) => byte as u128,
            Self::Pair(half, float) => u128::from(half) << 64 | u128::from(float.to_bits()),
            Self::Bytes(bytes) => digest(&bytes),
            Self::Wide { value, negated } => value ^ u128::from(negated).wrapping_neg(),
        }
    }
}

trait Digest {
    fn dynamic(&self) -> u128;
}

impl Digest for Mixed {
    fn dynamic(&self) -> u128 {
        self.digest()
    }
}

impl Digest for Shape {
    fn dynamic(&self) -> u128 {
        self.digest()
    }
}

/// Larger than the GPU's 64 KB of constant memory.
static SQUARES: [u64; 8200] = {
    let (mut squares, mut at) = ([0; 8200], 0);
    while at < squares.len() {
        squares[at] = (at * at) as u64;
        at += 1;
    }
    squares
};

static WORDS: [&str; 3] = ["warp", "", "and weft"];

static CONSTANTS: [Shape; 3] = [Shape::Pair(3, -0.5), Shape::Empty, Shape::Byte(-2)];
