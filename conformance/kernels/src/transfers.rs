use warpweft_kernels::{for_all, Sum, View};

/// Adds `rounds` to each element, slowly.
#[for_all]
pub fn count_on(_: usize, x: &mut f32, rounds: u32) {
    (0..rounds).for_each(|_| *x += 1.0);
}

#[for_all(reduce = Sum)]
pub fn total(i: usize, x: View<f32, 1>) -> f64 {
    f64::from(x[i])
}

/// Faults if `x` is empty.
#[for_all]
pub fn spread_first(_: usize, y: &mut f32, x: View<f32, 1>) {
    *y = x[0];
}
