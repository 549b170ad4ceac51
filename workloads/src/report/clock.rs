//! How a report times things.

use super::findings::Sample;
use super::limits::Limits;
use crate::workload::timed;
use anyhow::Result;
use std::cell::Cell;
use std::time::{Duration, Instant};
use warpweft::{Device, DeviceKind};

/// Slow work gets fewer batches, once it has taken this long.
const PATIENCE: Duration = Duration::from_millis(60);

pub struct Clock {
    pub device: Device,
    pub limits: Limits,
    /// What first calls on a GPU have taken, which is mostly the driver compiling.
    pub warm_up_seconds: Cell<f64>,
}

/// What the clock asks of a problem.
#[derive(Clone, Copy)]
pub enum Step {
    /// Copies the inputs from the host.
    Upload,
    Run,
    /// Copies the results to the host.
    Download,
}

/// What one run of a problem does.
pub struct Work {
    pub size: usize,
    pub operations: usize,
    pub bytes: usize,
}

/// The seconds of one call in each batch, fastest first.
pub struct Timings(Vec<f64>);

impl Timings {
    pub fn median(&self) -> f64 {
        self.0[(self.0.len() - 1) / 2]
    }

    pub fn best(&self) -> f64 {
        self.0[0]
    }
}

impl Clock {
    pub fn new(device: Device, limits: Limits) -> Self {
        Self { device, limits, warm_up_seconds: Cell::new(0.0) }
    }

    pub fn is_cpu(&self) -> bool {
        self.device.kind() == DeviceKind::Cpu
    }

    /// Times batches of calls that are queued one behind the other, after one call to warm up.
    pub fn time(&self, mut call: impl FnMut() -> Result<()>) -> Result<Timings> {
        self.time_batches(&mut |calls| Ok(timed(&self.device, || (0..calls).try_for_each(|_| call()))?.1))
    }

    /// `batch` returns the seconds of so many calls.
    fn time_batches(&self, batch: &mut dyn FnMut(usize) -> Result<f64>) -> Result<Timings> {
        let first = batch(1)?;
        if !self.is_cpu() {
            self.warm_up_seconds.set(self.warm_up_seconds.get() + first);
        }
        let (mut calls, mut timings, started) = (1, Vec::new(), Instant::now());
        while timings.len() < self.limits.batches && (timings.is_empty() || started.elapsed() < PATIENCE) {
            let seconds = batch(calls)?;
            if timings.is_empty() && seconds < self.limits.batch_seconds {
                calls *= (self.limits.batch_seconds / seconds).clamp(2.0, 16.0) as usize;
            } else {
                timings.push(seconds / calls as f64);
            }
        }
        timings.sort_by(f64::total_cmp);
        Ok(Timings(timings))
    }

    /// Times a problem with and without its transfers. Its results are on the host afterwards.
    pub fn sample(&self, work: Work, step: &mut dyn FnMut(Step) -> Result<()>) -> Result<Sample> {
        let seconds = self.time(|| step(Step::Run))?.median();
        self.with_transfers(work, seconds, step)
    }

    /// For a problem whose run overwrites its input, which is uploaded again outside the timing.
    pub fn sample_in_place(&self, work: Work, step: &mut dyn FnMut(Step) -> Result<()>) -> Result<Sample> {
        // Each run is timed alone, so a longer batch would be no more exact.
        let mut once = |calls: usize| {
            step(Step::Upload)?;
            Ok(timed(&self.device, || step(Step::Run))?.1 * calls as f64)
        };
        let seconds = self.time_batches(&mut once)?.median();
        self.with_transfers(work, seconds, step)
    }

    fn with_transfers(
        &self,
        work: Work,
        seconds: f64,
        step: &mut dyn FnMut(Step) -> Result<()>,
    ) -> Result<Sample> {
        // The CPU works on the data where it is.
        let seconds_with_transfers = if self.is_cpu() {
            step(Step::Download).map(|()| seconds)?
        } else {
            self.time(|| [Step::Upload, Step::Run, Step::Download].into_iter().try_for_each(&mut *step))?
                .median()
        };
        let (operations, bytes) = (work.operations as f64, work.bytes as f64);
        Ok(Sample { size: work.size, operations, bytes, seconds, seconds_with_transfers })
    }
}
