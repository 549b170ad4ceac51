//! Values on the host, sent between ranks.

use super::in_step::GIFT_BYTES;
use super::mpi::Request;
use super::{Channel, World, partition};
use crate::host_memory;
use crate::{Error, Pod, Result};
use std::fmt::Debug;
use warpweft_kernels::Operator;

/// MPI counts bytes in an `int`, so a longer message goes in pieces.
const PIECE_BYTES: usize = 1 << 30;

/// All of these are collective.
impl World {
    /// Returns once every rank has called it.
    pub fn barrier(&self) {
        self.meet("barrier");
    }

    /// Combines every rank's `value` in the ranks' order, so all get the same bits, on every run.
    pub fn reduce<T: Pod, O: Operator<T>>(&self, _operator: O, value: T) -> T {
        self.gather_from_all("reduce", value).into_iter().reduce(O::combine).unwrap_or(value)
    }

    /// Every rank's `value`, in the ranks' order.
    pub fn all_gather<T: Pod>(&self, value: T) -> Vec<T> {
        self.gather_from_all("all_gather", value)
    }

    /// [`all_gather`](Self::all_gather), as part of the user's `call`.
    pub(super) fn gather_from_all<T: Pod>(&self, call: &str, value: T) -> Vec<T> {
        let (mut all, bytes) = (vec![value; self.size()], bytemuck::bytes_of(&value));
        let Some(mpi) = self.others() else { return all };
        let greetings = self.greet(mpi, call, bytes);
        if bytes.len() <= GIFT_BYTES {
            return greetings
                .iter()
                .map(|each| bytemuck::pod_read_unaligned(&each.gift[..bytes.len()]))
                .collect();
        }
        // SAFETY: both outlast the wait.
        self.wait([unsafe { mpi.all_gather(Channel::Work, bytes, all.as_mut_ptr().cast()) }]);
        all
    }

    /// Returns once every rank has come to this `call`.
    pub(super) fn meet(&self, call: &str) {
        self.gather_from_all(call, 0_u8);
    }

    /// Rank 0's `items`, on every rank. Those of the others are not read.
    pub fn broadcast<T: Pod>(&self, items: &[T]) -> Result<Vec<T>> {
        self.hand_out("broadcast", |_| items)
    }

    /// This rank's [`share`](Self::share) of rank 0's `items`. Those of the others are not read.
    pub fn scatter<T: Pod>(&self, items: &[T]) -> Result<Vec<T>> {
        self.hand_out("scatter", |rank| &items[partition::part(items.len(), self.size(), rank)])
    }

    /// On rank 0, every rank's `items`, in the ranks' order. On the others, `None`.
    pub fn gather<T: Pod>(&self, items: &[T]) -> Result<Option<Vec<T>>> {
        let parts = self.trade("gather", |rank| if rank == 0 { items } else { &[] })?;
        Ok((self.rank() == 0).then(|| parts.concat()))
    }

