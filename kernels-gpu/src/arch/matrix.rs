//! What matrix products need: tensor cores, asynchronous copies, and accesses of a fixed width.
//!
//! Places in shared memory are 32-bit addresses, which start at [`shared_start`].

pub(crate) use target::*;

/// A lane's share of a 16×8×16 product. With `g = lane / 4` and `t = lane % 4`:
/// `a[h + 2q]` is A[g + 8h, t + 4q], `b[q]` is B[t + 4q, g], and `c[h][e]` is C[g + 8h, 2t + e].
pub(crate) type Sums = [[f64; 2]; 2];

#[cfg(target_os = "cuda")]
mod target {
    use super::Sums;
    use crate::arch::unrolled::unrolled;
    use crate::Real;
    use core::arch::asm;
    use core::mem::size_of;

    /// C + A B. It is one instruction on sm_90, and eight on sm_80.
    #[inline(always)]
    pub unsafe fn mma<const SM: u32>(a: [f64; 8], b: [f64; 4], mut c: Sums) -> Sums {
        if SM >= 90 {
            asm!(
                "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}}}, {{{12}, {13}, {14}, {15}}}, {{{0}, {1}, {2}, {3}}};",
                inout(reg64) c[0][0], inout(reg64) c[0][1], inout(reg64) c[1][0], inout(reg64) c[1][1],
                in(reg64) a[0], in(reg64) a[1], in(reg64) a[2], in(reg64) a[3],
                in(reg64) a[4], in(reg64) a[5], in(reg64) a[6], in(reg64) a[7],
                in(reg64) b[0], in(reg64) b[1], in(reg64) b[2], in(reg64) b[3],
                options(nomem, nostack),
            );
        } else {
            unrolled!(part < 8, up to 8 => {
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
    pub unsafe fn shared_start() -> u32 {
        let start: u64;
        asm!("cvta.to.shared.u64 {}, {};", out(reg64) start, in(reg64) crate::arch::shared(), options(pure, nomem, nostack));
        start as u32
    }

    #[inline(always)]
    pub unsafe fn read_shared_f64(place: u32) -> f64 {
        let value;
        asm!("ld.shared.f64 {}, [{}];", out(reg64) value, in(reg32) place, options(nostack));
        value
    }

    /// Moves a run of 16 or 32 aligned bytes, 16 at a time. The compilers would split a plain access.
    macro_rules! move_run {
        ($run:ident, $direction:ident, $class:ident, |$offset:ident| $address:expr, $f32:literal, $f64:literal) => {
            if size_of::<T>() == 4 {
                let ($offset, [x, y, z, w]) = (0, &mut *$run.as_mut_ptr().cast::<[f32; 4]>());
                asm!($f32, in($class) $address, $direction(reg32) *x, $direction(reg32) *y, $direction(reg32) *z, $direction(reg32) *w, options(nostack));
            } else {
                unrolled!(pair < N / 2, up to 4 => {
                    let ($offset, [x, y]) = (2 * pair, &mut *$run.as_mut_ptr().cast::<[f64; 2]>().add(pair));
                    asm!($f64, in($class) $address, $direction(reg64) *x, $direction(reg64) *y, options(nostack));
                });
            }
        };
    }

    #[inline(always)]
    pub unsafe fn read_shared_run<T: Real, const N: usize>(place: u32) -> [T; N] {
        let mut run = [T::ZERO; N];
        move_run!(
            run,
            out,
            reg32,
            |offset| place + 8 * offset as u32,
            "ld.shared.v4.f32 {{{1}, {2}, {3}, {4}}}, [{0}];",
            "ld.shared.v2.f64 {{{1}, {2}}}, [{0}];"
        );
        run
    }

    #[inline(always)]
    pub unsafe fn read_run<T: Real, const N: usize>(from: *const T) -> [T; N] {
        let mut run = [T::ZERO; N];
        move_run!(
            run,
            out,
            reg64,
            |offset| from.add(offset),
            "ld.global.v4.f32 {{{1}, {2}, {3}, {4}}}, [{0}];",
            "ld.global.v2.f64 {{{1}, {2}}}, [{0}];"
        );
        run
    }

    #[inline(always)]
    pub unsafe fn write_run<T: Real, const N: usize>(to: *mut T, mut run: [T; N]) {
        move_run!(
            run,
            in,
            reg64,
            |offset| to.add(offset),
            "st.global.v4.f32 [{0}], {{{1}, {2}, {3}, {4}}};",
            "st.global.v2.f64 [{0}], {{{1}, {2}}};"
        );
    }

    /// Starts copying one value to shared memory; from sm_80 on it goes on in the background. One
    /// that is not `present` is not read, and arrives as 0.
    #[inline(always)]
    pub unsafe fn start_copy<T: Real, const SM: u32>(place: u32, from: *const T, present: bool) {
        let bytes = if present { size_of::<T>() as u32 } else { 0 };
        if SM < 80 {
            let value = if present { *from } else { T::ZERO };
            *crate::arch::shared().add((place - shared_start()) as usize).cast() = value;
        } else if size_of::<T>() == 4 {
            asm!("cp.async.ca.shared.global.L2::128B [{}], [{}], 4, {};", in(reg32) place, in(reg64) from, in(reg32) bytes, options(nostack));
        } else {
            asm!("cp.async.ca.shared.global.L2::128B [{}], [{}], 8, {};", in(reg32) place, in(reg64) from, in(reg32) bytes, options(nostack));
        }
    }

    /// Makes a group of the copies that this thread has started since the last one.
    #[inline(always)]
    pub unsafe fn group_copies<const SM: u32>() {
        if SM >= 80 {
            asm!("cp.async.commit_group;", options(nostack));
        }
    }

    /// Waits until only this thread's last two groups are unfinished.
    #[inline(always)]
    pub unsafe fn await_all_but_two_groups<const SM: u32>() {
        if SM >= 80 {
            asm!("cp.async.wait_group 2;", options(nostack));
        }
    }

    #[inline(always)]
    pub unsafe fn await_all_copies<const SM: u32>() {
        if SM >= 80 {
            asm!("cp.async.wait_all;", options(nostack));
        }
    }
}

#[cfg(not(target_os = "cuda"))]
mod target {
    use super::Sums;
    use crate::arch::{exchange, shared};
    use crate::Real;

    #[track_caller]
    pub unsafe fn mma<const SM: u32>(a: [f64; 8], b: [f64; 4], mut c: Sums) -> Sums {
        for half in 0..2 {
            let (a, b) = (&a[4 * half..], &b[2 * half..]);
            c = exchange([a[0], a[1], a[2], a[3], b[0], b[1]], |lane, shown_by| {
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
            });
        }
        c
    }

    #[inline]
    pub unsafe fn shared_start() -> u32 {
        0
    }

    #[inline]
    pub unsafe fn read_shared_f64(place: u32) -> f64 {
        *shared().add(place as usize).cast()
    }

    #[inline]
    pub unsafe fn read_shared_run<T: Real, const N: usize>(place: u32) -> [T; N] {
        read_run(shared().add(place as usize).cast())
    }

    #[inline]
    pub unsafe fn read_run<T: Real, const N: usize>(from: *const T) -> [T; N] {
        assert!(from as usize % 16 == 0, "a misaligned read");
        *from.cast()
    }

    #[inline]
    pub unsafe fn write_run<T: Real, const N: usize>(to: *mut T, run: [T; N]) {
        assert!(to as usize % 16 == 0, "a misaligned write");
        *to.cast() = run;
    }

    #[inline]
    pub unsafe fn start_copy<T: Real, const SM: u32>(place: u32, from: *const T, present: bool) {
        *shared().add(place as usize).cast() = if present { *from } else { T::ZERO };
    }

    #[inline]
    pub unsafe fn group_copies<const SM: u32>() {}

    #[inline]
    pub unsafe fn await_all_but_two_groups<const SM: u32>() {}

    #[inline]
    pub unsafe fn await_all_copies<const SM: u32>() {}
}
