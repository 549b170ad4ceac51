//! `WARPWEFT_PROFILE=1`: totals for each kernel and each kind of transfer, printed when the process exits.
//!
//! A device that is profiled has a [`Ledger`]. One that is not pays a test of an `Option` for each launch.

mod table;

use crate::DeviceKind;
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// When the first device was opened, if the profile is on.
static STARTED: LazyLock<Option<Instant>> = LazyLock::new(|| {
    std::env::var_os("WARPWEFT_PROFILE").filter(|value| !value.is_empty() && value != "0")?;
    at_exit(print);
    Some(Instant::now())
});

static LEDGERS: Mutex<Vec<&'static Ledger>> = Mutex::new(Vec::new());

/// What a row of the profile is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    Kernel(&'static str),
    Transfer(&'static str),
}

impl Activity {
    pub const UPLOAD: Self = Self::Transfer("host to device");
    pub const DOWNLOAD: Self = Self::Transfer("device to host");
    pub const COPY: Self = Self::Transfer("within the device");
}

#[derive(Clone, Copy, Default)]
struct Totals {
    calls: u64,
    bytes: u64,
    /// The calls that `seconds` covers: all of them, unless a GPU never finished some.
    timed_calls: u64,
    seconds: f64,
    /// For a kernel on a GPU: those of its instance or form that takes the most.
    resources: Option<Resources>,
}

/// What a kernel takes of each GPU thread. Local memory costs the more, so it is compared first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Resources {
    pub local_bytes: u32,
    pub registers: u32,
}

/// The totals of all devices of one kind and description. It outlives them.
pub(crate) struct Ledger {
    device: String,
    rows: Mutex<BTreeMap<Activity, Totals>>,
}

impl Ledger {
    /// `None` unless the profile is on.
    pub fn of(kind: DeviceKind, description: impl FnOnce() -> String) -> Option<&'static Self> {
        STARTED.as_ref()?;
        let device = format!("{kind}: {}", description());
        let mut ledgers = lock(&LEDGERS);
        if let Some(known) = ledgers.iter().find(|ledger| ledger.device == device) {
            return Some(known);
        }
        ledgers.push(Box::leak(Box::new(Self { device, rows: Default::default() })));
        ledgers.last().copied()
    }

    pub fn add_call(&self, activity: Activity, bytes: usize) {
        let mut rows = lock(&self.rows);
        let totals = rows.entry(activity).or_default();
        totals.calls += 1;
        totals.bytes += bytes as u64;
    }

    #[cfg(feature = "cuda")]
    pub fn add_resources(&self, kernel: &'static str, resources: Resources) {
        let mut rows = lock(&self.rows);
        let totals = rows.entry(Activity::Kernel(kernel)).or_default();
        totals.resources = totals.resources.max(Some(resources));
    }

    /// Gives the time of a call that has been added.
    pub fn add_time(&self, activity: Activity, seconds: f64) {
        let mut rows = lock(&self.rows);
        let totals = rows.entry(activity).or_default();
        totals.timed_calls += 1;
        totals.seconds += seconds;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `handler` when `main` returns or `process::exit` is called, before all handlers given earlier.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    if atexit(handler) != 0 {
        crate::announce(format_args!(
            "the profile will be incomplete: the C library has no room for an exit handler"
        ));
    }
}

extern "C" fn print() {
    let seconds = STARTED.map_or(0.0, |started| started.elapsed().as_secs_f64());
    let mut text = format!(
        "warpweft profile of process {}, over {seconds:.3} s from opening the first device\n",
        std::process::id()
    );
    for ledger in lock(&LEDGERS).iter() {
        text += &table::of_device(&ledger.device, &lock(&ledger.rows));
    }
    // One write, so that the profiles of MPI ranks do not mix. There is nowhere to report its failure.
    let _ = std::io::stderr().write_all(text.as_bytes());
}
