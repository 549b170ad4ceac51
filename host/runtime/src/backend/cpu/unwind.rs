//! Turns a kernel's unwinding into a [`Fault`].

use crate::{Fault, FaultCause};
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use warpweft_kernels::__runtime::{Record, Text};

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<Option<(String, u32, String)>> = const { RefCell::new(None) };
}

/// Only a hook learns where a panic happened. This one leaves all panics outside kernels to the
/// hook that was there before.
fn install_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| match info.location() {
        // A program that aborts on panic gets no error, so it needs the message printed.
        Some(place) if IN_KERNEL.get() && cfg!(panic = "unwind") => {
            let message = info.payload_as_str().unwrap_or_default().to_owned();
            LAST_PANIC.set(Some((place.file().to_owned(), place.line(), message)));
        }
        _ => earlier(info),
    }));
}

pub(super) fn catch(kernel: &str, work: impl FnOnce()) -> Result<(), Box<Fault>> {
    static HOOK: Once = Once::new();
    if !std::thread::panicking() {
        HOOK.call_once(install_hook);
    }
    let outer = IN_KERNEL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IN_KERNEL.set(outer);
    let Err(payload) = outcome else { return Ok(()) };
    Err(match payload.downcast::<Fault>() {
        Ok(fault) => fault,
        Err(payload) => Box::new(match payload.downcast::<Record>() {
            Ok(record) => Fault::decode(kernel, &record, host_text),
            Err(_) => {
                let (file, line, message) = LAST_PANIC.take().unwrap_or_default();
                Fault { kernel: kernel.to_owned(), file, line, cause: FaultCause::Panic { message } }
            }
        }),
    })
}

fn host_text(text: Text) -> String {
    if text.len == 0 {
        return String::new();
    }
    // SAFETY: a record's texts are `&'static str`s.
    let bytes =
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(text.address), text.len) };
    String::from_utf8_lossy(bytes).into_owned()
}
