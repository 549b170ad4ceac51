//! Takes the place of the `mpi` module without that feature. No `Mpi` can exist.

use super::Channel;
use crate::Result;

pub(super) enum Mpi {}

pub(super) struct Request;

macro_rules! unreachable_methods {
    ($([$($signature:tt)*])*) => {$(
        #[allow(unused_variables, clippy::missing_safety_doc)]
        pub $($signature)* {
            unreachable!("a world has one rank without the `mpi` feature")
        }
    )*};
}

impl Mpi {
    pub fn is_running() -> bool {
        false
    }

    pub fn join() -> Result<Option<Self>> {
        Ok(None)
    }

    unreachable_methods! {
        [fn leave(&self)]
        [fn abort(&self, status: u8) -> !]
        [fn rank_and_size(&self) -> (usize, usize)]
        [fn on_node(&self, key: u64) -> (usize, Vec<u64>)]
        [unsafe fn send(&self, channel: Channel, to: usize, data: *const u8, bytes: usize) -> Request]
        [unsafe fn receive(&self, from: usize, data: *mut u8, bytes: usize) -> Request]
        [unsafe fn all_gather(&self, channel: Channel, own: &[u8], all: *mut u8) -> Request]
        [unsafe fn all_to_all(&self, given: *const usize, taken: *mut usize) -> Request]
        [fn try_receive(&self, channel: Channel, from: usize, bytes: &mut [u8]) -> bool]
    }
}

impl Request {
    unreachable_methods! {
        [fn poll(&mut self) -> Option<bool>]
    }
}
