//! Which host threads must hear of a fault.
//!
//! A fault makes a GPU skip every kernel queued behind it, whoever queued it. So each thread that has queued
//! one since the last clean wait gets the error, once. Until all have, any other thread may have been
//! handed their arrays, and gets it once too.

use crate::{Fault, Result};
use std::sync::{Arc, Weak};

thread_local! {
    static ALIVE: Arc<()> = Arc::new(());
}

/// A host thread. It cannot be upgraded once that has ended.
type Thread = Weak<()>;

#[inline]
fn this_thread() -> *const () {
    ALIVE.try_with(Arc::as_ptr).unwrap_or(std::ptr::null())
}

fn hold_this_thread() -> Thread {
    ALIVE.try_with(Arc::downgrade).unwrap_or_default()
}

#[derive(Default)]
pub(super) struct Witnesses {
    launches: u64,
    /// Each thread with a launch that is not known to have run, and the number of its last.
    waiting: Vec<(Thread, u64)>,
    untold: Vec<(Thread, Fault)>,
    /// Those that have heard of the latest fault.
    told: Vec<Thread>,
}

impl Witnesses {
    /// The calling thread has queued a kernel.
    #[inline]
    pub fn launched(&mut self) {
        self.launches += 1;
        let this = this_thread();
        match self.waiting.iter_mut().find(|(thread, _)| thread.as_ptr() == this) {
            Some((_, last)) => *last = self.launches,
            None => self.waiting.push((hold_this_thread(), self.launches)),
        }
    }

    pub fn launches(&self) -> u64 {
        self.launches
    }

    /// So many `launches` have run without a fault.
    pub fn ran(&mut self, launches: u64) {
        self.waiting.retain(|&(_, last)| last > launches);
    }

    /// Any launch since the last that ran may have caused this, or been skipped.
    pub fn faulted(&mut self, fault: &Fault) {
        self.told.clear();
        for (thread, _) in self.waiting.drain(..) {
            if self.untold.iter().all(|(other, _)| !other.ptr_eq(&thread)) {
                self.untold.push((thread, fault.clone()));
            }
        }
    }

    /// The fault that the calling thread has yet to hear of.
    pub fn tell(&mut self) -> Result<()> {
        let (this, Some((_, latest))) = (this_thread(), self.untold.last()) else { return Ok(()) };
        let fault = match self.untold.iter().position(|(thread, _)| thread.as_ptr() == this) {
            Some(own) => self.untold.remove(own).1,
            None if self.told.iter().any(|thread| thread.as_ptr() == this) => return Ok(()),
            None => {
                let fault = latest.clone();
                // This thread is taken to be the heir of those that have ended.
                self.untold.retain(|(thread, _)| thread.strong_count() > 0);
                fault
            }
        };
        self.told.retain(|thread| thread.strong_count() > 0);
        self.told.push(hold_this_thread());
        Err(Box::new(fault).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FaultCause;
    use std::sync::Mutex;

    fn fault() -> Fault {
        Fault {
            kernel: "bad".into(),
            file: String::new(),
            line: 0,
            cause: FaultCause::Panic { message: String::new() },
        }
    }

    fn elsewhere<V: Send>(work: impl FnOnce() -> V + Send) -> V {
        std::thread::scope(|scope| scope.spawn(work).join().unwrap())
    }

    #[test]
    fn a_thread_hears_once_of_a_fault_that_another_has_collected() {
        let mut witnesses = Witnesses::default();
        witnesses.launched();
        let heard = elsewhere(|| {
            witnesses.launched();
            witnesses.faulted(&fault());
            [witnesses.tell().is_err(), witnesses.tell().is_err()]
        });
        assert_eq!(heard, [true, false]);
        assert_eq!([witnesses.tell().is_err(), witnesses.tell().is_err()], [true, false]);
        assert!(elsewhere(|| witnesses.tell()).is_ok());
    }

    #[test]
    fn work_that_has_run_is_not_blamed() {
        let mut witnesses = Witnesses::default();
        witnesses.launched();
        witnesses.ran(witnesses.launches());
        elsewhere(|| {
            witnesses.launched();
            witnesses.faulted(&fault());
            assert!(witnesses.tell().is_err());
        });
        assert!(witnesses.tell().is_ok());
    }

    #[test]
    fn the_heir_of_a_thread_that_has_ended_hears_in_its_place() {
        let witnesses = Mutex::new(Witnesses::default());
        elsewhere(|| witnesses.lock().unwrap().launched());
        elsewhere(|| {
            let mut witnesses = witnesses.lock().unwrap();
            witnesses.launched();
            witnesses.faulted(&fault());
            assert!(witnesses.tell().is_err());
        });
        assert!(witnesses.lock().unwrap().tell().is_err());
        assert!(elsewhere(|| witnesses.lock().unwrap().tell()).is_ok());
    }
}
