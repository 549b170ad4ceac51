//! Krylov solvers for A x = b, in `f32` and `f64`.
//!
//! A is a [`Csr`](warpweft_runtime::Csr), a dense matrix, or the caller's own [`operator`]. The iteration runs
//! on the device, and the host looks at it only every few iterations. Results repeat exactly on one
//! kind of device, at any thread count.
//!
//! `Ok` means that ‖b − A x‖ ≤ tolerance · ‖b‖ for a residual computed afresh from `x`. Otherwise
//! the error, [`Error::NotConverged`](warpweft_runtime::Error::NotConverged) or
//! [`Error::Breakdown`](warpweft_runtime::Error::Breakdown), carries that residual, and `x` holds the last iterate.
//!
//! ```
//! use warpweft::solvers::{Stop, cg};
//! use warpweft::{Array, Csr, Device};
//!
//! let device = Device::cpu();
//! let a = Csr::from_triplets(&device, [2, 2], [(0, 0, 4.0), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 3.0)])?;
//! let b = Array::from_slice(&device, 2, &[6.0_f64, 7.0])?;
//! let mut x = Array::zeros(&device, 2)?;
//! let solved = cg(&a, &b, &mut x, Stop::at(1e-12))?;
//! assert_eq!(solved.iterations, 2);
//! assert!((x.get(1)? - 2.0).abs() < 1e-12);
//! # Ok::<(), warpweft::Error>(())
//! ```

mod bicgstab;
mod cg;
mod multi_shift;
mod operator;
mod system;

pub use bicgstab::bicgstab;
pub use cg::{cg, cg_jacobi};
pub use multi_shift::cg_multi_shift;
pub use operator::{LinearOperator, operator};
pub use warpweft_runtime::library::Breakdown;

/// When a solver stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    tolerance: f64,
    max_iterations: Option<usize>,
}

impl Stop {
    /// At ‖b − A x‖ ≤ `tolerance` · ‖b‖, or after ten iterations for each unknown.
    pub fn at(tolerance: f64) -> Self {
        Self { tolerance, max_iterations: None }
    }

    /// Gives up after this many iterations instead.
    #[must_use]
    pub fn max_iterations(self, iterations: usize) -> Self {
        Self { max_iterations: Some(iterations), ..self }
    }
}

/// How a system was solved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solved {
    /// The number of iterations.
    pub iterations: usize,
    /// ‖b − A x‖ / ‖b‖, computed from the final x; 0 if b is 0.
    pub residual: f64,
}
