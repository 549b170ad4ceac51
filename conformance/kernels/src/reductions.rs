use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{
    for_all, math, ArgMax, ArgMin, Max, Min, Number, Operator, Product, Strided, Sum, View,
};

#[for_all(reduce = Sum, instances(<f64, 1>, <f32, 1>, <f64, 2>, <f64, 3>))]
pub fn sum<T: Number, const R: usize>(index: [usize; R], x: View<T, R>) -> T {
    x[index]
}

#[for_all(reduce = Sum)]
pub fn count_bytes(i: usize, x: View<u8, 1>) -> u64 {
    u64::from(x[i])
}

#[for_all(reduce = Sum)]
pub fn sum_indices(i: usize) -> u64 {
    i as u64
}

#[for_all(reduce = Product)]
pub fn product(i: u32) -> u64 {
    u64::from(i)
}

#[for_all(reduce = (Min, Max))]
pub fn extremes(i: usize, x: View<f64, 1>) -> (f64, f64) {
    (x[i], x[i])
}

#[for_all(reduce = (ArgMin, ArgMax), instances(f64, i32))]
pub fn arg_extremes<T: Number>(i: usize, x: View<T, 1>) -> (T, T) {
    (x[i], x[i])
}

#[for_all(reduce = ArgMax)]
pub fn peak(index: [isize; 2], x: View<f32, 2, Strided>) -> f32 {
    x[index]
}

/// Members of different sizes, and an output beside them.
#[for_all(reduce = (Sum, Max, ArgMin))]
pub fn halve_and_survey(index: [usize; 2], half: &mut f64, x: View<f64, 2, Strided>) -> (f64, u8, f32) {
    *half = 0.5 * x[index];
    (x[index], (index[0] % 200) as u8, x[index] as f32)
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    pub low: [f32; 3],
    pub high: [f32; 3],
}

#[derive(Clone, Copy)]
pub struct Union;

impl Operator<Bounds> for Union {
    fn identity() -> Bounds {
        Bounds { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3] }
    }

    fn combine(mut a: Bounds, b: Bounds) -> Bounds {
        for axis in 0..3 {
            a.low[axis] = math::min(a.low[axis], b.low[axis]);
            a.high[axis] = math::max(a.high[axis], b.high[axis]);
        }
        a
    }
}

#[for_all(reduce = Union)]
pub fn bounding_box(i: usize, points: View<[f32; 3], 1>) -> Bounds {
    Bounds { low: points[i], high: points[i] }
}

/// Neither associative nor commutative, so its result shows any difference in the tree.
#[derive(Clone, Copy)]
pub struct Scramble;

impl Operator<u64> for Scramble {
    fn identity() -> u64 {
        1
    }

    fn combine(a: u64, b: u64) -> u64 {
        (a.rotate_left(23) ^ b).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(a)
    }
}

#[for_all(reduce = Scramble, instances(1, 2, 4))]
pub fn tree_shape<const R: usize>(index: [usize; R]) -> u64 {
    index.iter().fold(7, |hash, &coordinate| Scramble::combine(hash, coordinate as u64))
}
