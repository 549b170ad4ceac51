//! A dense array with a block on each rank.

use super::{Blocks, Exchange, WithHalos};
use crate::launch::stage::Step;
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
    /// Whether it may have been written since then.
    stale: bool,
}

impl<T: Pod, const R: usize> DistributedArray<T, R> {
    fn holding(blocks: &Blocks<R>, held: Array<T, R>) -> Self {
        Self { blocks: blocks.clone(), held, exchange: None, stale: false }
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
        Ok(Self { stale: self.stale, ..Self::holding(&self.blocks, self.held_view().try_clone()?) })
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

    /// This rank's block, under the indices of the whole. It has its halos only while they are fresh: until
    /// the array is written, and again after an exchange. So reading a stale one is a fault.
    pub fn local(&self) -> ArrayView<'_, T, R> {
        if self.stale { self.block() } else { self.held_view() }
    }

    /// [`local`](Self::local), for writing. The halos are stale afterwards.
    pub fn local_mut(&mut self) -> ArrayViewMut<'_, T, R> {
        let stale = std::mem::replace(&mut self.stale, true);
        self.lent_mut(!stale)
    }

    /// Reads one element, on every rank. Collective.
    pub fn get(&self, index: [usize; R]) -> Result<T> {
        let (owner, world) = (self.owner("get", index)?, self.blocks.world());
        Ok(world
            .gather_from_all("get", if owner == world.rank() { self.held.get(index)? } else { T::zeroed() })
            [owner])
    }

    /// Replaces one element if this rank owns it.
    pub fn set(&mut self, index: [usize; R], value: T) -> Result<()> {
        let is_owner = self.owner("set", index)? == self.blocks.world().rank();
        let mut local = self.local_mut();
        if is_owner { local.set(index, value) } else { Ok(()) }
    }

    fn owner(&self, operation: &str, index: [usize; R]) -> Result<usize> {
        Error::require_inside(operation, index, self.blocks.shape())
            .map(|()| self.blocks.split().owner(index))
    }

    /// This rank's block without its halos.
    pub(super) fn block(&self) -> ArrayView<'_, T, R> {
        without_halos(&self.blocks, self.held_view())
    }

    /// A graph would write or read the halos unseen, so it gets only an array that has none.
    fn held_view(&self) -> ArrayView<'_, T, R> {
        let mut view = self.held.view();
        view.storage.buffer = view.storage.buffer.filter(|_| self.blocks.split().halos == [0; R]);
        view
    }

    /// The block, `with_halos` or without. The caller sees to it that they are marked stale if it writes.
    pub(super) fn lent_mut(&mut self, with_halos: bool) -> ArrayViewMut<'_, T, R> {
        let mut view = self.held.view_mut();
        view.storage.0.buffer = view.storage.0.buffer.filter(|_| self.blocks.split().halos == [0; R]);
        if with_halos { view } else { without_halos(&self.blocks, view) }
    }

    /// Every rank calls this for a loop that writes, even one that has none of its iterations.
    pub(super) fn mark_stale(&mut self) {
        self.stale = true;
    }

    pub(super) fn advance_exchange(&mut self, step: Step) -> Result<()> {
        self.blocks.device().require_not_recording("exchange")?;
        let exchange = match &mut self.exchange {
            Some(exchange) => exchange,
            none => none.insert(Exchange::following(self.blocks.plan()?)?),
        };
        let len = self.held.len();
        match step {
            Step::Check => Ok(()),
            Step::Pack => exchange.pack(&self.held.view().reshape(len)?),
            Step::Send => exchange.send(),
            Step::Finish => {
                exchange.finish(&mut self.held.view_mut().reshape(len)?).map(|()| self.stale = false)
            }
        }
    }
}

fn without_halos<S: Borrow, T: Pod, const R: usize>(
    blocks: &Blocks<R>,
    held: Dense<S, T, R>,
) -> Dense<S, T, R> {
    let owned = blocks.owned();
    let first = owned.each_ref().map(|range| range.start as isize);
    held.slice::<usize>(owned)
        .and_then(|block| block.with_lower_bounds(first))
        .expect("a rank holds its block")
}

impl<T, const R: usize> fmt::Debug for DistributedArray<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("DistributedArray").field("blocks", &self.blocks).field("local", &self.held).finish()
    }
}
