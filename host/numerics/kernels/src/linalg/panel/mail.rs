//! How the blocks of a panel tell each other a few numbers for each column.
//!
//! Each half of a number travels in one 64-bit word with the number of its column. A reader that
//! sees that tag has the value too, so there is no fence and no flag, and one trip through L2.

use warpweft_kernels::unrolled;

/// A row of the panel and its place, in whole cache lines.
const SLOTS: usize = 40;

/// The mailbox starts as zeros. It has each message twice over: no block gets two columns ahead of another, as it
/// needs everyone's message for each.
pub const fn mailbox_words(messages: usize) -> usize {
    2 * messages * SLOTS * 2
}

/// The messages about one column of the matrix.
#[derive(Clone, Copy)]
pub(super) struct Mail {
    words: *mut u64,
    tag: u32,
}

impl Mail {
    /// # Safety
    /// `mailbox` has [`mailbox_words`], which were 0 when the factorisation began.
    #[inline(always)]
    pub unsafe fn new(mailbox: *mut u64, column: u32) -> Self {
        Self { words: mailbox.add(column as usize % 2 * 2 * SLOTS), tag: column + 1 }
    }

    /// The two words of a slot are in different halves of the message, so that a warp's are adjacent.
    ///
    /// # Safety
    /// There is such a message, and such a slot.
    #[inline(always)]
    unsafe fn word(self, message: u32, slot: u32, half: usize) -> *mut u64 {
        self.words.add((message * 4 * SLOTS as u32 + slot) as usize + half * SLOTS)
    }

    /// # Safety
    /// There is such a slot, and only this thread posts it.
    #[inline(always)]
    pub unsafe fn post(self, message: u32, slot: u32, value: u64) {
        let tag = u64::from(self.tag) << 32;
        self.word(message, slot, 0).write_volatile(tag | value & 0xffff_ffff);
        self.word(message, slot, 1).write_volatile(tag | value >> 32);
    }

    /// Waits for up to four slots at once. A message from `messages` on gives 0.
    ///
    /// # Safety
    /// There are such slots, and they will be posted.
    #[inline(always)]
    pub unsafe fn receive<const N: usize>(self, wanted: [(u32, u32); N], messages: u32) -> [u64; N] {
        loop {
            let mut words = [[u64::from(self.tag) << 32; 2]; N];
            unrolled!(n < N, up to 4 => {
                let (message, slot) = wanted[n];
                if message < messages {
                    words[n] = [self.word(message, slot, 0).read_volatile(), self.word(message, slot, 1).read_volatile()];
                }
            });
            let (mut values, mut arrived) = ([0; N], true);
            unrolled!(n < N, up to 4 => {
                let [low, high] = words[n];
                arrived &= ((low >> 32) as u32 == self.tag) & ((high >> 32) as u32 == self.tag);
                values[n] = high << 32 | low & 0xffff_ffff;
            });
            if arrived {
                return values;
            }
            // No panel faults, and on a GPU looking for one would double the time between two reads.
            #[cfg(not(target_os = "cuda"))]
            warpweft_kernels::raw::spin();
        }
    }
}
