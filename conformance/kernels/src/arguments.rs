use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, View};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Aligned(pub [u32; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mixed {
    pub byte: u8,
    pub bytes: [i8; 3],
    pub single: f32,
    pub short: u16,
    pub shorts: [i16; 3],
    pub double: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Unit;

/// Small and over-aligned parameters in turn, so that each depends on the padding before it.
#[for_all]
#[allow(clippy::too_many_arguments)]
pub fn echo(
    _: usize,
    byte: u8,
    aligned: Aligned,
    _unit: Unit,
    odd: [u8; 3],
    mixed: Mixed,
    short: i16,
    wide: u128,
    small_out: &mut [i32; 5],
    aligned_out: &mut Aligned,
    mixed_out: &mut Mixed,
    wide_out: &mut u128,
) {
    *small_out = [byte.into(), odd[0].into(), odd[1].into(), odd[2].into(), short.into()];
    *aligned_out = aligned;
    *mixed_out = mixed;
    *wide_out = wide;
}

#[for_all]
pub fn copy_units(i: usize, out: &mut Unit, x: View<Unit, 1>) {
    *out = x[i];
}

/// Stores the low bits of floats that were just computed, which ptxas alone would convert instead.
#[for_all]
pub fn low_bits(_: usize, word: &mut u32, short: &mut u16, byte: &mut u8, double: f64, single: f32) {
    *word = (double * double).to_bits() as u32;
    *short = (single * single).to_bits() as u16;
    *byte = (single + single).to_bits() as u8;
}
