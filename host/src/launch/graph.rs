//! Recording a sequence of loops once, to replay it cheaply.

use super::args::Binding;
use super::prepared::{Prepared, Submit, no_target};
use super::range::Spans;
use super::{Arguments, Destination, Grid, IntoRange};
use crate::backend::{Backend, CudaGraph};
use crate::buffer::Buffer;
use crate::{Device, Result};
use std::sync::Arc;
use warpweft_kernels::__private::{RawParams, SafeMode, TargetOf, Unchecked};
use warpweft_kernels::{Compiled, Kernel};

/// A recorded sequence of loops: a CUDA graph on a GPU. See [`Device::record`].
///
/// It keeps the memory of its arrays alive and does not borrow them, so they can be read, changed
/// and dropped between replays. It is tied to that memory, not to the variables: swapping two
/// arrays does not swap them in the graph. Values passed by copy are fixed when recorded; pass a
/// [`Scalar`](crate::Scalar) for one that changes.
pub struct Graph {
    on_gpu: Option<CudaGraph>,
    recorded: Recorder,
}

// SAFETY: its pointers are into the buffers that it keeps, and the driver is thread-safe.
unsafe impl Send for Graph {}

/// Takes the loops of a [`Graph`]. Its methods check their arguments as those of [`Device`] do.
pub struct Recorder {
    steps: Vec<Box<dyn Submit>>,
    kept: Vec<Arc<Buffer>>,
    device: Device,
}

impl Device {
    /// Records the loops that `steps` asks for, without running them.
    ///
    /// ```
    /// # use warpweft::{Array, Device};
    /// # use warpweft_kernels::{View, for_all};
    /// #[for_all]
    /// fn advance(i: usize, next: &mut u32, prev: View<u32, 1>) {
    ///     *next = prev[i] + 1;
    /// }
    ///
    /// let device = Device::cpu();
    /// let (mut a, mut b) = (Array::zeros(&device, 2)?, Array::zeros(&device, 2)?);
    /// let mut two_steps = device.record(|graph| {
    ///     graph.run(advance, 0..2, (&mut b, &a))?;
    ///     graph.run(advance, 0..2, (&mut a, &b))
    /// })?;
    /// for _ in 0..5 {
    ///     two_steps.replay()?;
    /// }
    /// assert_eq!(a.to_vec()?, [10, 10]);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn record(&self, steps: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<Graph> {
        let mut recorded = Recorder { steps: Vec::new(), kept: Vec::new(), device: self.clone() };
        steps(&mut recorded)?;
        recorded.steps.retain(|step| !step.is_empty());
        let on_gpu = match recorded.device.backend() {
            Backend::Cpu(_) => None,
            Backend::Cuda(cuda) => {
                let launches: Vec<_> = recorded.steps.iter().map(|step| step.on_gpu()).collect();
                // SAFETY: the recorder checked them.
                Some(unsafe { cuda.graph(&launches) }?)
            }
        };
        Ok(Graph { on_gpu, recorded })
    }
}

impl Recorder {
    /// Records [`Device::run`] of a kernel without a reduction.
    pub fn run<K: Kernel<Mode: SafeMode, Value = ()> + Compiled>(
        &mut self,
        _kernel: impl FnOnce() -> K,
        range: impl IntoRange<K::Index>,
        arguments: impl Arguments<K::Params, K::Index, Raw = RawParams<K>>,
    ) -> Result<()> {
        self.add::<K>(range.spans(), None, arguments, no_target::<K>)
    }

    /// Records [`Device::run_into`].
    pub fn run_into<K: Kernel<Mode: SafeMode> + Compiled>(
        &mut self,
        _kernel: impl FnOnce() -> K,
        range: impl IntoRange<K::Index>,
        arguments: impl Arguments<K::Params, K::Index, Raw = RawParams<K>>,
        result: impl Destination<TargetOf<K>>,
    ) -> Result<()> {
        self.add::<K>(range.spans(), None, arguments, |binding| result.target(binding))
    }

    /// Records [`Device::launch`].
    ///
    /// # Safety
    /// The kernel is sound with this grid and these arguments, at every replay.
    pub unsafe fn launch<K: Kernel<Mode = Unchecked, Index = ()> + Compiled>(
        &mut self,
        _kernel: impl FnOnce() -> K,
        grid: Grid,
        arguments: impl Arguments<K::Params, (), Raw = RawParams<K>>,
    ) -> Result<()> {
        self.add::<K>(().spans(), Some(grid), arguments, no_target::<K>)
    }

    fn add<K: Kernel + Compiled>(
        &mut self,
        range: Spans,
        grid: Option<Grid>,
        arguments: impl Arguments<K::Params, K::Index, Raw = RawParams<K>>,
        target: impl FnOnce(&mut Binding) -> Result<TargetOf<K>>,
    ) -> Result<()> {
        let step = Prepared::<K>::new(&self.device, range, grid, arguments, target, Some(&mut self.kept))?;
        self.steps.push(Box::new(step));
        Ok(())
    }
}

impl Graph {
    /// Runs the loops once more, in order with the device's other work.
    pub fn replay(&mut self) -> Result<()> {
        let Recorder { steps, device, .. } = &self.recorded;
        // SAFETY: the graph keeps its memory. A GPU runs one thing at a time; on the CPU nothing
        // else runs meanwhile, and an array that a graph keeps lends no slices.
        unsafe {
            match (device.backend(), &self.on_gpu) {
                (Backend::Cuda(cuda), Some(graph)) => cuda
                    .replay_profiled(steps.iter().map(|step| step.on_gpu()))
                    .unwrap_or_else(|| cuda.replay(graph)),
                (Backend::Cpu(cpu), _) => cpu.alone(|| steps.iter().try_for_each(|step| step.on_cpu(cpu))),
                (Backend::Cuda(_), None) => unreachable!("`record` makes a CUDA graph on a GPU"),
            }
        }
    }
}
