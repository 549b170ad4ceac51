//! The CPU. Launches finish before they return.

mod emulator;
mod loops;
mod memory;
mod schedule;
mod unwind;

use super::Usage;
use crate::profile::{Activity, Ledger};
use crate::{DeviceKind, Error, Grid, Result};
use schedule::Workers;
use std::sync::{PoisonError, RwLock};
use std::time::Instant;
use warpweft_kernels::__private::{Form, Launch, Mode, ModeKind, enter};
use warpweft_kernels::Kernel;

const MAX_THREADS: usize = 4096;

pub(crate) struct Cpu {
    workers: Workers,
    emulates: bool,
    pub(super) memory: memory::Pool,
    pub(super) usage: Usage,
    /// A graph writes arrays without borrowing them, so its replay excludes all other work.
    replay: RwLock<()>,
    /// Only if the device is profiled.
    ledger: Option<&'static Ledger>,
}

/// Lets threads share a launch's pointers.
pub(crate) struct Shared<T>(pub T);

// SAFETY: every use is a launch whose iterations, or blocks, write apart.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// A method, so that closures capture the wrapper and not its field.
    pub fn get(&self) -> &T {
        &self.0
    }
}

impl Cpu {
    pub fn on_global_pool() -> Self {
        Self::new(Workers::Global, DeviceKind::Cpu)
    }

    pub fn emulating() -> Self {
        Self::new(Workers::Global, DeviceKind::Emulated)
    }

    pub fn with_threads(threads: usize) -> Result<Self> {
        let failed = |reason| Error::Threads { threads, reason };
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(failed(format!("the number must be from 1 to {MAX_THREADS}")));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self::new(Workers::Own(pool.map_err(|error| failed(error.to_string()))?), DeviceKind::Cpu))
    }

    fn new(workers: Workers, kind: DeviceKind) -> Self {
        let cpu = Self {
            workers,
            emulates: kind == DeviceKind::Emulated,
            memory: Default::default(),
            usage: Default::default(),
            replay: Default::default(),
            ledger: None,
        };
        Self { ledger: Ledger::of(kind, || cpu.description()), ..cpu }
    }

    pub fn emulates(&self) -> bool {
        self.emulates
    }

    pub fn description(&self) -> String {
        match self.emulates {
            true => format!("a GPU emulated on {} CPU threads", emulator::WORKERS.threads()),
            false => format!("{} CPU threads, {}", self.workers.threads(), loops::Instructions::detect()),
        }
    }

    /// Runs `work` beside other launches and copies, but never beside a replay.
    pub fn beside_others<V>(&self, work: impl FnOnce() -> V) -> V {
        let _shared = self.replay.read().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Runs `work`, and enters it in the profile if there is one.
    #[inline]
    pub fn profiled<V>(&self, activity: Activity, bytes: usize, work: impl FnOnce() -> V) -> V {
        let Some(ledger) = self.ledger else { return work() };
        ledger.add_call(activity, bytes);
        let started = Instant::now();
        let value = work();
        ledger.add_time(activity, started.elapsed().as_secs_f64());
        value
    }

    /// Runs native code: `tasks` calls of `work`, which together touch about so many `elements`.
    pub fn for_each(
        &self,
        operation: &'static str,
        tasks: usize,
        elements: usize,
        work: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let long = elements >= loops::LONG_LOOP;
        let share = || self.workers.share(operation, tasks, long, &|tasks| tasks.for_each(work));
        self.beside_others(|| self.profiled(Activity::Kernel(operation), 0, share))
    }

    /// Runs native code that shares its own work out through rayon.
    pub fn in_pool(&self, work: impl FnOnce() + Send) {
        self.beside_others(|| match &self.workers {
            Workers::Global => work(),
            Workers::Own(pool) => pool.install(work),
        })
    }

    pub fn alone<V>(&self, work: impl FnOnce() -> V) -> V {
        let _exclusive = self.replay.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// # Safety
    /// As for `ptr::copy_nonoverlapping`.
    pub(super) unsafe fn copy(
        &self,
        activity: Activity,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
    ) -> Result<()> {
        const PIECE: usize = 1 << 20;
        let ends = Shared((to, from));
        let copy = |pieces: std::ops::Range<usize>| {
            let (start, end) = (pieces.start * PIECE, bytes.min(pieces.end * PIECE));
            let (to, from) = *ends.get();
            // SAFETY: the caller's promise, and pieces are apart.
            unsafe { to.add(start).copy_from_nonoverlapping(from.add(start), end - start) };
        };
        let share = || self.workers.share("copy", bytes.div_ceil(PIECE), true, &copy);
        self.beside_others(|| self.profiled(activity, bytes, share))
    }

    /// # Safety
    /// The launch was checked, its memory is still there, and this is inside `beside_others` or `alone`.
    pub unsafe fn launch<K: Kernel>(&self, launch: &Launch<K>, grid: &Grid) -> Result<()> {
        // SAFETY: the caller's promise.
        self.profiled(Activity::Kernel(K::NAME), 0, || unsafe { self.run(launch, grid) })
    }

    unsafe fn run<K: Kernel>(&self, launch: &Launch<K>, grid: &Grid) -> Result<()> {
        if const { matches!(K::Mode::KIND, ModeKind::Raw) } || self.emulates {
            let mut partials = vec![
                0_u32;
                size_of::<warpweft_kernels::__private::StateOf<K>>().div_ceil(4)
                    * grid.blocks.x as usize
            ];
            let launch = Shared(Launch { partials: partials.as_mut_ptr(), ..*launch });
            let form = Form { narrow: launch.get().is_narrow(), deep: K::UNROLLED };
            // SAFETY: the caller's promise; the emulator gives each call a thread of `grid`.
            emulator::run(K::NAME, grid, &|| unsafe { enter(launch.get(), form) })
        } else {
            // SAFETY: the caller's promise.
            unsafe { loops::run(&self.workers, launch, grid.shared_bytes) }
        }
    }
}
