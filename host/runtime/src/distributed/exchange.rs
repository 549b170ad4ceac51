//! Copying listed items between the arrays of different ranks.

use super::World;
use super::mpi::Request;
use super::parcel::Parcel;
use super::plan::{self, Lists, Plan, Side};
use crate::array::{Listed, copy_by_list};
use crate::backend::{Backend, CudaEvent, Direction};
use crate::storage::{Storage, StorageMut};
use crate::{Dense, Device, Error, Layout, Pod, Result};
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

const OPERATION: &str = "exchange";

/// A plan for refreshing the items of an array that are copies of other ranks' items, such as the
/// ghost cells of an unstructured mesh, with the buffers for it.
///
/// ```
/// use warpweft::distributed::{self, Exchange};
/// use warpweft::{Array, Device};
///
/// distributed::run(|world| {
///     let (device, rank, ranks) = (Device::cpu(), world.rank(), world.size());
///     let (next, previous) = ((rank + 1) % ranks, (rank + ranks - 1) % ranks);
///     // Item 0 of each rank becomes item 2 of the next.
///     let mut exchange = Exchange::new(world, &device, [(next, vec![0])], [(previous, vec![2])])?;
///     let mut cells = Array::from_slice(&device, 3, &[rank as f64, 0.5, -1.0])?;
///     exchange.run(&mut cells)?;
///     assert_eq!(cells.get(2)?, previous as f64);
///     Ok::<(), warpweft::Error>(())
/// })?;
/// # Ok::<(), warpweft::Error>(())
/// ```
pub struct Exchange<T> {
    plan: Rc<Plan>,
    outgoing: Parcel,
    incoming: Parcel,
    /// On a GPU, from packing until sending: when MPI may use both parcels.
    packed: Option<CudaEvent>,
    /// MPI uses the parcels until these have been waited for.
    requests: Vec<Request>,
    item: PhantomData<T>,
}

impl<T: Pod> Exchange<T> {
    /// Takes each neighbour's rank with the items to `send` it, and with the items in which to
    /// `receive` what it sends, in the same order. Items count from an array's first element, and a
    /// rank may be its own neighbour. If the ranks' lists do not match, all get the error. Collective.
    pub fn new(
        world: &World,
        device: &Device,
        send: impl IntoIterator<Item = (usize, Vec<usize>)>,
        receive: impl IntoIterator<Item = (usize, Vec<usize>)>,
    ) -> Result<Self> {
        let (send, receive) = (by_rank(send), by_rank(receive));
        world.require_alike(OPERATION, "bytes for an item", &size_of::<T>())?;
        world.require_content(OPERATION, plan::complaint(world, &send, &receive))?;
        Self::following(Rc::new(Plan::new(world, device, send, receive)?))
    }

    pub(super) fn following(plan: Rc<Plan>) -> Result<Self> {
        let parcel = |side| Parcel::new(&plan.world, side, size_of::<T>());
        let (outgoing, incoming) = (parcel(&plan.send)?, parcel(&plan.receive)?);
        Ok(Self { plan, outgoing, incoming, packed: None, requests: Vec::new(), item: PhantomData })
    }

    /// Sends the listed items of `array` as queued work leaves them, and replaces those received.
    /// Collective.
    pub fn run(&mut self, array: &mut Dense<impl StorageMut, T, 1, impl Layout>) -> Result<()> {
        self.run_while(array, |_| Ok(()))
    }

    /// [`run`](Self::run), calling `work` while the items travel. It sees the array without them.
    pub fn run_while<S: StorageMut, L: Layout, V>(
        &mut self,
        array: &mut Dense<S, T, 1, L>,
        work: impl FnOnce(&mut Dense<S, T, 1, L>) -> Result<V>,
    ) -> Result<V> {
        self.pack(array)?;
        self.send()?;
        let value = work(array)?;
        self.finish(array).map(|()| value)
    }

    /// [`run`](Self::run) from one array into another. `work` is called first, and should only queue: a GPU then
    /// does it while the items travel.
    pub fn run_between(
        &mut self,
        from: &Dense<impl Storage, T, 1, impl Layout>,
        to: &mut Dense<impl StorageMut, T, 1, impl Layout>,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.pack(from)?;
        work()?;
        self.finish(to)
    }

