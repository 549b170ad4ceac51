//! The methods of sparse matrices.

use warpweft_kernels::{for_all, CsrView, Real};

#[for_all(unroll = false, instances(f32, f64))]
pub fn diagonal<T: Real>(i: usize, element: &mut T, a: CsrView<T>) {
    *element = a.get([i, i]).unwrap_or(T::ZERO);
}
