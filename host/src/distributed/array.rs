//! A dense array with a block on each rank.

use super::arguments::Step;
use super::{Blocks, Exchange, WithHalos};
use crate::storage::Borrow;
use crate::{Array, ArrayView, ArrayViewMut, Dense, Error, Pod, Result};
use std::array::from_fn;
use std::fmt;

/// A dense array of which each rank holds its block and halos, under the indices of the whole.
///
/// [`Blocks::run`] runs loops over it.
pub struct DistributedArray<T, const R: usize> {
    blocks: Blocks<R>,
    held: Array<T, R>,
    /// Made when the halos are first refreshed.
    exchange: Option<Exchange<T>>,
}

impl<T: Pod, const R: usize> DistributedArray<T, R> {
    fn holding(blocks: &Blocks<R>, held: Array<T, R>) -> Self {
        Self { blocks: blocks.clone(), held, exchange: None }
    }

    /// An array whose bytes are all 0.
    pub fn zeros(blocks: &Blocks<R>) -> Result<Self> {
        Ok(Self::holding(blocks, Array::zeros(blocks.device(), blocks.split().held(blocks.world().rank()))?))
    }

    /// An array of `element(index)`, called on the host for this rank's block and halos. A periodic
    /// halo's indices are wrapped into the shape.
    pub fn from_fn(blocks: &Blocks<R>, mut element: impl FnMut([usize; R]) -> T) -> Result<Self> {
        let (shape, held) = (blocks.shape(), blocks.split().held(blocks.world().rank()));
        let wrap = |at: isize, extent: usize| {
            if at.cast_unsigned() < extent { at } else { at.rem_euclid(extent as isize) }.cast_unsigned()
        };
        let wrapped = |index: [isize; R]| element(from_fn(|axis| wrap(index[axis], shape[axis])));
        Ok(Self::holding(blocks, Array::from_fn(blocks.device(), held, wrapped)?))
    }

    /// A copy.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self::holding(&self.blocks, self.held.try_clone()?))
    }

    /// How it is cut.
    pub fn blocks(&self) -> &Blocks<R> {
        &self.blocks
    }

    /// As an argument of [`Blocks::run`], has it refresh the halos, and lets the kernel read them.
    /// An iteration may read them up to their width away from its own index.
    pub fn with_halos(&mut self) -> WithHalos<'_, T, R> {
        WithHalos::new(self)
    }

    /// Refreshes the halos now. Collective.
    pub fn exchange(&mut self) -> Result<()> {
        self.advance_exchange(Step::Pack)?;
        self.advance_exchange(Step::Finish)
    }

    /// This rank's block with its halos as they were last refreshed, under the indices of the whole.
    pub fn local(&self) -> ArrayView<'_, T, R> {
        self.held.view()
    }

    /// [`local`](Self::local), for writing.
    pub fn local_mut(&mut self) -> ArrayViewMut<'_, T, R> {
        self.held.view_mut()
    }

    /// Reads one element, on every rank. Collective.
    pub fn get(&self, index: [usize; R]) -> Result<T> {
        let (owner, world) = (self.owner("get", index)?, self.blocks.world());
        Ok(world.all_gather(if owner == world.rank() { self.held.get(index)? } else { T::zeroed() })[owner])
    }

    /// Replaces one element if this rank owns it.
    pub fn set(&mut self, index: [usize; R], value: T) -> Result<()> {
        if self.owner("set", index)? == self.blocks.world().rank() {
            self.held.set(index, value)
        } else {
            Ok(())
        }
    }

    fn owner(&self, operation: &str, index: [usize; R]) -> Result<usize> {
        Error::require_inside(operation, index, self.blocks.shape())
            .map(|()| self.blocks.split().owner(index))
    }

    /// This rank's block without its halos.
    pub(super) fn block(&self) -> Result<ArrayView<'_, T, R>> {
        without_halos(&self.blocks, self.held.view())
    }

    pub(super) fn block_mut(&mut self) -> Result<ArrayViewMut<'_, T, R>> {
        without_halos(&self.blocks, self.held.view_mut())
    }

    pub(super) fn advance_exchange(&mut self, step: Step) -> Result<()> {
        let exchange = match &mut self.exchange {
            Some(exchange) => exchange,
            none => none.insert(Exchange::following(self.blocks.plan()?)?),
        };
        let len = self.held.len();
        match step {
            Step::Check => Ok(()),
            Step::Pack => exchange.pack(&self.held.view().reshape(len)?),
            Step::Send => exchange.send(),
            Step::Finish => exchange.finish(&mut self.held.view_mut().reshape(len)?),
        }
    }
}

fn without_halos<S: Borrow, T: Pod, const R: usize>(
    blocks: &Blocks<R>,
    held: Dense<S, T, R>,
) -> Result<Dense<S, T, R>> {
    let owned = blocks.owned();
    let first = owned.each_ref().map(|range| range.start as isize);
    held.slice::<usize>(owned)?.with_lower_bounds(first)
}

impl<T, const R: usize> fmt::Debug for DistributedArray<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("DistributedArray").field("blocks", &self.blocks).field("local", &self.held).finish()
    }
}
