use crate::THREADS;
use core::sync::atomic::Ordering;
use cuda_std::atomic::AtomicF64;
use cuda_std::{kernel, shared_array, thread};

/// Adds the dot product of `x` and `y` to `total`.
///
/// # Safety
/// Blocks have `THREADS` threads, and there is a thread for each element of `x`.
#[kernel]
pub unsafe fn dot(x: &[f64], y: &[f64], total: &AtomicF64) {
    let sums = shared_array![f64; THREADS];
    let (mine, i) = (thread::thread_idx_x() as usize, thread::index_1d() as usize);
    *sums.add(mine) = if i < x.len() { x[i] * y[i] } else { 0.0 };

    let mut half = THREADS / 2;
    while half > 0 {
        thread::sync_threads();
        if mine < half {
            *sums.add(mine) += *sums.add(mine + half);
        }
        half /= 2;
    }
    if mine == 0 {
        total.fetch_add(*sums, Ordering::Relaxed);
    }
}
