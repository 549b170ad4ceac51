//! A graph writes arrays without borrowing them, so its replay excludes all other work on its device.
//!
//! A thread that has its turn waits only for threads that are already working for it, and takes up no job
//! of rayon's meanwhile. So it finishes however many threads of a pool are waiting for theirs.

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::cell::Cell;

thread_local! {
    /// The device on which this thread has its turn.
    static TAKEN: Cell<*const Turns> = const { Cell::new(std::ptr::null()) };
}

/// The lock is fair: with `std`'s, a loop of replays would keep every other thread out.
#[derive(Default)]
pub(super) struct Turns(RwLock<()>);

pub(super) struct Turn<'a> {
    earlier: *const Turns,
    _shared: Option<RwLockReadGuard<'a, ()>>,
    _exclusive: Option<RwLockWriteGuard<'a, ()>>,
}

impl Turns {
    /// `None` within a turn that this thread has already.
    pub fn take(&self, exclusive: bool) -> Option<Turn<'_>> {
        (!std::ptr::eq(TAKEN.get(), self)).then(|| Turn {
            _shared: (!exclusive).then(|| self.0.read()),
            _exclusive: exclusive.then(|| self.0.write()),
            earlier: TAKEN.replace(self),
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        TAKEN.set(self.earlier);
    }
}
