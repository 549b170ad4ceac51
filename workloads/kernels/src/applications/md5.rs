//! A search for the key that has a given MD5 digest (RFC 1321).

use warpweft_kernels::{for_all, Min};

/// The lower-case letters in a key.
pub const KEY_LENGTH: usize = 6;

/// The integer part of 2³² |sin(i + 1)|.
const SINES: [u32; 64] = [
    0xd76a_a478,
    0xe8c7_b756,
    0x2420_70db,
    0xc1bd_ceee,
    0xf57c_0faf,
    0x4787_c62a,
    0xa830_4613,
    0xfd46_9501,
    0x6980_98d8,
    0x8b44_f7af,
    0xffff_5bb1,
    0x895c_d7be,
    0x6b90_1122,
    0xfd98_7193,
    0xa679_438e,
    0x49b4_0821,
    0xf61e_2562,
    0xc040_b340,
    0x265e_5a51,
    0xe9b6_c7aa,
    0xd62f_105d,
    0x0244_1453,
    0xd8a1_e681,
    0xe7d3_fbc8,
    0x21e1_cde6,
    0xc337_07d6,
    0xf4d5_0d87,
    0x455a_14ed,
    0xa9e3_e905,
    0xfcef_a3f8,
    0x676f_02d9,
    0x8d2a_4c8a,
    0xfffa_3942,
    0x8771_f681,
    0x6d9d_6122,
    0xfde5_380c,
    0xa4be_ea44,
    0x4bde_cfa9,
    0xf6bb_4b60,
    0xbebf_bc70,
    0x289b_7ec6,
    0xeaa1_27fa,
    0xd4ef_3085,
    0x0488_1d05,
    0xd9d4_d039,
    0xe6db_99e5,
    0x1fa2_7cf8,
    0xc4ac_5665,
    0xf429_2244,
    0x432a_ff97,
    0xab94_23a7,
    0xfc93_a039,
    0x655b_59c3,
    0x8f0c_cc92,
    0xffef_f47d,
    0x8584_5dd1,
    0x6fa8_7e4f,
    0xfe2c_e6e0,
    0xa301_4314,
    0x4e08_11a1,
    0xf753_7e82,
    0xbd3a_f235,
    0x2ad7_d2bb,
    0xeb86_d391,
];

const SHIFTS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

const START: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

/// The digest, as little-endian words, of a message of at most 55 bytes: one block.
pub fn digest(message: &[u8]) -> [u32; 4] {
    let mut block = [0u32; 16];
    for i in 0..message.len() {
        block[i / 4] |= u32::from(message[i]) << (8 * (i % 4));
    }
    block[message.len() / 4] |= 0x80 << (8 * (message.len() % 4));
    block[14] = 8 * message.len() as u32;

    let [mut a, mut b, mut c, mut d] = START;
    for i in 0..64 {
        let (mixed, word) = match i / 16 {
            0 => ((b & c) | (!b & d), i),
            1 => ((d & b) | (!d & c), (5 * i + 1) % 16),
            2 => (b ^ c ^ d, (3 * i + 5) % 16),
            _ => (c ^ (b | !d), (7 * i) % 16),
        };
        let sum = a.wrapping_add(mixed).wrapping_add(SINES[i]).wrapping_add(block[word]);
        (a, d, c) = (d, c, b);
        b = b.wrapping_add(sum.rotate_left(SHIFTS[i / 16][i % 4]));
    }
    [a.wrapping_add(START[0]), b.wrapping_add(START[1]), c.wrapping_add(START[2]), d.wrapping_add(START[3])]
}

/// A number in base 26, with its lowest digit first.
pub fn key(mut number: usize) -> [u8; KEY_LENGTH] {
    let mut letters = [0; KEY_LENGTH];
    for i in 0..KEY_LENGTH {
        letters[i] = b'a' + (number % 26) as u8;
        number /= 26;
    }
    letters
}

/// The number of the first key with this digest, or `u32::MAX`.
#[for_all(reduce = Min)]
pub fn find_key(number: usize, target: [u32; 4]) -> u32 {
    if digest(&key(number)) == target {
        number as u32
    } else {
        u32::MAX
    }
}