    /// Starts an exchange. It does not wait for a GPU, which can be given other work before
    /// [`Self::send`] does.
    pub(super) fn pack(&mut self, array: &Dense<impl Storage, T, 1, impl Layout>) -> Result<()> {
        self.plan.device().require_not_recording(OPERATION)?;
        // An error may have cut the last one short.
        self.wait();
        self.plan.world.begin(OPERATION);
        let (Plan { send, receive, .. }, device) = (&*self.plan, self.plan.device());
        let (from, to) = (self.outgoing.on_device(), self.incoming.on_device());
        // SAFETY: the list lies inside the array, and MPI is done with the parcel, which has its length.
        unsafe { copy_by_list(Listed::Gather, &send.items, from, elements(send, array)?, size_of::<T>()) }?;
        let [sent, received] = [send, receive].map(|side| side.travelling() * size_of::<T>());
        let own = send.items.len() * size_of::<T>() - sent;
        if own > 0 {
            // SAFETY: each parcel ends with the items that this rank sends itself.
            unsafe { device.backend().copy(to.wrapping_add(received), from.wrapping_add(sent), own) }?;
        }
        match (device.backend(), &self.outgoing.staging) {
            _ if sent + received == 0 => {}
            (Backend::Cpu(_), _) => self.post(),
            (Backend::Cuda(gpu), None) => self.packed = Some(gpu.mark()?),
            (Backend::Cuda(gpu), Some(pinned)) => {
                // SAFETY: `send` waits for the copy, and the pinned memory does before it is freed.
                self.packed = Some(unsafe { gpu.start_copy(pinned, from, Direction::ToHost, &gpu.mark()?) }?);
            }
        }
        Ok(())
    }

    /// Hands the packed items to MPI, unless it has them already. A fault before the packing surfaces here.
    pub(super) fn send(&mut self) -> Result<()> {
        if let Some(packed) = self.packed.as_ref().filter(|_| self.requests.is_empty()) {
            self.plan.device().gpu(OPERATION)?.wait_for(packed)?;
            self.post();
        }
        Ok(())
    }

    /// The device is done with the parts of both parcels that travel.
    fn post(&mut self) {
        let Plan { world, send, receive } = &*self.plan;
        let messages = |side: &Side, parcel: &Parcel| {
            let mut next = parcel.for_mpi;
            let place = |&(rank, count): &(usize, usize)| {
                let (data, bytes) = (next, count * size_of::<T>());
                next = next.wrapping_add(bytes);
                (rank, data, bytes)
            };
            side.peers.iter().map(place).collect::<Vec<_>>()
        };
        // SAFETY: the parcels are neither used nor freed before `wait`.
        unsafe {
            for (rank, data, bytes) in messages(receive, &self.incoming) {
                self.requests.extend(world.start_receive(rank, data, bytes));
            }
            for (rank, data, bytes) in messages(send, &self.outgoing) {
                self.requests.extend(world.start_send(rank, data, bytes));
            }
        }
    }

    /// Waits for the other ranks, and queues the unpacking into `array`.
    pub(super) fn finish(&mut self, array: &mut Dense<impl StorageMut, T, 1, impl Layout>) -> Result<()> {
        self.send()?;
        self.wait();
        let (receive, parcel) = (&self.plan.receive, self.incoming.on_device());
        if let (Some(packed), Some(pinned)) = (self.packed.take(), &self.incoming.staging) {
            let gpu = self.plan.device().gpu(OPERATION)?;
            // SAFETY: the last unpacking came before this packing, and the next comes after the copy.
            gpu.queue_after(&unsafe { gpu.start_copy(pinned, parcel, Direction::ToDevice, &packed) }?)?;
        }
        // SAFETY: the list lies inside the array, which is borrowed exclusively, and has no item twice.
        unsafe {
            copy_by_list(Listed::Scatter, &receive.items, parcel, elements(receive, array)?, size_of::<T>())
        }
    }
}

impl<T> Exchange<T> {
    fn wait(&mut self) {
        self.plan.world.wait(self.requests.drain(..));
    }
}

impl<T> Drop for Exchange<T> {
    fn drop(&mut self) {
        self.wait();
    }
}

impl<T> fmt::Debug for Exchange<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Plan { send, receive, .. } = &*self.plan;
        f.debug_struct("Exchange").field("send", &send.peers).field("receive", &receive.peers).finish()
    }
}

/// The lists of a rank that comes several times are joined.
fn by_rank(lists: impl IntoIterator<Item = (usize, Vec<usize>)>) -> Lists {
    let mut joined = Lists::new();
    for (rank, items) in lists {
        joined.entry(rank).or_default().extend(items);
    }
    joined
}

/// The first element and the stride of an array, if it has all of a side's items.
fn elements<T: Pod>(side: &Side, array: &Dense<impl Storage, T, 1, impl Layout>) -> Result<(*mut u8, usize)> {
    side.items.device().require_same(array.device(), OPERATION)?;
    if let Some(last) = side.reach.checked_sub(1) {
        Error::require_inside(OPERATION, [last], array.shape())?;
    }
    Ok((array.first.cast(), array.strides()[0]))
}
