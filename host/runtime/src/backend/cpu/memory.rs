//! Host memory for arrays. Freed blocks are kept for reuse, since fresh pages cost a fault each.

use super::Shared;
use super::schedule::Workers;
use crate::backend::{ALIGNMENT, Contents};
use std::alloc::{self, Layout};
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

const KEPT_BLOCKS: usize = 16;

/// What the pool may still hold after it has had to ask the system for more.
const KEPT_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(crate) struct Pool(Mutex<VecDeque<Block>>);

struct Block {
    address: *mut u8,
    bytes: usize,
}

// SAFETY: a block in the pool is unused memory.
unsafe impl Send for Block {}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `Pool::allocate` made the block with this layout.
        unsafe { alloc::dealloc(self.address, Layout::from_size_align_unchecked(self.bytes, ALIGNMENT)) };
    }
}

impl Pool {
    fn blocks(&self) -> MutexGuard<'_, VecDeque<Block>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `bytes` is not 0.
    pub fn allocate(&self, workers: &Workers, bytes: usize, contents: Contents) -> Option<*mut u8> {
        let (address, fresh) = match self.reuse(bytes) {
            Some(address) => (address, false),
            None => (from_system(bytes)?, true),
        };
        // A kernel may read what it is about to write, and Rust may not read bytes that were never written.
        if contents == Contents::Zeros || (fresh && contents == Contents::Any) {
            // In parallel, which also spreads the pages over the sockets whose threads will use them.
            const PIECE: usize = 2 << 20;
            let first = Shared(address);
            let cleared = workers.share("zeroing", bytes.div_ceil(PIECE), true, &|pieces| {
                let (start, end) = (pieces.start * PIECE, bytes.min(pieces.end * PIECE));
                // SAFETY: the pieces lie inside the block, and apart.
                unsafe { first.get().add(start).write_bytes(0, end - start) };
            });
            cleared.expect("writing zeros cannot fault");
        }
        Some(address)
    }

    fn reuse(&self, bytes: usize) -> Option<*mut u8> {
        let mut blocks = self.blocks();
        if let Some(position) = blocks.iter().rposition(|block| block.bytes == bytes) {
            return blocks.remove(position).map(|block| std::mem::ManuallyDrop::new(block).address);
        }
        while blocks.iter().map(|block| block.bytes).sum::<usize>() > KEPT_BYTES {
            blocks.pop_front();
        }
        None
    }

    /// # Safety
    /// The block came from `allocate`, and is not used again.
    pub unsafe fn free(&self, address: *mut u8, bytes: usize) {
        let mut blocks = self.blocks();
        if blocks.len() == KEPT_BLOCKS {
            blocks.pop_front();
        }
        blocks.push_back(Block { address, bytes });
    }
}

fn from_system(bytes: usize) -> Option<*mut u8> {
    // A system that overcommits would grant this, and kill the process on first use.
    if bytes > system::physical_bytes() || crate::host_memory::require_room(bytes).is_err() {
        return None;
    }
    // SAFETY: the size is not 0.
    let address = unsafe { alloc::alloc(Layout::from_size_align(bytes, ALIGNMENT).ok()?) };
    if address.is_null() {
        return None;
    }
    system::prefer_huge_pages(address, bytes);
    Some(address)
}

#[cfg(target_os = "linux")]
mod system {
    const HUGE_PAGE: usize = 2 << 20;

    pub fn physical_bytes() -> usize {
        // SAFETY: only reads settings.
        let [pages, size] =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        (pages as usize).saturating_mul(size as usize)
    }

    pub fn prefer_huge_pages(address: *mut u8, bytes: usize) {
        let skipped = address.align_offset(HUGE_PAGE);
        if bytes >= skipped + HUGE_PAGE {
            // SAFETY: the pages lie inside the block, and advice changes no contents.
            unsafe {
                libc::madvise(
                    address.add(skipped).cast(),
                    (bytes - skipped) / HUGE_PAGE * HUGE_PAGE,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn physical_bytes() -> usize {
        usize::MAX
    }

    pub fn prefer_huge_pages(_: *mut u8, _: usize) {}
}
