//! What matrix products need: asynchronous copies, and accesses of a fixed width.
//!
//! Places in shared memory are 32-bit addresses, which start at [`shared_start`]. Each function needs
//! a raw kernel, and places and pointers that are valid and aligned for what it moves.

#![allow(clippy::missing_safety_doc)] // It is the module's.

pub(crate) use target::*;

#[cfg(target_os = "cuda")]
mod target {
    use core::arch::asm;
    use core::mem::size_of;
    use warpweft_kernels::raw::shared;
    use warpweft_kernels::unrolled;
    use warpweft_kernels::Real;

    #[inline(always)]
    pub unsafe fn shared_start() -> u32 {
        let start: u64;
        asm!("cvta.to.shared.u64 {}, {};", out(reg64) start, in(reg64) shared::<u8>(), options(pure, nomem, nostack));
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
            *shared::<u8>().add((place - shared_start()) as usize).cast() = value;
        } else if size_of::<T>() == 4 {
            asm!("cp.async.ca.shared.global.L2::128B [{}], [{}], 4, {};", in(reg32) place, in(reg64) from, in(reg32) bytes, options(nostack));
        } else {
            asm!("cp.async.ca.shared.global.L2::128B [{}], [{}], 8, {};", in(reg32) place, in(reg64) from, in(reg32) bytes, options(nostack));
        }
    }

    /// The same for 16 bytes, from sm_80 on. Those of `f32` go past the L1 cache. The tensor cores' cells scatter a
    /// line of it, and would then take half as long again.
    #[inline(always)]
    pub unsafe fn start_run_copy<T: Real, const SM: u32>(place: u32, from: *const T, present: bool) {
        let bytes = if present { 16 } else { 0 };
        if SM >= 80 && size_of::<T>() == 4 {
            asm!("cp.async.cg.shared.global.L2::128B [{}], [{}], 16, {};", in(reg32) place, in(reg64) from, in(reg32) bytes, options(nostack));
        } else if SM >= 80 {
            asm!("cp.async.ca.shared.global.L2::128B [{}], [{}], 16, {};", in(reg32) place, in(reg64) from, in(reg32) bytes, options(nostack));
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
    use warpweft_kernels::raw::shared;
    use warpweft_kernels::Real;

    #[inline]
    pub unsafe fn shared_start() -> u32 {
        0
    }

    #[inline]
    pub unsafe fn read_shared_f64(place: u32) -> f64 {
        *shared::<u8>().add(place as usize).cast()
    }

    #[inline]
    pub unsafe fn read_shared_run<T: Real, const N: usize>(place: u32) -> [T; N] {
        read_run(shared::<u8>().add(place as usize).cast())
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
        *shared::<u8>().add(place as usize).cast() = if present { *from } else { T::ZERO };
    }

    #[inline]
    pub unsafe fn start_run_copy<T: Real, const SM: u32>(place: u32, from: *const T, present: bool) {
        let run = if present { read_run(from.cast()) } else { [0.0_f32; 4] };
        assert!(SM >= 80 && place % 16 == 0, "a misaligned copy");
        *shared::<u8>().add(place as usize).cast() = run;
    }

    #[inline]
    pub unsafe fn group_copies<const SM: u32>() {}

    #[inline]
    pub unsafe fn await_all_but_two_groups<const SM: u32>() {}

    #[inline]
    pub unsafe fn await_all_copies<const SM: u32>() {}
}
