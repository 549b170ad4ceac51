//! Waiting for other ranks without ever hanging, or mixing up their calls.
//!
//! Every collective call but an exchange of halos starts with all ranks comparing the calls that they have
//! made. A rank that has waited long, or has ended, also tells its two neighbours in a ring where it is. If
//! the ranks can never go on, some two neighbours disagree, and one of them notices.

use super::mpi::{Mpi, Request};
use super::{Channel, World};
use bytemuck::{Pod, Zeroable};
use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

const OUT_OF_STEP: &str = "all ranks must make the same collective calls in the same order";

/// After this long a rank tells its neighbours what it waits for.
const LONG_WAIT: Duration = Duration::from_millis(500);

/// How many calls are remembered. Only exchanges let a rank get ahead.
const REMEMBERED: usize = 4096;

/// A value of up to this size travels with the greeting.
pub(super) const GIFT_BYTES: usize = 48;

/// Where a rank is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Place {
    /// The number of collective calls begun.
    count: u64,
    /// A hash of them all.
    trail: u64,
    /// The size of the last one's value, or [`ENDED`].
    bytes: u64,
    name: [u8; 24],
}

const ENDED: u64 = u64::MAX;

impl Place {
    fn name(&self) -> String {
        String::from_utf8_lossy(&self.name).trim_end_matches('\0').into()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Greeting {
    place: Place,
    pub gift: [u8; GIFT_BYTES],
}

#[derive(Default)]
pub(super) struct Steps {
    own: VecDeque<Place>,
    /// The latest from each neighbour.
    heard: [Option<Place>; 2],
    /// What the neighbours are being told.
    telling: Vec<(Box<Place>, Request)>,
}

impl Steps {
    fn here(&self) -> Place {
        self.own.back().copied().unwrap_or_else(Place::zeroed)
    }
}

impl World {
    /// Every collective call starts with this.
    pub(super) fn begin(&self, call: &str) {
        self.begin_with(call, 0);
    }

    fn begin_with(&self, call: &str, bytes: usize) -> Place {
        let mut steps = self.0.steps.borrow_mut();
        let (Place { count, trail, .. }, mut name) = (steps.here(), [0; 24]);
        name.iter_mut().zip(call.bytes()).for_each(|(to, from)| *to = from);
        let trail = BuildHasherDefault::<DefaultHasher>::new().hash_one((trail, name, bytes));
        if steps.own.len() == REMEMBERED {
            steps.own.pop_front();
        }
        steps.own.push_back(Place { count: count + 1, trail, bytes: bytes as u64, name });
        steps.here()
    }

    /// Begins a `call` whose value has these bytes, and returns once every rank has come to the same.
    pub(super) fn greet(&self, mpi: &Mpi, call: &str, value: &[u8]) -> Vec<Greeting> {
        let mut own = Greeting { place: self.begin_with(call, value.len()), gift: [0; GIFT_BYTES] };
        own.gift.iter_mut().zip(value).for_each(|(to, &from)| *to = from);
        let mut all = vec![own; self.size()];
        // SAFETY: both outlast the wait.
        self.wait([unsafe {
            mpi.all_gather(Channel::Work, bytemuck::bytes_of(&own), all.as_mut_ptr().cast())
        }]);
        if let Some(rank) = all.iter().position(|other| other.place.trail != all[0].place.trail) {
            self.disagree([(0, all[0].place), (rank, all[rank].place)]);
        }
        all
    }

    fn disagree(&self, places: [(usize, Place); 2]) -> ! {
        let differ_in_size = places[0].1.name == places[1].1.name && places[0].1.bytes != places[1].1.bytes;
        let [first, second] = places.map(|(rank, place)| {
            let size = if differ_in_size { format!(" with {} bytes", place.bytes) } else { String::new() };
            format!("rank {rank} makes `{}`{size} as its call number {}", place.name(), place.count)
        });
        self.fail(1, format_args!("{first}, and {second}: {OUT_OF_STEP}"))
    }

    /// Returns only when MPI is done with the requests' memory.
    pub(super) fn wait(&self, requests: impl IntoIterator<Item = Request>) {
        for mut request in requests {
            if !self.poll_until(|| request.poll()) {
                self.fail(1, format_args!("a message was shorter than expected: {OUT_OF_STEP}"));
            }
        }
    }

    /// MPI's own waits would spin, and take the cores from ranks that still have work.
    fn poll_until<V>(&self, mut poll: impl FnMut() -> Option<V>) -> V {
        let eager = Duration::from_micros(if self.0.crowded { 100 } else { 10_000 });
        let (started, mut may_tell) = (Instant::now(), true);
        loop {
            if let Some(value) = poll() {
                return value;
            } else if started.elapsed() < eager {
                std::thread::yield_now();
                continue;
            }
            if may_tell && started.elapsed() > LONG_WAIT && self.0.steps.borrow().here().bytes != ENDED {
                let here = self.0.steps.borrow().here();
                self.tell_neighbours(here);
                may_tell = false;
            }
            self.listen();
            std::thread::sleep(Duration::from_micros(50));
        }
    }

    /// One, if there are only two ranks.
    fn neighbours(&self) -> impl Iterator<Item = usize> {
        let (rank, size) = (self.rank(), self.size());
        [(rank + 1) % size, (rank + size - 1) % size].into_iter().take(size - 1)
    }

    fn tell_neighbours(&self, place: Place) {
        let (Some(mpi), telling) = (self.others(), &mut self.0.steps.borrow_mut().telling) else { return };
        telling.retain_mut(|(_, request)| request.poll().is_none());
        for neighbour in self.neighbours() {
            let place = Box::new(place);
            // SAFETY: it is kept until the request is done.
            let request = unsafe {
                mpi.send(Channel::Ending, neighbour, (&raw const *place).cast(), size_of::<Place>())
            };
            telling.push((place, request));
        }
    }

    /// Fails if a neighbour has made other calls than this rank, or has ended before making them all.
    fn listen(&self) {
        let Some(mpi) = self.others() else { return };
        for (side, neighbour) in self.neighbours().enumerate() {
            let mut steps = self.0.steps.borrow_mut();
            let mut place = Place::zeroed();
            while mpi.try_receive(Channel::Ending, neighbour, bytemuck::bytes_of_mut(&mut place)) {
                steps.heard[side] = Some(place);
            }
            let (Some(heard), here) = (steps.heard[side], steps.here()) else { continue };
            let then = steps.own.iter().rev().find(|own| own.count <= heard.count).copied();
            drop(steps);
            if let Some(own) = then.filter(|own| own.count == heard.count && own.trail != heard.trail) {
                self.disagree([(self.rank(), own), (neighbour, heard)]);
            } else if heard.bytes == ENDED
                && heard.count < here.count
                && (neighbour + 1) % self.size() == self.rank()
            {
                // Its other neighbour keeps quiet, so that this is said once.
                let call = here.name();
                self.fail(
                    1,
                    format_args!("rank {neighbour} has ended early, before `{call}`: {OUT_OF_STEP}"),
                );
            }
        }
    }

    /// Returns once every rank has ended well. Aborting a job while some ranks leave it can hang MPI.
    pub(super) fn end_together(&self, mpi: &Mpi) {
        let last = Place { bytes: ENDED, ..self.0.steps.borrow().here() };
        self.0.steps.borrow_mut().own.push_back(last);
        self.tell_neighbours(last);
        let has_ended =
            |side: usize| self.0.steps.borrow().heard[side].is_some_and(|place| place.bytes == ENDED);
        self.poll_until(|| {
            self.listen();
            (0..self.neighbours().count()).all(has_ended).then_some(())
        });
        let (_places, told): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.0.steps.borrow_mut().telling).into_iter().unzip();
        let mut all = vec![0_u8; self.size()];
        self.wait(told);
        // SAFETY: both outlast the wait.
        self.wait([unsafe { mpi.all_gather(Channel::Ending, &[0], all.as_mut_ptr()) }]);
    }
}
