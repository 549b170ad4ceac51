//! An NVIDIA GPU: one stream, one memory pool and one fault record. The only module that names `cust`.

mod context;
mod driver;
mod fixed;
mod folding;
mod graph;
mod kernels;
mod lend;
mod loader;
mod memory;
mod pageable;
mod registers;
mod timer;
mod transfer;
mod witnesses;

/// The version of cust whose buffers [`Device::with_buffer`](crate::Device::with_buffer) takes.
pub use ::cust;
pub(crate) use graph::CudaGraph;
pub(crate) use memory::CudaUnpooled;
pub(crate) use transfer::{CudaEvent, CudaPinned};

use super::{Contents, ResultArea, Usage};
use crate::profile::Ledger;
use crate::{DeviceKind, Fault, Result};
use bytemuck::Zeroable;
use context::{Card, unusable};
use cust::sys::{self, CUstream};
use driver::call;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use timer::Timer;
use warpweft_kernels::__runtime::{Control, MAX_REDUCING_BLOCKS, MAX_STATE_BYTES, Record, Text};

/// Host memory that kernels write directly, so that a result or a fault costs no copy.
#[repr(C)]
struct Mailbox {
    result: ResultArea,
    fault: Record,
}

#[repr(C)]
struct Scratch {
    partials: [[u8; MAX_STATE_BYTES]; MAX_REDUCING_BLOCKS as usize],
    marked: [u64; MARKED_WORDS],
    control: Control,
}

/// Enough for a scan of 30 million numbers, beside which clearing scratch of its own costs little.
const MARKED_WORDS: usize = 1 << 15;

/// Locked while a kernel is queued, so that it comes wholly before or after the clearing of a fault.
#[derive(Default)]
struct Queue {
    kernels: kernels::Loaded,
    witnesses: witnesses::Witnesses,
}

pub(crate) struct Cuda {
    stream: CUstream,
    pool: sys::CUmemoryPool,
    scratch: *mut Scratch,
    last_mark: AtomicU64,
    mailbox: *mut Mailbox,
    /// Held from a launch that writes the mailbox until the host has read it.
    mailbox_turn: Mutex<()>,
    queue: Mutex<Queue>,
    /// Made for the first large copy.
    staging: Mutex<Option<CudaPinned>>,
    usage: Usage,
    /// Both only if the device is profiled.
    ledger: Option<&'static Ledger>,
    timer: Option<Arc<Mutex<Timer>>>,
    card: Arc<Card>,
}

// SAFETY: the driver is thread-safe, every call binds the context, and the mailbox has its lock.
unsafe impl Send for Cuda {}
// SAFETY: as above.
unsafe impl Sync for Cuda {}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cuda {
    pub fn count() -> Result<u32> {
        Card::count().map_err(unusable)
    }

    pub fn open(ordinal: u32) -> Result<Self> {
        Self::try_open(ordinal).map_err(unusable)
    }

    fn try_open(ordinal: u32) -> Result<Self> {
        let mut cuda = Self {
            card: Arc::new(Card::open(ordinal)?),
            stream: null_mut(),
            pool: null_mut(),
            scratch: null_mut(),
            last_mark: Default::default(),
            mailbox: null_mut(),
            mailbox_turn: Default::default(),
            queue: Default::default(),
            staging: Default::default(),
            usage: Default::default(),
            ledger: None,
            timer: None,
        };
        let _bound = cuda.card.bind()?;
        // SAFETY: each call fills in one handle, which `drop` releases if it is not null. Mapped
        // host memory has one address for host and device.
        unsafe {
            call!(cuStreamCreate(&mut cuda.stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))?;
            if cuda.card.has_pools {
                cuda.pool = memory::create_pool(ordinal)?;
            }
            call!(cuMemAlloc_v2((&raw mut cuda.scratch).cast(), size_of::<Scratch>()))?;
            call!(cuMemsetD8Async(cuda.scratch as u64, 0, size_of::<Scratch>(), cuda.stream))?;
            call!(cuMemHostAlloc(
                (&raw mut cuda.mailbox).cast(),
                size_of::<Mailbox>(),
                sys::CU_MEMHOSTALLOC_DEVICEMAP
            ))?;
            cuda.mailbox.write_bytes(0, 1);
        }
        cuda.ledger = Ledger::of(DeviceKind::Cuda(ordinal), || cuda.description());
        cuda.timer = cuda.ledger.map(|ledger| Timer::new(ledger, cuda.card.clone()));
        Ok(cuda)
    }

    pub fn ordinal(&self) -> u32 {
        self.card.ordinal
    }

    pub fn description(&self) -> String {
        format!("{}, sm_{}", self.card.name, self.card.arch)
    }

