//! Kernels of whole applications, which `warpweft bench` times beside CUDA C++.
//!
//! They are written as a scientist new to the library would write them, and are not to be tuned:
//! where one is slow, the fault is the library's or the compiler's.

#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

pub mod dirac;
pub mod hydro;
pub mod kinetics;
pub mod lbm;
pub mod lookup;
pub mod md5;
pub mod nbody;
pub mod spectral;
pub mod weno;
