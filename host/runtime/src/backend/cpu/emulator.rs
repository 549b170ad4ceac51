//! Runs a GPU grid on the CPU.
//!
//! Each GPU thread is a coroutine that runs until it meets a barrier or a shuffle. A block stays on
//! one CPU thread, so a debugger sees an ordinary call stack.

use super::Shared;
use super::schedule::Workers;
use crate::{Error, Fault, FaultCause, Grid, Result};
use bytemuck::Zeroable;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::cell::{Cell, RefCell};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use warpweft_kernels::__runtime::{Control, EMULATED_THREAD, EmulatedThread, Wait};
use warpweft_kernels::raw::Dim3;

/// A GPU thread may have 512 KiB of local memory. Pages that are not touched cost nothing.
const STACK_BYTES: usize = 1 << 20;

const LANES: usize = 32;

/// Shared memory starts as NaNs and huge integers, so that a read of what was never written shows.
const UNWRITTEN: u128 = u128::MAX;

/// Each keeps up to 1024 stacks, and on a large machine all its threads together would pass the
/// system's limit on memory mappings.
pub(super) static WORKERS: LazyLock<Workers> = LazyLock::new(|| {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(8));
    pool.build().map_or(Workers::Global, Workers::Own)
});

thread_local! {
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

struct Launch<'a> {
    kernel: &'a str,
    is_raw: bool,
    grid: &'a Grid,
    body: &'a (dyn Fn() + Sync),
    control: Shared<*mut Control>,
    /// Ends the spin-waits of other blocks after a fault.
    stopped: AtomicBool,
    no_stack: OnceLock<Error>,
}

/// Calls `body` as each thread of `grid`.
pub(super) fn run(kernel: &str, is_raw: bool, grid: &Grid, body: &(dyn Fn() + Sync)) -> Result<()> {
    let mut control = Control::zeroed();
    let launch = Launch {
        kernel,
        is_raw,
        grid,
        body,
        control: Shared(&raw mut control),
        stopped: AtomicBool::new(false),
        no_stack: OnceLock::new(),
    };
    WORKERS.share(kernel, Grid::volume(grid.blocks), true, &|blocks| {
        for block in blocks.take_while(|_| !launch.stopped.load(Relaxed)) {
            let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| run_block(&launch, block)));
            EMULATED_THREAD.set(std::ptr::null());
            if let Err(payload) = outcome {
                launch.stopped.store(true, Relaxed);
                panic::resume_unwind(payload);
            }
        }
    })?;
    launch.no_stack.into_inner().map_or(Ok(()), Err)
}

fn unravel(number: usize, size: Dim3) -> Dim3 {
    let (x, y) = (size.x as usize, size.y as usize);
    Dim3 { x: (number % x) as u32, y: (number / x % y) as u32, z: (number / x / y) as u32 }
}

struct Thread {
    /// `None` once it has finished.
    coroutine: Option<Coroutine<(), Wait, ()>>,
    waits: Option<Wait>,
}

impl Thread {
    fn runnable(&self) -> bool {
        self.coroutine.is_some() && matches!(self.waits, None | Some(Wait::Spin))
    }

    fn resume(&mut self) {
        self.waits = match self.coroutine.as_mut().map(|coroutine| coroutine.resume(())) {
            Some(CoroutineResult::Yield(reason)) => Some(reason),
            _ => {
                SPARE_STACKS
                    .with_borrow_mut(|spare| spare.extend(self.coroutine.take().map(Coroutine::into_stack)));
                None
            }
        };
    }
}

fn run_block(launch: &Launch, block: usize) {
    let grid = launch.grid;
    let count = Grid::volume(grid.threads);
    let mut shared = vec![UNWRITTEN; grid.shared_bytes.div_ceil(16)];
    let shared = shared.as_mut_ptr().cast();
    let warp_slots: Vec<[RefCell<Vec<u8>>; 2]> =
        (0..count.div_ceil(LANES)).map(|_| Default::default()).collect();
    let block_idx = unravel(block, grid.blocks);
    let mut threads = Vec::with_capacity(count);
    for number in 0..count {
        let stack = SPARE_STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let Ok(stack) = stack else {
            launch.stopped.store(true, Relaxed);
            launch
                .no_stack
                .get_or_init(|| Error::OutOfMemory { bytes: STACK_BYTES, device: "emulated".into() });
            return;
        };
        let warp_slots = &warp_slots[number / LANES];
        let body = move |yielder: &Yielder<(), Wait>, ()| {
            let thread = EmulatedThread {
                thread_idx: unravel(number, grid.threads),
                block_idx,
                block_dim: grid.threads,
                grid_dim: grid.blocks,
                lane: (number % LANES) as u32,
                is_raw: launch.is_raw,
                shared,
                control: *launch.control.get(),
                warp_slots,
                exchanges: Cell::new(0),
                wait: &|reason| yielder.suspend(reason),
            };
            EMULATED_THREAD.set((&raw const thread).cast());
            (launch.body)();
        };
        // SAFETY: `threads` is dropped, which unwinds the coroutines, before what they borrow.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
        threads.push(Thread { coroutine: Some(coroutine), waits: None });
    }
    schedule(launch, &mut threads);
}

fn schedule(launch: &Launch, threads: &mut [Thread]) {
    while !launch.stopped.load(Relaxed) {
        for warp in threads.chunks_mut(LANES) {
            loop {
                warp.iter_mut().filter(|thread| thread.runnable()).for_each(Thread::resume);
                if !release(warp, |wait| matches!(wait, Wait::Warp(_))) {
                    break;
                }
            }
        }
        if threads.iter().any(Thread::runnable) {
            std::thread::yield_now();
        } else if !release(threads, |wait| matches!(wait, Wait::Block(_))) {
            if let Some(fault) = divergence(launch.kernel, threads) {
                panic::resume_unwind(Box::new(fault));
            }
            return;
        }
    }
}

/// Lets a group go on if all of it waits at one place, of the right kind.
fn release(group: &mut [Thread], kind: impl Fn(Wait) -> bool) -> bool {
    let first = group[0].waits;
    let together = first.is_some_and(kind) && group.iter().all(|thread| thread.waits == first);
    if together {
        group.iter_mut().for_each(|thread| thread.waits = None);
    }
    together
}

/// Why a block in which nothing can run is stuck; `None` if it has finished.
fn divergence(kernel: &str, threads: &[Thread]) -> Option<Fault> {
    // A stuck warp is the cause of a stuck block, so it is reported first.
    let stuck_warp = threads.chunks(LANES).find_map(|warp| {
        warp.iter().find_map(|thread| match thread.waits? {
            wait @ Wait::Warp(place) => Some((warp, wait, place)),
            _ => None,
        })
    });
    let (group, wait, place) = stuck_warp.or_else(|| {
        threads.iter().find_map(|thread| match thread.waits? {
            wait @ Wait::Block(place) => Some((threads, wait, place)),
            _ => None,
        })
    })?;
    let arrived = group.iter().filter(|thread| thread.waits == Some(wait)).count();
    let cause = FaultCause::Divergence { arrived, expected: group.len() };
    Some(Fault { kernel: kernel.to_owned(), file: place.file().to_owned(), line: place.line(), cause })
}
