//! The CPU's routines, which are faer's. The only module that names it.
//!
//! faer is generic and slow to compile. Each routine here passes through a function that is not
//! generic, so that it is compiled once, with this crate, and not again by every user.

use super::block::Block;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::lu::partial_pivoting::factor as plu;
use faer::linalg::{matmul::matmul, triangular_solve};
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par};
use numerics_kernels::linalg::Matrix;
use warpweft_kernels::Real;
use warpweft_runtime::library::Native;

/// Below this many multiplications, waking other threads costs more than they save.
const WORTH_SHARING: usize = 1 << 20;

enum Routine<'a, T> {
    Multiply { alpha: T, a: Block<'a, T>, b: Block<'a, T>, accumulate: bool },
    Substitute { lower: Block<'a, T>, unit: bool },
    Cholesky { failed_at: &'a mut Option<usize> },
    Lu { order: &'a mut [u32], swaps: &'a mut usize },
}

/// Runs a routine that writes `$target`. In `$routine`, `$cast` gives blocks their concrete type.
macro_rules! dispatch {
    ($cpu:ident, $target:expr, $depth:expr, |$cast:ident| $routine:expr) => {
        if let Some(target) = $target.as_type::<f32>() {
            let $cast = concrete::<T, f32>;
            run_f32($cpu, $routine, target, $depth)
        } else {
            let $cast = concrete::<T, f64>;
            run_f64($cpu, $routine, $cast($target), $depth)
        }
    };
}

fn concrete<T: Real, U: Real>(block: Block<T>) -> Block<U> {
    block.as_type().expect("the routine was chosen by type")
}

/// C = α A B, plus C if `accumulate`.
///
/// # Safety
/// C is written: see [`Block`].
pub(super) unsafe fn multiply<T: Real>(
    cpu: Native,
    alpha: T,
    a: Block<T>,
    b: Block<T>,
    accumulate: bool,
    c: Block<T>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        dispatch!(cpu, c, a.shape()[1], |cast| Routine::Multiply {
            alpha: alpha.to_f64() as _,
            a: cast(a),
            b: cast(b),
            accumulate
        })
    }
}

/// B = L⁻¹ B.
///
/// # Safety
/// B is written: see [`Block`].
pub(super) unsafe fn substitute<T: Real>(cpu: Native, lower: Block<T>, unit: bool, b: Block<T>) {
    // SAFETY: the caller's promise.
    unsafe { dispatch!(cpu, b, b.shape()[0], |cast| Routine::Substitute { lower: cast(lower), unit }) }
}

/// Factors the lower triangle in place, or says at which pivot it cannot.
///
/// # Safety
/// `a` is written: see [`Block`].
pub(super) unsafe fn cholesky<T: Real>(cpu: Native, a: Block<T>) -> Option<usize> {
    let mut failed_at = None;
    // SAFETY: the caller's promise.
    unsafe { dispatch!(cpu, a, a.shape()[0], |_cast| Routine::Cholesky { failed_at: &mut failed_at }) };
    failed_at
}

/// Factors a square matrix in place. Returns the order of the rows and the number of swaps.
///
/// # Safety
/// `a` is written: see [`Block`].
pub(super) unsafe fn lu<T: Real>(cpu: Native, a: Block<T>) -> (Vec<u32>, usize) {
    let (mut order, mut swaps) = (vec![0; a.shape()[0]], 0);
    // SAFETY: the caller's promise.
    unsafe { dispatch!(cpu, a, a.shape()[0], |_cast| Routine::Lu { order: &mut order, swaps: &mut swaps }) };
    (order, swaps)
}

/// # Safety
/// As for [`run`].
#[inline(never)]
unsafe fn run_f32(cpu: Native, routine: Routine<f32>, target: Block<f32>, depth: usize) {
    // SAFETY: the caller's promise.
    unsafe { run(cpu, routine, target, depth) }
}

/// # Safety
/// As for [`run`].
#[inline(never)]
unsafe fn run_f64(cpu: Native, routine: Routine<f64>, target: Block<f64>, depth: usize) {
    // SAFETY: the caller's promise.
    unsafe { run(cpu, routine, target, depth) }
}

/// Each element of the target takes about `depth` multiplications.
///
/// # Safety
/// The target is written: see [`Block`]. All blocks are in host memory.
unsafe fn run<T: Real + RealField>(cpu: Native, routine: Routine<T>, target: Block<T>, depth: usize) {
    let name = match routine {
        Routine::Multiply { .. } => "gemm",
        Routine::Substitute { .. } => "substitute",
        Routine::Cholesky { .. } => "cholesky",
        Routine::Lu { .. } => "lu",
    };
    let Matrix { first, rows, columns, row_stride, column_stride } = target.matrix;
    if target.is_empty() {
        return;
    }
    // SAFETY: the caller's promise.
    let target = unsafe { MatMut::from_raw_parts_mut(first, rows, columns, row_stride, column_stride) };
    if (rows * columns).saturating_mul(depth) < WORTH_SHARING {
        cpu.call(name, || call(routine, target, Par::Seq));
        // faer's assembly leaves the upper halves of the vector registers in use. On some Intel cores this
        // thread's scalar code would then run a hundred times slower wherever it calls the maths library.
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            // SAFETY: the CPU has the instruction.
            unsafe { std::arch::x86_64::_mm256_zeroupper() };
        }
    } else {
        cpu.in_pool(name, |threads| {
            call(routine, target, if threads > 1 { Par::rayon(threads) } else { Par::Seq })
        });
    }
}

fn read<T: Real>(block: Block<'_, T>) -> MatRef<'_, T> {
    let Matrix { first, rows, columns, row_stride, column_stride } = block.matrix;
    // SAFETY: the block is in host memory, and is apart from the one that is written.
    unsafe { MatRef::from_raw_parts(first, rows, columns, row_stride, column_stride) }
}

fn call<T: Real + RealField>(routine: Routine<T>, target: MatMut<T>, threads: Par) {
    let n = target.nrows();
    match routine {
        Routine::Multiply { alpha, a, b, accumulate } => {
            matmul(
                target,
                if accumulate { Accum::Add } else { Accum::Replace },
                read(a),
                read(b),
                alpha,
                threads,
            );
        }
        Routine::Substitute { lower, unit: true } => {
            triangular_solve::solve_unit_lower_triangular_in_place(read(lower), target, threads);
        }
        Routine::Substitute { lower, unit: false } => {
            triangular_solve::solve_lower_triangular_in_place(read(lower), target, threads);
        }
        Routine::Cholesky { failed_at } => {
            let mut scratch =
                MemBuffer::new(llt::cholesky_in_place_scratch::<T>(n, threads, Default::default()));
            let stack = MemStack::new(&mut scratch);
            let outcome =
                llt::cholesky_in_place(target, Default::default(), threads, stack, Default::default());
            *failed_at = outcome.err().map(|llt::LltError::NonPositivePivot { index }| index);
        }
        Routine::Lu { order, swaps } => {
            let mut scratch =
                MemBuffer::new(plu::lu_in_place_scratch::<u32, T>(n, n, threads, Default::default()));
            let (stack, mut inverse) = (MemStack::new(&mut scratch), vec![0; n]);
            *swaps = plu::lu_in_place(target, order, &mut inverse, threads, stack, Default::default())
                .0
                .transposition_count;
        }
    }
}
