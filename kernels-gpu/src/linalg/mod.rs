//! Matrix products, and the steps of the blocked factorisations that are not products.

mod elementwise;
mod gemm;
mod matrix;
mod panel;
mod survey;
mod triangular;
mod vectors;

pub mod exported {
    pub use super::elementwise::*;
    pub use super::gemm::*;
    pub use super::matrix::Matrix;
    pub use super::panel::*;
    pub use super::survey::*;
    pub use super::triangular::*;
    pub use super::vectors::*;
}
