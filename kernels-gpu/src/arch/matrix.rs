//! Tensor cores and asynchronous copies, which need sm_80.

pub(crate) use target::*;

/// A lane's share of a 16×8×8 product. With `g = lane / 4` and `t = lane % 4`:
/// `a[h + 2q]` is A[g + 8h, t + 4q], `b[q]` is B[t + 4q, g], and `c[h][e]` is C[g + 8h, 2t + e].
pub(crate) type Sums = [[f64; 2]; 2];

#[cfg(target_os = "cuda")]
mod target {
    use super::Sums;
    use crate::arch::unrolled::unrolled;
    use core::arch::asm;

    /// C + A B. It is one instruction on sm_90, and four on sm_80.
    #[inline(always)]
    pub unsafe fn mma<const SM: u32>(a: [f64; 4], b: [f64; 2], mut c: Sums) -> Sums {
        if SM >= 90 {
            asm!(
                "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};",
                inout(reg64) c[0][0], inout(reg64) c[0][1], inout(reg64) c[1][0], inout(reg64) c[1][1],
                in(reg64) a[0], in(reg64) a[1], in(reg64) a[2], in(reg64) a[3],
                in(reg64) b[0], in(reg64) b[1],
                options(nomem, nostack),
            );
        } else {
            unrolled!(part < 4, up to 4 => {
                asm!(
                    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {{{0}, {1}}}, {{{2}}}, {{{3}}}, {{{0}, {1}}};",
                    inout(reg64) c[part % 2][0], inout(reg64) c[part % 2][1],
                    in(reg64) a[part], in(reg64) b[part / 2],
                    options(nomem, nostack),
                );
            });
        }
        c
    }

    #[inline(always)]
    unsafe fn shared_address(offset: u32) -> u32 {
        let start: u64;
        asm!("cvta.to.shared.u64 {}, {};", out(reg64) start, in(reg64) crate::arch::shared(), options(pure, nomem, nostack));
        start as u32 + offset
    }

    /// Starts copying two aligned values to `offset` bytes into shared memory.
    #[inline(always)]
    pub unsafe fn start_pair_copy(offset: u32, from: *const f64) {
        asm!("cp.async.cg.shared.global.L2::128B [{}], [{}], 16;", in(reg32) shared_address(offset), in(reg64) from, options(nostack));
    }

    /// Starts copying one value. One that is not `present` is not read, and arrives as 0.
    #[inline(always)]
    pub unsafe fn start_copy(offset: u32, from: *const f64, present: bool) {
        asm!(
            "cp.async.ca.shared.global [{}], [{}], 8, {};",
            in(reg32) shared_address(offset), in(reg64) from, in(reg32) if present { 8_u32 } else { 0 },
            options(nostack),
        );
    }

    /// Makes a group of the copies that this thread has started since the last one.
    #[inline(always)]
    pub unsafe fn group_copies() {
        asm!("cp.async.commit_group;", options(nostack));
    }

    /// Waits until only this thread's last two groups are unfinished.
    #[inline(always)]
    pub unsafe fn await_all_but_two_groups() {
        asm!("cp.async.wait_group 2;", options(nostack));
    }
}

#[cfg(not(target_os = "cuda"))]
mod target {
    use super::Sums;
    use crate::arch::{exchange, shared};

    #[track_caller]
    pub unsafe fn mma<const SM: u32>(a: [f64; 4], b: [f64; 2], mut c: Sums) -> Sums {
        exchange([a[0], a[1], a[2], a[3], b[0], b[1]], |lane, shown_by| {
            for t in 0..4 {
                let row = shown_by(lane / 4 * 4 + t);
                for e in 0..2 {
                    let column = shown_by((lane % 4 * 2 + e as u32) * 4 + t);
                    for (h, sums) in c.iter_mut().enumerate() {
                        sums[e] += row[h] * column[4] + row[h + 2] * column[5];
                    }
                }
            }
            c
        })
    }

    #[inline]
    pub unsafe fn start_pair_copy(offset: u32, from: *const f64) {
        assert!(offset % 16 == 0 && from as usize % 16 == 0, "a misaligned copy");
        shared().add(offset as usize).cast::<f64>().copy_from_nonoverlapping(from, 2);
    }

    #[inline]
    pub unsafe fn start_copy(offset: u32, from: *const f64, present: bool) {
        *shared().add(offset as usize).cast() = if present { *from } else { 0.0 };
    }

    #[inline]
    pub unsafe fn group_copies() {}

    #[inline]
    pub unsafe fn await_all_but_two_groups() {}
}
