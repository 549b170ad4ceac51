//! Solving with a triangular matrix, by halves, so that most of the work is products.

use super::block::{Aligned, Block, Change, halve};
use super::native;
use super::product::Product;
use numerics_kernels::linalg::{
    Part, SUBSTITUTION_SHARED, TRIANGLE, TRIANGLE_THREADS, VECTOR_SHARED, VECTOR_THREADS, substitute,
    substitute_vectors, vector_mailbox_words,
};
use warpweft_kernels::Real;
use warpweft_runtime::library::Engine;
use warpweft_runtime::{Array, Grid, Result};

/// So many right-hand sides are solved in one launch, each with its own pass over the triangle.
const FEW: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Diagonal {
    Stored,
    Ones,
    /// Half of what is stored.
    Halved,
}

/// One triangle of a square block. The other is never read.
#[derive(Clone, Copy)]
pub(super) struct Triangle<'a, T> {
    block: Block<'a, T>,
    lower: bool,
    diagonal: Diagonal,
}

impl<'a, T: Real> Triangle<'a, T> {
    pub fn lower(block: Block<'a, T>, diagonal: Diagonal) -> Self {
        Self { block, lower: true, diagonal }
    }

    pub fn upper(block: Block<'a, T>, diagonal: Diagonal) -> Self {
        Self { block, lower: false, diagonal }
    }

    pub fn transposed(self) -> Self {
        Self { block: self.block.transposed(), lower: !self.lower, ..self }
    }

    /// Replaces B by this triangle's inverse times B.
    ///
    /// # Safety
    /// B is written: see [`Block`].
    pub unsafe fn solve(self, b: Block<T>) -> Result<()> {
        let n = b.shape()[0];
        assert!(self.block.shape() == [n, n], "a solve with mismatched blocks");
        if b.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller's promise, and the halves of B are apart.
        unsafe {
            if n <= TRIANGLE || b.shape()[1] <= FEW || matches!(b.device.engine(), Engine::Native(_)) {
                return self.substitute(b);
            }
            let half = halve(n, TRIANGLE);
            let (first, second) = if self.lower { (0..half, half..n) } else { (half..n, 0..half) };
            let (solved, rest) = (b.rows(first.clone()), b.rows(second.clone()));
            Self { block: self.block.square(first.clone()), ..self }.solve(solved)?;
            Product::subtracting(rest, self.block.rows(second.clone()).columns(first), solved).run()?;
            Self { block: self.block.square(second), ..self }.solve(rest)
        }
    }

    /// An upper triangle read backwards is a lower one.
    fn as_lower<'b>(self, b: Block<'b, T>) -> (Block<'a, T>, Block<'b, T>) {
        match self.lower {
            true => (self.block, b),
            false => (self.block.upside_down().transposed().upside_down().transposed(), b.upside_down()),
        }
    }

    /// # Safety
    /// As for [`solve`](Self::solve).
    unsafe fn substitute(self, b: Block<T>) -> Result<()> {
        let factor = T::from_f64(match self.diagonal {
            Diagonal::Stored => 1.0,
            Diagonal::Ones => 0.0,
            Diagonal::Halved => 0.5,
        });
        let (lower, target) = self.as_lower(b);
        // SAFETY: the caller's promise; the copy is new, and in host memory.
        unsafe {
            let Engine::Native(cpu) = b.device.engine() else {
                if let [n, columns] = b.shape()
                    && n > TRIANGLE
                {
                    let mut mailbox =
                        Array::<u64, 1>::zeros(b.device, vector_mailbox_words::<T>(n, columns))?;
                    let grid = Grid::new((n.div_ceil(TRIANGLE) * columns) as u32, VECTOR_THREADS as u32)
                        .shared_bytes(VECTOR_SHARED * size_of::<T>());
                    return b.device.launch(
                        substitute_vectors::<T>,
                        grid,
                        (lower.matrix, factor, target.matrix, &mut mailbox),
                    );
                }
                let blocks = b.shape()[1].div_ceil(TRIANGLE_THREADS) as u32;
                let grid = Grid::new(blocks, TRIANGLE_THREADS as u32)
                    .shared_bytes(SUBSTITUTION_SHARED * size_of::<T>());
                return b.device.launch(substitute::<T>, grid, (lower.matrix, factor, target.matrix));
            };
            if self.diagonal == Diagonal::Halved {
                let copy = Aligned::copy_of(self.block, Part::WHOLE, Change::NONE)?;
                (0..b.shape()[0]).for_each(|i| *copy.block().matrix.at(i, i) *= factor);
                return Triangle { block: copy.block(), lower: self.lower, diagonal: Diagonal::Stored }
                    .substitute(b);
            }
            let unit = self.diagonal == Diagonal::Ones;
            native::substitute(cpu, lower, unit, target);
        }
        Ok(())
    }
}
