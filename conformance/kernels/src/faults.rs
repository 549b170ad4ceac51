use warpweft_kernels::{for_all, InPlace, Operator, Sum, View};

pub const FILE: &str = file!();

pub const SHIFTED_LINE: u32 = line!() + 3;
#[for_all]
pub fn shifted([i, j]: [isize; 2], out: &mut f64, x: View<f64, 2>, shift: isize) {
    *out = x[[i, j + shift]];
}

#[for_all(reduce = Sum)]
pub fn gather_sum(i: usize, positions: View<u32, 1>, x: View<f64, 1>) -> f64 {
    x[positions[i]]
}

pub const ASSERTS_LINE: u32 = line!() + 3;
#[for_all]
pub fn asserts(i: usize, x: View<f64, 1>) {
    assert!(x[i] >= 0.0, "a density is never negative");
}

pub const DIVIDES_LINE: u32 = line!() + 3;
#[for_all]
pub fn divides(_: usize, x: &mut i32, divisor: i32) {
    *x /= divisor;
}

pub const LOCAL_TABLE_LINE: u32 = line!() + 3;
#[for_all]
pub fn local_table(i: usize, out: &mut u32) {
    *out = [2, 3, 5, 7][i];
}

#[for_all(reduce = Sum)]
pub fn slice_sum(_: usize, x: View<u32, 1>, start: usize, end: usize) -> u32 {
    x.slice(start..end).iter().sum()
}

#[for_all]
pub fn reads_diagonal([i, j]: [usize; 2], mut u: InPlace<f64, 2>) {
    *u.own() = u[[i, j]] + u[[i + 1, j + 1]];
}

/// Panics only near the root of the tree.
#[derive(Clone, Copy)]
pub struct SumBelow;

pub const SUM_BELOW_LINE: u32 = line!() + 7;
impl Operator<u32> for SumBelow {
    fn identity() -> u32 {
        0
    }

    fn combine(a: u32, b: u32) -> u32 {
        assert!(a + b < 10_000);
        a + b
    }
}

#[for_all(reduce = SumBelow)]
pub fn count_up(_: usize) -> u32 {
    1
}
