//! Conjugate gradients.

use super::{element, finite, status, State};
use warpweft_kernels::{for_all, run_once, Min, Real, Strided, View};

/// Returns the least element of the diagonal, or NaN if one cannot be inverted.
#[for_all(reduce = Min, unroll = false, instances(f32, f64))]
pub fn invert<T: Real>(i: usize, inverse: &mut T, diagonal: View<T, 1, Strided>) -> T {
    let element = diagonal[i];
    *inverse = T::ONE / element;
    if element > T::ZERO && (element == T::GREATEST || *inverse == T::GREATEST) {
        T::from_f64(f64::NAN)
    } else {
        element
    }
}

/// Takes p · A p from `product`, and the new [r · z, r · r] from `residual`.
#[run_once(instances(f32, f64))]
pub fn cg_scalars<T: Real>(state: &mut State, product: &[T; 2], residual: &[T; 2]) {
    let (curvature, rho, squares) = (product[0].to_f64(), residual[0].to_f64(), residual[1].to_f64());
    state.updating = 0;
    if state.status != status::RUNNING {
        return;
    }
    if finite(curvature) && curvature <= 0.0 {
        state.status = status::NOT_POSITIVE_DEFINITE;
    } else if !(finite(curvature) && finite(rho) && finite(squares)) {
        state.status = status::NOT_FINITE;
    } else {
        state.beta = rho / state.rho;
        state.rho = rho;
        state.squares = squares;
        state.iterations += 1;
        state.updating = 1;
        if squares <= state.goal {
            state.status = status::REACHED;
        }
    }
}

/// x ← x + α p and p ← z + β p. Updating x here and not with r saves reading p twice.
#[for_all(instances(f32, f64))]
pub fn cg_advance<T: Real>(
    i: usize,
    x: &mut T,
    p: &mut T,
    r: View<T, 1>,
    inverse_diagonal: View<T, 1>,
    state: &State,
    one: &T,
) {
    let z = element(r, i, one) * element(inverse_diagonal, i, one);
    if state.updating != 0 {
        *x += T::from_f64(state.alpha) * *p;
        *p = z + T::from_f64(state.beta) * *p;
    }
}
