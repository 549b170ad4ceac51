//! The barriers of a team loop. A GPU thread that faults exits, and the rest of its team must not
//! go on without it: a loop that waits for a sum to fall could then run for ever.

/// # Safety
/// Every lane of the team that has not faulted reaches this call.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub unsafe fn sync_team() {
    let arrived: u32;
    core::arch::asm!(
        "{{ .reg .pred here; setp.eq.u32 here, 0, 0; barrier.red.popc.u32 {}, 0, here; }}",
        out(reg32) arrived,
        options(nostack),
    );
    if arrived as usize != crate::launch::BLOCK_THREADS {
        super::spin();
    }
}

/// # Safety
/// Every lane of the warp that has not faulted reaches this call.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub unsafe fn sync_lanes() {
    super::sync_warp();
    if super::ballot(true) != u32::MAX {
        super::spin();
    }
}

// In the emulator a fault ends the whole block.
#[cfg(not(target_os = "cuda"))]
pub use super::{sync_block as sync_team, sync_warp as sync_lanes};
