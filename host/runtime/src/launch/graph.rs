//! Recording a sequence of work once, to replay it cheaply.

use super::recording::{Recording, Step};
use crate::backend::{Backend, CudaGraph, GpuLaunch};
use crate::{Device, Result};
use std::marker::PhantomData;

/// Recorded work: a CUDA graph on a GPU. See [`Device::record`].
///
/// It keeps the memory of its arrays alive and does not borrow them, so they can be read, changed
/// and dropped between replays. It is tied to that memory, not to the variables: swapping two
/// arrays does not swap them in the graph. Values passed by copy are fixed when recorded; pass a
/// [`Scalar`](crate::Scalar) for one that changes.
pub struct Graph {
    on_gpu: Option<CudaGraph>,
    recorded: Recording,
}

// SAFETY: its steps hold plain values, plans that are `Send` and pointers into the buffers that it keeps.
// The driver is thread-safe.
unsafe impl Send for Graph {}

/// The [`Device`] that is being recorded, on the thread that records.
pub struct Recorder(Device, PhantomData<*mut ()>);

impl std::ops::Deref for Recorder {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.0
    }
}

impl Device {
    /// Records all that this thread queues on this device during `steps`, without running it.
    ///
    /// That includes loops, fills, copies, uploads, BLAS, FFTs, scans and sorts.
    /// A call that must wait for the device, such as reading an array, is an error that names it.
    ///
    /// ```
    /// # use warpweft::{Array, Device, blas};
    /// # use warpweft_kernels::{View, for_all};
    /// #[for_all]
    /// fn accelerate(i: usize, force: &mut f64, x: View<f64, 1>) {
    ///     *force += x[i];
    /// }
    ///
    /// let device = Device::cpu();
    /// let (mut x, mut force) = (Array::filled(&device, 2, 1.0)?, Array::zeros(&device, 2)?);
    /// let mut step = device.record(|graph| {
    ///     force.fill(0.0)?;
    ///     graph.run(accelerate, 0..2, (&mut force, &x))?;
    ///     blas::axpy(1.0, &force, &mut x)
    /// })?;
    /// for _ in 0..5 {
    ///     step.replay()?;
    /// }
    /// assert_eq!(x.to_vec()?, [32.0, 32.0]);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn record(&self, steps: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<Graph> {
        self.require_not_recording("record")?;
        let recorded = Recording::of(self, || steps(&mut Recorder(self.clone(), PhantomData)))?;
        let on_gpu = match self.backend() {
            Backend::Cpu(_) => None,
            // SAFETY: they were checked as they were recorded.
            Backend::Cuda(cuda) => Some(unsafe { cuda.graph(&launches(&recorded).collect::<Vec<_>>()) }?),
        };
        Ok(Graph { on_gpu, recorded })
    }
}

fn launches(recorded: &Recording) -> impl Iterator<Item = GpuLaunch<'_>> {
    recorded.steps.iter().filter_map(|step| match step {
        Step::Launch(launch) => Some(launch.on_gpu()),
        Step::Routine(_) => None,
    })
}

impl Graph {
    /// Runs the work once more, in order with the device's other work.
    pub fn replay(&mut self) -> Result<()> {
        let Recording { steps, device, .. } = &self.recorded;
        device.require_not_recording("replay")?;
        // SAFETY: the graph keeps its memory. A GPU runs one thing at a time; on the CPU nothing
        // else runs meanwhile, and an array that a graph keeps lends no slices.
        unsafe {
            match (device.backend(), &self.on_gpu) {
                (Backend::Cuda(cuda), Some(graph)) => {
                    cuda.replay_profiled(launches(&self.recorded)).unwrap_or_else(|| cuda.replay(graph))
                }
                (Backend::Cpu(cpu), _) => cpu.alone(|| {
                    steps.iter().try_for_each(|step| match step {
                        Step::Launch(launch) => launch.on_cpu(cpu),
                        Step::Routine(work) => work(device),
                    })
                }),
                (Backend::Cuda(_), None) => unreachable!("`record` makes a CUDA graph on a GPU"),
            }
        }
    }
}
