//! How the algorithms hold an array while they work on it.

use crate::storage::Storage;
use crate::{Dense, Layout, Pod};

/// The elements of an array of rank 1, without its borrow.
#[derive(Clone, Copy)]
pub struct Line<T> {
    pub first: *mut T,
    pub stride: usize,
    pub len: usize,
}

// SAFETY: only an address; `read` and `write` leave races to their callers.
unsafe impl<T> Sync for Line<T> {}

impl<T: Pod> Line<T> {
    pub fn of(array: &Dense<impl Storage, T, 1, impl Layout>) -> Self {
        Self { first: array.first, stride: array.strides()[0], len: array.len() }
    }

    pub fn of_slice(elements: &mut [T]) -> Self {
        Self { first: elements.as_mut_ptr(), stride: 1, len: elements.len() }
    }

    /// The same elements as another type of their size and alignment.
    pub fn cast<U>(self) -> Line<U> {
        debug_assert_eq!(std::alloc::Layout::new::<T>(), std::alloc::Layout::new::<U>());
        Line { first: self.first.cast(), stride: self.stride, len: self.len }
    }

    /// # Safety
    /// The element exists, in host memory, and no other thread writes it.
    #[inline(always)]
    pub unsafe fn read(&self, position: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { *self.first.add(position * self.stride) }
    }

    /// # Safety
    /// The element exists, in host memory that may be written, and no other thread uses it.
    #[inline(always)]
    pub unsafe fn write(&self, position: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { *self.first.add(position * self.stride) = value }
    }
}
