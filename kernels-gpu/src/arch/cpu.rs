//! The CPU. Faults unwind; block-level operations go to the emulator that the host crate runs.

use crate::fault::{self, Cause, Control, Record};
use crate::raw::Dim3;
use bytemuck::Zeroable;
use core::cell::Cell;
use core::panic::Location;
use core::sync::atomic::{self, AtomicU32, Ordering};
use std::boxed::Box;

pub const ON_GPU: bool = false;

/// Why an emulated thread hands control back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Block(&'static Location<'static>),
    Warp(&'static Location<'static>),
    /// It polls for something that another thread will do.
    Spin,
}

/// One GPU thread, as the emulator presents it.
pub struct EmulatedThread<'a> {
    pub thread_idx: Dim3,
    pub block_idx: Dim3,
    pub block_dim: Dim3,
    pub grid_dim: Dim3,
    pub lane: u32,
    pub is_raw: bool,
    pub shared: *mut u8,
    pub control: *mut Control,
    /// The 32 values of an exchange. Two sets serve in turn, so that a lane can start an
    /// exchange while others still read the last.
    pub warp_slots: &'a [core::cell::RefCell<std::vec::Vec<u8>>; 2],
    pub exchanges: Cell<usize>,
    pub wait: &'a dyn Fn(Wait),
}

std::thread_local! {
    /// The emulated thread that is running, or null.
    pub static EMULATED_THREAD: Cell<*const EmulatedThread<'static>> = const { Cell::new(core::ptr::null()) };
}

#[inline]
fn emulated<V>(action: impl FnOnce(&EmulatedThread) -> V) -> V {
    let thread = EMULATED_THREAD.with(Cell::get);
    // SAFETY: the emulator points this at the running thread's state and clears it afterwards.
    action(unsafe { thread.as_ref() }.expect("blocks and warps exist only inside a raw kernel"))
}

#[inline]
#[track_caller]
pub fn require_raw_kernel() {
    let is_raw = !EMULATED_THREAD.with(Cell::get).is_null() && emulated(|thread| thread.is_raw);
    assert!(is_raw, "blocks and warps exist only inside a raw kernel");
}

#[inline]
fn wait(reason: Wait) {
    emulated(|thread| {
        (thread.wait)(reason);
        EMULATED_THREAD.with(|current| current.set((thread as *const EmulatedThread).cast()));
    });
}

macro_rules! thread_facts {
    ($($name:ident: $type:ty;)*) => {$(
        #[inline]
        pub fn $name() -> $type {
            emulated(|thread| thread.$name)
        }
    )*};
}
thread_facts! {
    thread_idx: Dim3;
    block_idx: Dim3;
    block_dim: Dim3;
    grid_dim: Dim3;
    lane: u32;
    shared: *mut u8;
    control: *mut Control;
}

/// The CPU reports a fault before the next launch.
#[inline(always)]
pub fn faulted_earlier() -> bool {
    false
}

#[inline]
pub fn spin() {
    wait(Wait::Spin);
}

#[inline(always)]
pub fn opaque(value: u32) -> u32 {
    value
}

#[inline(always)]
pub fn settled(value: usize) -> usize {
    value
}

#[inline(always)]
pub fn stop<const R: usize, const GROUPS: usize>(
    cause: Cause,
    place: &'static Location<'static>,
    numbers: [[usize; R]; GROUPS],
) -> ! {
    #[cold]
    #[inline(never)]
    fn unwind<const R: usize, const GROUPS: usize>(
        cause: Cause,
        place: &Location,
        numbers: [[usize; R]; GROUPS],
    ) -> ! {
        let mut record = Box::new(Record::zeroed());
        // SAFETY: the record is ours.
        unsafe { fault::write(&mut *record, cause, place, numbers) };
        std::panic::resume_unwind(record)
    }
    unwind(cause, place, numbers)
}

#[inline]
#[track_caller]
pub unsafe fn sync_block() {
    wait(Wait::Block(Location::caller()));
}

#[inline]
#[track_caller]
pub unsafe fn sync_warp() {
    wait(Wait::Warp(Location::caller()));
}

#[inline]
pub fn fence() {
    atomic::fence(Ordering::SeqCst);
}

/// Every lane shows `value`; `read` gets a way to look at any lane's.
#[inline]
#[track_caller]
pub fn exchange<T: bytemuck::Pod, V>(value: T, read: impl FnOnce(u32, &dyn Fn(u32) -> T) -> V) -> V {
    let place = Location::caller();
    let bytes = core::mem::size_of::<T>();
    emulated(|thread| {
        let turn = thread.exchanges.replace(thread.exchanges.get() + 1);
        let slots = &thread.warp_slots[turn % 2];
        let slot = |lane: u32| lane as usize * bytes..(lane as usize + 1) * bytes;
        if slots.borrow().len() < 32 * bytes {
            slots.borrow_mut().resize(32 * bytes, 0);
        }
        slots.borrow_mut()[slot(thread.lane)].copy_from_slice(bytemuck::bytes_of(&value));
        wait(Wait::Warp(place));
        let shown = slots.borrow();
        read(thread.lane, &|lane| bytemuck::pod_read_unaligned(&shown[slot(lane)]))
    })
}

macro_rules! shuffles {
    ($($name:ident: $source:expr;)*) => {$(
        #[inline]
        #[track_caller]
        pub unsafe fn $name<T: bytemuck::Pod>(value: T, operand: u32) -> T {
            let source: fn(u32, u32) -> u32 = $source;
            exchange(value, |lane, shown_by| match source(lane, operand % 32) {
                other @ 0..=31 => shown_by(other),
                _ => value,
            })
        }
    )*};
}
shuffles! {
    shuffle: |_, source| source;
    shuffle_up: u32::wrapping_sub;
    shuffle_down: u32::wrapping_add;
    shuffle_xor: |lane, mask| lane ^ mask;
}

#[inline]
#[track_caller]
pub unsafe fn ballot(vote: bool) -> u32 {
    exchange(u32::from(vote), |_, shown_by| (0..32).map(|lane| shown_by(lane) << lane).sum())
}

#[inline]
pub unsafe fn atomic_add_u32(target: *mut u32, value: u32) -> u32 {
    (*target.cast::<AtomicU32>()).fetch_add(value, Ordering::Relaxed)
}

// IEEE 754 fixes these results, so the system's library and the hardware cannot disagree.
macro_rules! exact_maths {
    ($($name:ident($($argument:ident),*): $float:ident = $method:ident;)*) => {$(
        #[inline(always)]
        pub fn $name($($argument: $float),*) -> $float {
            $float::$method($($argument),*)
        }
    )*};
}
exact_maths! {
    sqrt_f32(x): f32 = sqrt;
    sqrt_f64(x): f64 = sqrt;
    mul_add_f32(x, y, z): f32 = mul_add;
    mul_add_f64(x, y, z): f64 = mul_add;
    floor_f32(x): f32 = floor;
    floor_f64(x): f64 = floor;
    ceil_f32(x): f32 = ceil;
    ceil_f64(x): f64 = ceil;
    trunc_f32(x): f32 = trunc;
    trunc_f64(x): f64 = trunc;
}

#[inline(always)]
pub fn share_with_neighbours(value: [u64; 2]) -> [([u64; 2], u32); 4] {
    [(value, 0), (value, 1), (value, 2), (value, 3)]
}

#[inline(always)]
pub fn prefetch<T>(_: *const T) {}
