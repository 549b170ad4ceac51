//! Scans of arrays of rank 1.
//!
//! Every result has the same bits on every run, device and thread count. Arrays may be views with
//! any stride; lower bounds play no part. Scratch memory comes from the device's pool.

mod scan;

pub use scan::{exclusive_scan, exclusive_scan_in_place, inclusive_scan, inclusive_scan_in_place};

use crate::backend::{Backend, Cpu};
use crate::launch::args::Binding;
use crate::storage::Storage;
use crate::{Argument, Dense, Device, Error, Grid, Layout, Pod, Result};
use warpweft_kernels::__private::Pointer;
use warpweft_kernels::__private::algorithms::THREADS;

/// The elements of an array of rank 1, without its borrow.
#[derive(Clone, Copy)]
struct Line<T> {
    first: *mut T,
    stride: usize,
    len: usize,
}

// SAFETY: only an address; `read` and `write` leave races to their callers.
unsafe impl<T> Sync for Line<T> {}

impl<T: Pod> Line<T> {
    fn of(array: &Dense<impl Storage, T, 1, impl Layout>) -> Self {
        Self { first: array.first, stride: array.strides()[0], len: array.len() }
    }

    /// # Safety
    /// The element exists, in host memory, and no other thread writes it.
    #[inline(always)]
    unsafe fn read(&self, position: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { *self.first.add(position * self.stride) }
    }

    /// # Safety
    /// The element exists, in host memory that may be written, and no other thread uses it.
    #[inline(always)]
    unsafe fn write(&self, position: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { *self.first.add(position * self.stride) = value }
    }
}

// SAFETY: a line is passed to a raw kernel only, whose caller checks the device and the type.
unsafe impl<T, Word, const MUTABLE: bool> Argument<Pointer<Word, MUTABLE>, ()> for Line<T> {
    type Raw = *mut Word;

    fn bind(self, _: &mut Binding) -> Result<*mut Word> {
        Ok(self.first.cast())
    }
}

/// The CPU, if `device` runs native code and not the GPU's kernels.
fn native(device: &Device) -> Option<&Cpu> {
    match device.backend() {
        Backend::Cpu(cpu) if !cpu.emulates() => Some(cpu),
        _ => None,
    }
}

fn grid(blocks: usize, shared_bytes: usize) -> Grid {
    // The launch refuses a count that saturates.
    Grid::new(u32::try_from(blocks).unwrap_or(u32::MAX), THREADS as u32).shared_bytes(shared_bytes)
}

fn require_alike<A: Pod, B: Pod>(
    operation: &'static str,
    left: &Dense<impl Storage, A, 1, impl Layout>,
    right: &Dense<impl Storage, B, 1, impl Layout>,
) -> Result<()> {
    left.device().require_same(right.device(), operation)?;
    if left.shape() != right.shape() {
        return Err(Error::shape_mismatch(operation, &left.shape(), &right.shape()));
    }
    Ok(())
}
