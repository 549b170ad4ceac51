//! The start and the end of a job, and waiting in between without ever hanging.
//!
//! A rank that fails aborts the job. A rank that ends well tells the next one how many collective
//! operations it made, so if some rank waits for one that will never come, one of them notices.

use super::mpi::{Mpi, Request};
use super::{Channel, World};
use crate::{Device, Error};
use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

/// How long a failed rank waits to learn whether the others fail too, so that one message will do.
const GRACE: Duration = Duration::from_secs(1);

const OUT_OF_STEP: &str = "all ranks must make the same collective calls in the same order";

/// Joins the job that `mpirun` or `srun` started, calls `work` on every rank, and leaves the job.
///
/// With several ranks, an error or a panic on any of them ends them all, as [`World::fail`] does with
/// status 1. With one rank it is passed on. The ranks of a node share its cores: each gets its part
/// as rayon's global pool, unless `RAYON_NUM_THREADS` is set.
///
/// MPI can start only once in a process. A program that starts it itself may call this many times.
pub fn run<V, E: Display + From<Error>>(work: impl FnOnce(&World) -> Result<V, E>) -> Result<V, E> {
    let world = World::join()?;
    let attempt = || {
        let value = work(&world)?;
        world.0.gpus.borrow().iter().try_for_each(Device::sync)?;
        Ok(value)
    };
    let outcome = match world.others() {
        None => attempt(),
        Some(mpi) => match panic::catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(Ok(value)) => {
                world.end_together(mpi);
                Ok(value)
            }
            Ok(Err(error)) => world.fail(1, format_args!("{error:#}")),
            Err(payload) => {
                let message =
                    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
                world.fail(1, format_args!("panicked: {}", message.unwrap_or("no message")))
            }
        },
    };
    world.0.mpi.iter().for_each(Mpi::leave);
    outcome
}

impl World {
    /// Ends every rank with this exit `status`, after printing `error: rank N: message` on standard
    /// error. A message that all ranks fail with is printed once, with no rank. Not collective.
    pub fn fail(&self, status: u8, message: impl Display) -> ! {
        let message = message.to_string();
        let say = |named: bool| {
            let rank = if named { format!("rank {}: ", self.rank()) } else { String::new() };
            // One write, so that the ranks' lines do not mix.
            let _ = std::io::stderr().write_all(format!("error: {rank}{message}\n").as_bytes());
        };
        if let Some(mpi) = self.others() {
            let own = BuildHasherDefault::<DefaultHasher>::new().hash_one(&message);
            let mut all = vec![0_u64; self.size()];
            // SAFETY: both last until the request is done or the process ends.
            let mut request = unsafe {
                mpi.all_gather(Channel::Failing, bytemuck::bytes_of(&own), all.as_mut_ptr().cast())
            };
            let started = Instant::now();
            while request.poll().is_none() {
                if started.elapsed() > GRACE {
                    say(true);
                    mpi.abort(status);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            if !all[..self.rank()].contains(&own) {
                say(all.iter().any(|&other| other != own));
            }
        } else {
            say(false);
        }
        self.0.mpi.iter().for_each(Mpi::leave);
        std::process::exit(status.into())
    }

    /// Every collective operation starts with this.
    pub(super) fn begin(&self) -> Option<&Mpi> {
        self.0.operations.update(|count| count + 1);
        self.others()
    }

    /// Returns only when MPI is done with the requests' memory.
    pub(super) fn wait(&self, requests: impl IntoIterator<Item = Request>) {
        for mut request in requests {
            if !self.poll_until(|| request.poll()) {
                self.fail(1, format_args!("a message was shorter than expected: {OUT_OF_STEP}"));
            }
        }
    }

    /// MPI's own waits would spin, and take the cores from ranks that still have work.
    fn poll_until<V>(&self, mut poll: impl FnMut() -> Option<V>) -> V {
        let eager = Duration::from_micros(if self.0.crowded { 100 } else { 10_000 });
        let started = Instant::now();
        loop {
            if let Some(value) = poll() {
                return value;
            }
            if started.elapsed() < eager {
                std::thread::yield_now();
            } else {
                self.previous_has_ended();
                std::thread::sleep(Duration::from_micros(50));
            }
        }
    }

    /// Fails if the rank before this one has ended without making all the calls that this one has.
    fn previous_has_ended(&self) -> bool {
        let previous = (self.rank() + self.size() - 1) % self.size();
        let ended_at =
            self.0.previous_ended_at.get().or_else(|| self.others()?.try_receive(Channel::Ending, previous));
        self.0.previous_ended_at.set(ended_at);
        if ended_at.is_some_and(|count| count < self.0.operations.get()) {
            self.fail(1, format_args!("rank {previous} has ended early: {OUT_OF_STEP}"));
        }
        ended_at.is_some()
    }

    /// Returns once every rank has ended well. Aborting a job while some ranks leave it can hang MPI.
    fn end_together(&self, mpi: &Mpi) {
        let (count, next) = (self.0.operations.get().to_ne_bytes(), (self.rank() + 1) % self.size());
        // SAFETY: the count outlasts the wait.
        let told = unsafe { mpi.send(Channel::Ending, next, count.as_ptr(), count.len()) };
        self.poll_until(|| self.previous_has_ended().then_some(()));
        let mut all = vec![0_u8; self.size()];
        // SAFETY: both outlast the wait.
        self.wait([told, unsafe { mpi.all_gather(Channel::Ending, &[0], all.as_mut_ptr()) }]);
    }
}
