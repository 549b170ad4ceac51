#![forbid(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{scans, Max, Operator, Sum};

pub const FILE: &str = file!();

/// The map x → `scale` x + `shift`, with wrapping arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub scale: u64,
    pub shift: u64,
}

/// One map after another: associative, and not commutative.
#[derive(Clone, Copy)]
pub struct Compose;

impl Operator<Affine> for Compose {
    fn identity() -> Affine {
        Affine { scale: 1, shift: 0 }
    }
    fn combine(first: Affine, then: Affine) -> Affine {
        Affine {
            scale: then.scale.wrapping_mul(first.scale),
            shift: then.scale.wrapping_mul(first.shift).wrapping_add(then.shift),
        }
    }
}

scans!(Compose: Affine);

/// A sum that refuses zeros, and the −1 of the emulator's unwritten memory.
#[derive(Clone, Copy)]
pub struct PositiveSum;

pub const POSITIVE_LINE: u32 = line!() + 6;
impl Operator<i64> for PositiveSum {
    fn identity() -> i64 {
        0
    }
    fn combine(a: i64, b: i64) -> i64 {
        assert!(a > 0 && b > 0, "an operand is not positive");
        a + b
    }
}

scans!(PositiveSum: i64);

/// The positions `start..end`, in an element so large that a thread has only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Stretch {
    pub start: u32,
    pub end: u32,
    pub ballast: [u32; 9],
}

impl Operator<Stretch> for Sum {
    fn identity() -> Stretch {
        Stretch::zeroed()
    }
    fn combine(a: Stretch, b: Stretch) -> Stretch {
        assert!(a.start < a.end && a.end == b.start && b.start < b.end, "not neighbours");
        Stretch { end: b.end, ..a }
    }
}

scans!(Sum: Stretch);
scans!(pub struct Peak = Max: u8);