    /// Sends each rank `part(rank)`, and returns the part that each has for this one, in the ranks' order.
    pub fn all_to_all<'a, T: Pod>(&self, part: impl Fn(usize) -> &'a [T]) -> Result<Vec<Vec<T>>> {
        self.trade("all_to_all", part)
    }

    /// Rank 0 sends each rank its `part`.
    fn hand_out<'a, T: Pod>(&self, call: &str, part: impl Fn(usize) -> &'a [T]) -> Result<Vec<T>> {
        Ok(self.trade(call, |rank| if self.rank() == 0 { part(rank) } else { &[] })?.swap_remove(0))
    }

    /// Tells each rank its number, and returns the number that each has for this one.
    pub(super) fn trade_numbers(&self, call: &str, given: &[usize]) -> Vec<usize> {
        assert_eq!(given.len(), self.size());
        let mut taken = given.to_vec();
        self.meet(call);
        if let Some(mpi) = self.others() {
            // SAFETY: both have a number for each rank, and outlast the wait.
            self.wait([unsafe { mpi.all_to_all(given.as_ptr(), taken.as_mut_ptr()) }]);
        }
        taken
    }

    /// [`all_to_all`](Self::all_to_all), as part of the user's `call`.
    fn trade<'a, T: Pod>(&self, call: &str, part: impl Fn(usize) -> &'a [T]) -> Result<Vec<Vec<T>>> {
        let given: Vec<_> = (0..self.size()).map(part).collect();
        let lengths = self.trade_numbers(call, &given.iter().map(|part| part.len()).collect::<Vec<_>>());
        let mut taken = lengths.into_iter().map(host_memory::zeros).collect::<Result<Vec<Vec<T>>>>()?;
        taken[self.rank()].copy_from_slice(given[self.rank()]);
        let mut requests = Vec::new();
        for rank in (0..self.size()).filter(|&rank| rank != self.rank()) {
            // SAFETY: both outlast the wait.
            unsafe {
                requests.extend(self.start_receive(
                    rank,
                    taken[rank].as_mut_ptr().cast(),
                    size_of_val(&*taken[rank]),
                ));
                requests.extend(self.start_send(rank, given[rank].as_ptr().cast(), size_of_val(given[rank])));
            }
        }
        self.wait(requests);
        Ok(taken)
    }

    /// Fails on every rank unless all have the same `value`, which is one of their `what`.
    pub fn require_alike<T: Pod + Debug>(&self, operation: &str, what: &str, value: &T) -> Result<()> {
        let all = self.gather_from_all(operation, *value);
        let differs = |other: &T| bytemuck::bytes_of(other) != bytemuck::bytes_of(&all[0]);
        all.iter().position(differs).map_or(Ok(()), |rank| {
            let (first, other) = (&all[0], &all[rank]);
            let reason =
                format!("the ranks' {what} differ: rank 0 has {first:?}, and rank {rank} has {other:?}");
            Err(Error::invalid(operation, reason))
        })
    }

    /// Fails on every rank with the first rank's `complaint`, if any has one.
    pub fn require_content(&self, operation: &str, complaint: Option<String>) -> Result<()> {
        let Some(first) =
            self.gather_from_all(operation, u8::from(complaint.is_some())).iter().position(|&flag| flag == 1)
        else {
            return Ok(());
        };
        let own = complaint.filter(|_| first == self.rank()).unwrap_or_default();
        Err(Error::invalid(
            operation,
            String::from_utf8_lossy(&self.trade(operation, |_| own.as_bytes())?[first]),
        ))
    }
}

/// Messages to and from one other rank, within a collective operation.
impl World {
    pub(super) fn send<T: Pod>(&self, to: usize, items: &[T]) {
        // SAFETY: they outlast the wait.
        self.wait(unsafe { self.start_send(to, items.as_ptr().cast(), size_of_val(items)) });
    }

    pub(super) fn receive<T: Pod>(&self, from: usize, items: &mut [T]) {
        // SAFETY: they outlast the wait.
        self.wait(unsafe { self.start_receive(from, items.as_mut_ptr().cast(), size_of_val(items)) });
    }

    /// # Safety
    /// The memory is valid and left alone until the requests have been waited for.
    pub(super) unsafe fn start_send(&self, to: usize, data: *const u8, bytes: usize) -> Vec<Request> {
        let start = |(at, bytes)| {
            // SAFETY: the caller's promise.
            Some(unsafe { self.others()?.send(Channel::Work, to, data.wrapping_add(at), bytes) })
        };
        pieces(bytes).filter_map(start).collect()
    }

    /// # Safety
    /// As for [`Self::start_send`].
    pub(super) unsafe fn start_receive(&self, from: usize, data: *mut u8, bytes: usize) -> Vec<Request> {
        // SAFETY: the caller's promise.
        let start = |(at, bytes)| Some(unsafe { self.others()?.receive(from, data.wrapping_add(at), bytes) });
        pieces(bytes).filter_map(start).collect()
    }
}

/// The start and the length of each.
fn pieces(bytes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..bytes).step_by(PIECE_BYTES).map(move |at| (at, PIECE_BYTES.min(bytes - at)))
}