    pub fn hardware(&self) -> super::Hardware {
        let Card { arch, multiprocessors, max_shared_bytes, cooperates, .. } = *self.card;
        super::Hardware { arch, multiprocessors, shared_bytes: max_shared_bytes, cooperates }
    }

    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    pub fn bound_stream(&self) -> Result<*mut c_void> {
        self.card.make_current().map(|()| self.stream.cast())
    }

    /// Launches on the one stream never overlap, so they can all use the same.
    pub fn partials(&self) -> *mut u32 {
        self.scratch.cast()
    }

    /// So many words for one launch, and a mark that none of them has in its upper half, which saves clearing them.
    /// The launch leaves that mark in those it writes.
    pub fn marked_words(&self, words: usize) -> Option<(*mut u64, u32)> {
        let mark = u32::try_from(self.last_mark.fetch_add(1, Ordering::Relaxed) + 1).ok()?;
        let first = self.scratch.wrapping_byte_add(std::mem::offset_of!(Scratch, marked));
        (words <= MARKED_WORDS).then_some((first.cast(), mark))
    }

    fn control(&self) -> *mut Control {
        self.scratch.wrapping_byte_add(std::mem::offset_of!(Scratch, control)).cast()
    }

    fn fault_record(&self) -> *mut Record {
        self.mailbox.wrapping_byte_add(std::mem::offset_of!(Mailbox, fault)).cast()
    }

    /// The context is bound.
    fn clear_control(&self) -> Result<()> {
        // SAFETY: the scratch memory holds a `Control`.
        unsafe { call!(cuMemsetD8Async(self.control() as u64, 0, size_of::<Control>(), self.stream)) }
    }

    /// Waits for the stream, and leaves any fault for later.
    fn wait(&self) -> Result<()> {
        let _bound = self.card.bind()?;
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.stream)) }
    }

    pub fn sync(&self) -> Result<()> {
        self.sync_in_turn(&lock(&self.mailbox_turn))
    }

    fn sync_in_turn(&self, _turn: &MutexGuard<()>) -> Result<()> {
        let _bound = self.card.bind()?;
        let launches = lock(&self.queue).witnesses.launches();
        self.wait()?;
        let Queue { kernels, witnesses } = &mut *lock(&self.queue);
        if self.has_fault() {
            // Another thread's kernel may be writing the record still.
            self.wait()?;
            // SAFETY: the stream is idle, and the lock keeps it so.
            let record = unsafe { self.fault_record().replace(Record::zeroed()) };
            self.clear_control()?;
            witnesses
                .faulted(&Fault::decode(kernels.name(record.kernel), &record, |text| self.read_text(text)));
        } else {
            witnesses.ran(launches);
        }
        witnesses.tell()
    }

    fn has_fault(&self) -> bool {
        // SAFETY: the mailbox is alive.
        unsafe { (&raw const (*self.fault_record()).cause).read_volatile() != 0 }
    }

    /// A fault is worth reporting even if its texts cannot be fetched.
    fn read_text(&self, text: Text) -> String {
        let mut bytes = vec![0; text.len];
        // SAFETY: the driver checks the source, which is in a loaded module.
        match unsafe { self.start_download(bytes.as_mut_ptr(), text.address as *const u8, text.len) }
            .and_then(|()| self.wait())
        {
            Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(_) => String::new(),
        }
    }

    /// Has `launch` queue work that leaves a result in the first `bytes` of an area, and copies it out.
    pub fn with_result(
        &self,
        area: &mut ResultArea,
        bytes: usize,
        launch: &mut dyn FnMut(*mut ResultArea) -> Result<()>,
    ) -> Result<()> {
        let turn = lock(&self.mailbox_turn);
        launch(self.mailbox.cast())?;
        self.sync_in_turn(&turn)?;
        // SAFETY: the work is done, and the lock keeps other results out.
        unsafe {
            self.mailbox
                .cast::<u8>()
                .copy_to_nonoverlapping(area.0.as_mut_ptr().cast(), bytes.min(size_of::<ResultArea>()))
        };
        Ok(())
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if !self.mailbox.is_null()
            && let Err(error @ crate::Error::Fault(_)) = self.sync()
        {
            crate::announce(format_args!("a device was dropped before it could report this: {error}"));
        }
        // SAFETY: the stream is idle, and each handle is released once. Nothing can be done about
        // a failure here.
        unsafe {
            let _bound = self.card.bind();
            lock(&self.queue).kernels.unload();
            if !self.mailbox.is_null() {
                sys::cuMemFreeHost(self.mailbox.cast());
            }
            if !self.scratch.is_null() {
                sys::cuMemFree_v2(self.scratch as u64);
            }
            if !self.pool.is_null() {
                sys::cuMemPoolDestroy(self.pool);
            }
            if !self.stream.is_null() {
                sys::cuStreamDestroy_v2(self.stream);
            }
        }
    }
}
