//! The start and the end of a job. A rank that fails aborts it.

use super::mpi::Mpi;
use super::{Channel, World};
use crate::{Device, Error};
use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

/// How long a failed rank waits to learn whether the others fail too, so that one message will do.
const GRACE: Duration = Duration::from_secs(1);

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
}
