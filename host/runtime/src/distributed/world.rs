//! The ranks of a job, and the hardware that each gets.

use super::in_step::Steps;
use super::mpi::Mpi;
use super::{launcher, partition};
use crate::backend::Cuda;
use crate::{Device, DeviceKind, Error, Result};
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

/// The ranks of a job, as one of them sees it. [`run`](super::run) makes it.
///
/// Clones are the same world. It stays on the thread that made it, as does everything built on it.
#[derive(Clone)]
pub struct World(pub(super) Rc<Member>);

#[derive(Default)]
pub(super) struct Member {
    pub mpi: Option<Mpi>,
    rank: usize,
    size: usize,
    rank_in_node: usize,
    /// Whether more ranks share this one's cores than there are of those.
    pub crowded: bool,
    pub steps: RefCell<Steps>,
    /// The GPUs in use. The end of the job reports their last faults, and a CUDA-aware MPI needs them
    /// until it has ended.
    pub gpus: RefCell<Vec<Device>>,
}

impl World {
    /// This process as a world of its own, whatever started it. It makes no use of MPI.
    pub fn alone() -> Self {
        Self(Rc::new(Member { size: 1, ..Member::default() }))
    }

    pub(super) fn join() -> Result<Self> {
        let Some(launched) = launcher::ranks().or(Mpi::is_running().then_some(1)) else {
            return Ok(Self::alone());
        };
        let Some(mpi) = Mpi::join()? else {
            return if launched > 1 {
                Err(Error::MpiFeatureOff { ranks: launched })
            } else {
                Ok(Self::alone())
            };
        };
        let (rank, size) = mpi.rank_and_size();
        if size < launched {
            let reason = format!(
                "the launcher started {launched} ranks, and MPI sees {size}; use the launcher of the MPI library that this program was built with"
            );
            return Err(Error::invalid("distributed::run", reason));
        }

        let first_core = launcher::first_core();
        let (rank_in_node, first_cores) = mpi.on_node(first_core);
        let sharers = first_cores.iter().filter(|&&core| core == first_core).count();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if std::env::var_os("RAYON_NUM_THREADS").is_none() {
            // This fails if the program has set the pool up itself, which is its right.
            let _ = rayon::ThreadPoolBuilder::new().num_threads((cores / sharers).max(1)).build_global();
        }
        let crowded = sharers > cores;
        Ok(Self(Rc::new(Member { mpi: Some(mpi), rank, size, rank_in_node, crowded, ..Member::default() })))
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// This rank's part of `0..items`. The parts follow the ranks' order and differ by at most one item.
    pub fn share(&self, items: usize) -> Range<usize> {
        partition::part(items, self.size(), self.rank())
    }

    /// This rank's GPU: the ranks of a node take its cards in turn, and share them if there are too few.
    pub fn gpu(&self) -> Result<Device> {
        let gpu = Device::cuda(card_for(self.0.rank_in_node, Cuda::count()?))?;
        self.keep(&gpu);
        Ok(gpu)
    }

    /// [`gpu`](Self::gpu) if it is usable, and otherwise the CPU. The first rank that has no GPU says
    /// why on standard error. Collective.
    pub fn best_device(&self) -> Result<Device> {
        let gpu = match self.gpu() {
            Err(reason @ (Error::CudaFeatureOff | Error::NoGpu { .. })) => Err(reason),
            other => Ok(other?),
        };
        let on_cpu = self.gather_from_all("best_device", u8::from(gpu.is_err()));
        Ok(gpu.unwrap_or_else(|reason| {
            let count = on_cpu.iter().filter(|&&flag| flag == 1).count();
            let who = if count == self.size() {
                String::new()
            } else {
                format!("{count} of {} ranks are ", self.size())
            };
            if !on_cpu[..self.rank()].contains(&1) {
                crate::announce(format_args!("{who}running on the CPU: {reason}"));
            }
            Device::cpu()
        }))
    }

    /// Whether halos go between GPUs directly, and not through pinned host memory. They do with
    /// `WARPWEFT_CUDA_AWARE_MPI=1`. MPI's own answer only tells how it was built, not whether that works.
    pub fn is_cuda_aware(&self) -> bool {
        self.0.mpi.is_some() && std::env::var_os("WARPWEFT_CUDA_AWARE_MPI").is_some_and(|value| value == "1")
    }

    pub(super) fn keep(&self, device: &Device) {
        let mut gpus = self.0.gpus.borrow_mut();
        if matches!(device.kind(), DeviceKind::Cuda(_)) && !gpus.contains(device) {
            gpus.push(device.clone());
        }
    }

    /// `None` if there is no other rank.
    pub(super) fn others(&self) -> Option<&Mpi> {
        self.0.mpi.as_ref().filter(|_| self.size() > 1)
    }
}

fn card_for(rank_in_node: usize, cards: u32) -> u32 {
    rank_in_node as u32 % cards.max(1)
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("World").field("rank", &self.rank()).field("size", &self.size()).finish()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ranks_take_cards_in_turn() {
        assert_eq!([0, 1, 2, 3, 4, 5].map(|rank| super::card_for(rank, 4)), [0, 1, 2, 3, 0, 1]);
        assert_eq!(super::card_for(3, 0), 0);
    }
}
