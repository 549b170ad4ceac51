//! Matrix products, and the steps of the blocked factorisations that are not products.

mod elementwise;
mod gemm;
mod matrix;
mod panel;
mod survey;
mod triangular;
mod vectors;

pub use elementwise::*;
pub use gemm::*;
pub use matrix::Matrix;
pub use panel::*;
pub use survey::*;
pub use triangular::*;
pub use vectors::*;
