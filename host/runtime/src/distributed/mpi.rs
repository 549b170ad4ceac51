//! The only code that names the `mpi` crate.
//!
//! Transfers use its raw interface, since their buffers may be on a GPU, and never block, so that
//! [`World`](super::World) decides how to wait. MPI's default is to end the job on an error of its own.

use super::Channel;
use crate::{Error, Result};
use ::mpi::environment::{self, Threading, Universe};
use ::mpi::ffi::{self, RSMPI_UINT8_T as BYTE};
use ::mpi::topology::SimpleCommunicator;
use ::mpi::traits::{AsRaw, Communicator, CommunicatorCollectives, Source};
use std::cell::{Cell, Ref, RefCell};
use std::ffi::c_int;
use std::mem::MaybeUninit;

pub(super) struct Mpi {
    /// One for each [`Channel`], until this rank leaves. MPICH has only about 2000 to give.
    channels: RefCell<Vec<SimpleCommunicator>>,
    /// `None` if the program started MPI itself.
    universe: Cell<Option<Universe>>,
}

pub(super) struct Request {
    handle: ffi::MPI_Request,
    /// The bytes that a receive must get.
    expected: Option<c_int>,
}

impl Mpi {
    pub fn is_running() -> bool {
        environment::is_initialized()
    }

    /// `None` without the `mpi` feature.
    pub fn join() -> Result<Option<Self>> {
        if environment::is_finalized() {
            return Err(Error::invalid(
                "distributed::run",
                "MPI has ended, and cannot start twice in a process",
            ));
        }
        let universe = ::mpi::initialize_with_threading(Threading::Funneled).map(|(universe, _)| universe);
        let channels = RefCell::new([(); 3].map(|()| SimpleCommunicator::world().duplicate()).into());
        Ok(Some(Self { channels, universe: Cell::new(universe) }))
    }

    pub fn leave(&self) {
        self.channels.borrow_mut().clear();
        drop(self.universe.take());
    }

    fn channel(&self, channel: Channel) -> Ref<'_, SimpleCommunicator> {
        Ref::map(self.channels.borrow(), |all| {
            all.get(channel as usize).expect("a world ends with its `run`")
        })
    }

    pub fn abort(&self, status: u8) -> ! {
        SimpleCommunicator::world().abort(status.into())
    }

    pub fn rank_and_size(&self) -> (usize, usize) {
        (self.channel(Channel::Work).rank() as usize, self.channel(Channel::Work).size() as usize)
    }

    /// This rank's number within its node, and the `key` of each rank there. Collective.
    pub fn on_node(&self, key: u64) -> (usize, Vec<u64>) {
        let node = self.channel(Channel::Work).split_shared(0);
        let mut keys = vec![0; node.size() as usize];
        node.all_gather_into(&key, &mut keys[..]);
        (node.rank() as usize, keys)
    }

    fn start(
        &self,
        channel: Channel,
        call: impl FnOnce(ffi::MPI_Comm, *mut ffi::MPI_Request) -> c_int,
    ) -> Request {
        // SAFETY: a constant.
        let mut handle = unsafe { ffi::RSMPI_REQUEST_NULL };
        call(self.channel(channel).as_raw(), &mut handle);
        Request { handle, expected: None }
    }

    /// # Safety
    /// Here and below, the memory is valid and left alone until the request is done.
    pub unsafe fn send(&self, channel: Channel, to: usize, data: *const u8, bytes: usize) -> Request {
        // SAFETY: the caller's promise.
        self.start(channel, |comm, new| unsafe {
            ffi::MPI_Isend(data.cast(), int(bytes), BYTE, int(to), 0, comm, new)
        })
    }

    /// # Safety
    /// The memory is valid, and is left alone until the request has been waited for.
    pub unsafe fn receive(&self, from: usize, data: *mut u8, bytes: usize) -> Request {
        // SAFETY: the caller's promise.
        let irecv =
            |comm, new| unsafe { ffi::MPI_Irecv(data.cast(), int(bytes), BYTE, int(from), 0, comm, new) };
        Request { expected: Some(int(bytes)), ..self.start(Channel::Work, irecv) }
    }

    /// `all` has room for each rank's `own`.
    ///
    /// # Safety
    /// The memory is valid, and is left alone until the request has been waited for.
    pub unsafe fn all_gather(&self, channel: Channel, own: &[u8], all: *mut u8) -> Request {
        let bytes = int(own.len());
        // SAFETY: the caller's promise.
        self.start(channel, |comm, new| unsafe {
            ffi::MPI_Iallgather(own.as_ptr().cast(), bytes, BYTE, all.cast(), bytes, BYTE, comm, new)
        })
    }

    /// Both hold a number for each rank.
    ///
    /// # Safety
    /// The memory is valid, and is left alone until the request has been waited for.
    pub unsafe fn all_to_all(&self, given: *const usize, taken: *mut usize) -> Request {
        let bytes = int(size_of::<usize>());
        // SAFETY: the caller's promise.
        self.start(Channel::Work, |comm, new| unsafe {
            ffi::MPI_Ialltoall(given.cast(), bytes, BYTE, taken.cast(), bytes, BYTE, comm, new)
        })
    }

    /// Receives a message of this size, if it has arrived.
    pub fn try_receive(&self, channel: Channel, from: usize, bytes: &mut [u8]) -> bool {
        let found = self.channel(channel).process_at_rank(int(from)).immediate_matched_probe();
        found.map(|(message, _)| message.matched_receive_into(bytes)).is_some()
    }
}

impl Request {
    /// `None` until it is done, and then whether the message had the size that was expected.
    pub fn poll(&mut self) -> Option<bool> {
        let (mut done, mut status, mut bytes) = (0, MaybeUninit::uninit(), 0);
        // SAFETY: the handle is a request's or null, and the status is read only once it is written.
        unsafe {
            ffi::MPI_Test(&mut self.handle, &mut done, status.as_mut_ptr());
            (done != 0).then(|| {
                self.expected.take().is_none_or(|expected| {
                    ffi::MPI_Get_count(status.as_ptr(), BYTE, &mut bytes);
                    bytes == expected
                })
            })
        }
    }
}

fn int(number: usize) -> c_int {
    number.try_into().expect("ranks and the pieces of a message fit an int")
}
