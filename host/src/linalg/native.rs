//! The CPU's routines.

use super::block::Block;
use crate::backend::Backend;
use warpweft_kernels::{Real, math};

fn on_host<T>(target: Block<T>, work: impl FnOnce()) {
    let Backend::Cpu(cpu) = target.device.backend() else { unreachable!("native code is for host memory") };
    cpu.beside_others(work);
}

/// C = α A B, plus C if `accumulate`.
///
/// # Safety
/// C is written: see [`Block`].
pub(super) unsafe fn multiply<T: Real>(alpha: T, a: Block<T>, b: Block<T>, accumulate: bool, c: Block<T>) {
    let ([m, n], depth) = (c.shape(), a.shape()[1]);
    // SAFETY: the caller's promise.
    on_host(c, || unsafe {
        for i in 0..m {
            let mut sums = vec![T::ZERO; n];
            for k in 0..depth {
                let factor = *a.matrix.at(i, k);
                sums.iter_mut().enumerate().for_each(|(j, sum)| *sum += factor * *b.matrix.at(k, j));
            }
            for (j, sum) in sums.into_iter().enumerate() {
                *c.matrix.at(i, j) = alpha * sum + if accumulate { *c.matrix.at(i, j) } else { T::ZERO };
            }
        }
    });
}

/// B = L⁻¹ B.
///
/// # Safety
/// B is written: see [`Block`].
pub(super) unsafe fn substitute<T: Real>(lower: Block<T>, unit: bool, b: Block<T>) {
    let ([n, columns], l, x) = (b.shape(), lower.matrix, b.matrix);
    // SAFETY: the caller's promise.
    on_host(b, || unsafe {
        for (i, j) in (0..n).flat_map(|i| (0..columns).map(move |j| (i, j))) {
            let rest = (0..i).fold(*x.at(i, j), |rest, k| rest - *l.at(i, k) * *x.at(k, j));
            *x.at(i, j) = if unit { rest } else { rest / *l.at(i, i) };
        }
    });
}

/// Factors the lower triangle in place, or says at which pivot it cannot.
///
/// # Safety
/// `a` is written: see [`Block`].
pub(super) unsafe fn cholesky<T: Real>(a: Block<T>) -> Option<usize> {
    let (n, l) = (a.shape()[0], a.matrix);
    // SAFETY: the caller's promise.
    (0..n).find(|&j| unsafe {
        for i in j..n {
            let rest = (0..j).fold(*l.at(i, j), |rest, k| rest - *l.at(i, k) * *l.at(j, k));
            *l.at(i, j) = if i == j { math::sqrt(rest) } else { rest / *l.at(j, j) };
        }
        !(*l.at(j, j) > T::ZERO && *l.at(j, j) < T::GREATEST)
    })
}

/// Factors a square matrix in place. Returns the order of the rows and the number of swaps.
///
/// # Safety
/// `a` is written: see [`Block`].
pub(super) unsafe fn lu<T: Real>(a: Block<T>) -> (Vec<u32>, usize) {
    let (n, a) = (a.shape()[0], a.matrix);
    let (mut order, mut swaps): (Vec<u32>, _) = ((0..n as u32).collect(), 0);
    for k in 0..n {
        // SAFETY: the caller's promise.
        unsafe {
            let best = (k..n).rev().max_by_key(|&i| (*a.at(i, k)).to_f64().abs().to_bits()).unwrap_or(k);
            (0..n).for_each(|j| std::ptr::swap(a.at(k, j), a.at(best, j)));
            order.swap(k, best);
            swaps += usize::from(best != k);
            for i in k + 1..n {
                *a.at(i, k) /= *a.at(k, k);
                (k + 1..n).for_each(|j| *a.at(i, j) -= *a.at(i, k) * *a.at(k, j));
            }
        }
    }
    (order, swaps)
}
