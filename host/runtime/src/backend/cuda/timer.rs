//! Times queued work for the profile: an event before it and one after, read long afterwards.

use super::context::Card;
use super::driver::{NOT_READY, call};
use super::{Cuda, lock};
use crate::backend::GpuLaunch;
use crate::profile::{self, Activity, Ledger};
use crate::{Error, Result};
use cust::sys::{self, CUevent, CUstream};
use std::collections::VecDeque;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::{Duration, Instant};

/// More than the driver queues, so that the oldest has finished by the time its events are reused.
const MOST_PENDING: usize = 2048;

/// How long an exit waits for unfinished work. A program may be exiting because a kernel hangs.
const PATIENCE: Duration = Duration::from_secs(5);

/// Those of the open devices.
static TIMERS: Mutex<Vec<Weak<Mutex<Timer>>>> = Mutex::new(Vec::new());

/// Its lock is held while work is queued, so that nothing of another thread's comes between two events.
pub(super) struct Timer {
    pending: VecDeque<(Activity, Events)>,
    ledger: &'static Ledger,
    card: Arc<Card>,
}

// SAFETY: the driver is thread-safe, and the context is bound before the events are used.
unsafe impl Send for Timer {}

/// The context is bound while these are made, used and dropped.
struct Events {
    start: CUevent,
    end: CUevent,
}

impl Events {
    fn new() -> Result<Self> {
        let mut events = Self { start: null_mut(), end: null_mut() };
        // SAFETY: each call fills in one handle, which `drop` releases if it is not null.
        unsafe {
            call!(cuEventCreate(&mut events.start, 0))?;
            call!(cuEventCreate(&mut events.end, 0))?;
        }
        Ok(events)
    }

    fn are_pending(&self) -> bool {
        // SAFETY: the event is alive.
        matches!(unsafe { call!(cuEventQuery(self.end)) }, Err(Error::Driver { code: NOT_READY, .. }))
    }

    fn wait_for_seconds(&self) -> Result<f64> {
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive.
        unsafe {
            call!(cuEventSynchronize(self.end))?;
            call!(cuEventElapsedTime(&mut milliseconds, self.start, self.end))?;
        }
        Ok(f64::from(milliseconds) / 1e3)
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        for event in [self.start, self.end].into_iter().filter(|event| !event.is_null()) {
            // SAFETY: released once; the driver keeps an event until it has happened.
            unsafe { sys::cuEventDestroy_v2(event) };
        }
    }
}

impl Timer {
    pub fn new(ledger: &'static Ledger, card: Arc<Card>) -> Arc<Mutex<Self>> {
        // The driver has its own exit handler by now, so this one runs while the driver still works.
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| profile::at_exit(settle_at_exit));
        let timer = Arc::new(Mutex::new(Self { pending: VecDeque::new(), ledger, card }));
        let mut timers = lock(&TIMERS);
        timers.retain(|timer| timer.strong_count() > 0);
        timers.push(Arc::downgrade(&timer));
        timer
    }

    /// The context is bound. Whether the work was queued does not depend on whether it could be timed.
    #[inline(never)]
    fn time(
        &mut self,
        activity: Activity,
        bytes: usize,
        stream: CUstream,
        queue: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        let record = |event| unsafe { call!(cuEventRecord(event, stream)) }.is_ok();
        let events =
            if self.pending.len() < MOST_PENDING { Events::new().ok() } else { self.settle_oldest() };
        let started = events.filter(|events| record(events.start));
        queue()?;
        self.pending.extend(started.filter(|events| record(events.end)).map(|events| (activity, events)));
        self.ledger.add_call(activity, bytes);
        Ok(())
    }

    /// Enters the oldest work's time in the ledger, and gives its events back.
    fn settle_oldest(&mut self) -> Option<Events> {
        let (activity, events) = self.pending.pop_front()?;
        if let Ok(seconds) = events.wait_for_seconds() {
            self.ledger.add_time(activity, seconds);
        }
        Some(events)
    }

    /// Settles what has finished, without waiting. True if nothing is left.
    fn settle_finished(&mut self) -> bool {
        let Ok(_bound) = self.card.bind() else { return true };
        while self.pending.front().is_some_and(|(_, events)| !events.are_pending()) {
            self.settle_oldest();
        }
        self.pending.is_empty()
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        let _bound = self.card.bind();
        while self.settle_oldest().is_some() {}
    }
}

extern "C" fn settle_at_exit() {
    let (timers, started) = (lock(&TIMERS).clone(), Instant::now());
    for timer in timers.iter().filter_map(Weak::upgrade) {
        while !timer.try_lock().is_ok_and(|mut timer| timer.settle_finished()) && started.elapsed() < PATIENCE
        {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Cuda {
    /// Calls `queue`, which puts one activity on `stream`. The context is bound.
    #[inline]
    pub(super) fn profiled(
        &self,
        activity: Activity,
        bytes: usize,
        stream: CUstream,
        queue: impl Fn() -> Result<()>,
    ) -> Result<()> {
        match &self.timer {
            None => queue(),
            Some(timer) => lock(timer).time(activity, bytes, stream, &queue),
        }
    }

    /// If this device is profiled, replays a graph as its separate launches, so that each has its time.
    ///
    /// # Safety
    /// As for [`Self::replay`].
    pub unsafe fn replay_profiled<'a>(
        &self,
        mut launches: impl Iterator<Item = GpuLaunch<'a>>,
    ) -> Option<Result<()>> {
        // SAFETY: the caller's promise.
        self.timer.as_ref().map(|_| launches.try_for_each(|launch| unsafe { self.launch(&launch) }))
    }
}
