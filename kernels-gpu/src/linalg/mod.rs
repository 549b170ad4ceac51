//! Matrix products, and the steps of the blocked factorisations that are not products.

mod elementwise;
mod gemm;
mod matrix;
mod panel;
mod triangular;

pub mod exported {
    pub use super::elementwise::*;
    pub use super::gemm::*;
    pub use super::matrix::Matrix;
    pub use super::panel::*;
    pub use super::triangular::*;
}
