//! A chain of launches as a CUDA graph.

use super::context::Card;
use super::driver::call;
use super::{Cuda, lock};
use crate::backend::GpuLaunch;
use crate::{Grid, Result};
use cust::sys;
use std::ptr::null_mut;
use std::sync::Arc;

pub(crate) struct CudaGraph {
    graph: sys::CUgraph,
    executable: sys::CUgraphExec,
    card: Arc<Card>,
}

impl Cuda {
    /// # Safety
    /// The launches were checked.
    pub unsafe fn graph(&self, launches: &[GpuLaunch]) -> Result<CudaGraph> {
        let _bound = self.card.bind()?;
        let mut made = CudaGraph { graph: null_mut(), executable: null_mut(), card: self.card.clone() };
        let mut last: Option<sys::CUgraphNode> = None;
        // SAFETY: the driver copies each node's parameters, and `made` owns the handles.
        unsafe {
            call!(cuGraphCreate(&mut made.graph, 0))?;
            for launch in launches {
                let Grid { blocks, threads, shared_bytes, .. } = *launch.grid;
                let mut parameter = launch.parameter;
                let description = sys::CUDA_KERNEL_NODE_PARAMS {
                    func: self.function_of(&mut lock(&self.queue).kernels, launch)?,
                    gridDimX: blocks.x,
                    gridDimY: blocks.y,
                    gridDimZ: blocks.z,
                    blockDimX: threads.x,
                    blockDimY: threads.y,
                    blockDimZ: threads.z,
                    sharedMemBytes: shared_bytes as u32,
                    kernelParams: (&raw mut parameter).cast(),
                    extra: null_mut(),
                };
                let (mut node, after) = (null_mut(), last.as_slice());
                let first_after = after.first().map_or(std::ptr::null(), std::ptr::from_ref);
                call!(cuGraphAddKernelNode(&mut node, made.graph, first_after, after.len(), &description))?;
                last = Some(node);
            }
            call!(cuGraphInstantiateWithFlags(&mut made.executable, made.graph, 0))?;
        }
        Ok(made)
    }

    /// # Safety
    /// The graph is this device's, and its launches' memory is still there.
    pub unsafe fn replay(&self, graph: &CudaGraph) -> Result<()> {
        let (_bound, mut queue) = (self.card.bind()?, lock(&self.queue));
        queue.witnesses.launched();
        // SAFETY: the caller's promise.
        unsafe { call!(cuGraphLaunch(graph.executable, self.stream)) }
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        let _bound = self.card.bind();
        // SAFETY: each handle is released once; the driver lets a running graph finish.
        unsafe {
            if !self.executable.is_null() {
                sys::cuGraphExecDestroy(self.executable);
            }
            if !self.graph.is_null() {
                sys::cuGraphDestroy(self.graph);
            }
        }
    }
}
