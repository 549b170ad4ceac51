//! Single PTX instructions, and the fault path, for both GPU compilers.

use crate::fault::{self, Cause, Control, Record, Text};
use core::arch::{asm, global_asm};
use core::panic::{Location, PanicInfo};

pub const ON_GPU: bool = true;

// Filled in by the host when it loads the kernel: the `Control`, the `Record`, the kernel's number.
global_asm!(".visible .const .align 8 .u64 warpweft_context[3];");

macro_rules! context {
    ($offset:literal) => {{
        let value: usize;
        // SAFETY: reads a constant.
        unsafe {
            asm!(
                concat!("ld.const.u64 {}, [warpweft_context+", $offset, "];"),
                out(reg64) value,
                options(pure, nomem, nostack),
            )
        };
        value
    }};
}

#[inline(always)]
pub fn control() -> *mut Control {
    context!(0) as *mut Control
}

/// Whether an earlier kernel faulted. A cached load will do, as caches are dropped between kernels.
#[inline(always)]
pub fn faulted_earlier() -> bool {
    let faulted: u32;
    // SAFETY: the host keeps the `Control` alive, and `faulted` is its first field.
    unsafe {
        asm!("ld.global.u32 {}, [{}];", out(reg32) faulted, in(reg64) control(), options(pure, readonly, nostack))
    };
    faulted != 0
}

#[inline(always)]
pub fn spin() {
    // SAFETY: the host keeps the `Control` alive.
    if unsafe { core::ptr::addr_of!((*control()).faulted).read_volatile() } != 0 {
        exit();
    }
}

/// Unlike `trap`, this leaves the context usable. The builder makes an `exit` of it, and knows that the
/// thread's work is lost.
#[inline(always)]
fn exit() -> ! {
    // SAFETY: ends this thread only.
    unsafe { asm!("warpweft.stop;", options(noreturn, nostack)) }
}

/// The record to fill in, for the first thread that asks. The others end here.
#[inline(always)]
fn claim_record() -> *mut Record {
    let earlier: u32;
    // SAFETY: the host keeps the `Control` and the `Record` alive, and one thread gets the record.
    unsafe {
        asm!("atom.global.exch.b32 {}, [{}], 1;", out(reg32) earlier, in(reg64) control(), options(nostack));
        if earlier != 0 {
            exit();
        }
        let record = context!(8) as *mut Record;
        (*record).kernel = context!(16);
        record
    }
}

#[inline(always)]
pub fn stop<const R: usize, const GROUPS: usize>(
    cause: Cause,
    place: &'static Location<'static>,
    numbers: [[usize; R]; GROUPS],
) -> ! {
    cold();
    // SAFETY: the record is this thread's.
    unsafe { fault::write(claim_record(), cause, place, numbers) };
    exit()
}

#[cold]
#[inline(always)]
fn cold() {}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let record = claim_record();
    // SAFETY: the record is this thread's.
    unsafe {
        (*record).cause = Cause::Panic as u32;
        (*record).message = Text::of(super::plain_message(info).unwrap_or(""));
        if let Some(place) = info.location() {
            fault::write::<0, 0>(record, Cause::Panic, place, []);
        }
    }
    exit()
}

macro_rules! shuffles {
    ($($name:ident: $mode:literal, $clamp:literal;)*) => {$(
        #[inline(always)]
        pub unsafe fn $name<T: bytemuck::Pod>(value: T, operand: u32) -> T {
            crate::words::map(value, |_, word| {
                let received;
                asm!(
                    concat!("shfl.sync.", $mode, ".b32 {}, {}, {}, ", $clamp, ", 0xffffffff;"),
                    out(reg32) received, in(reg32) word, in(reg32) operand,
                    options(nostack),
                );
                received
            })
        }
    )*};
}
shuffles! {
    shuffle: "idx", "31";
    shuffle_up: "up", "0";
    shuffle_down: "down", "31";
    shuffle_xor: "bfly", "31";
}

/// Four pieces of work, each a value and a quarter of it. Where four neighbouring lanes are here together, each gets
/// one quarter of all their values. Any other lane gets all quarters of its own.
#[inline(always)]
pub fn share_with_neighbours(value: [u64; 2]) -> [([u64; 2], u32); 4] {
    let here: u32;
    // SAFETY: only reads which lanes are here.
    unsafe { asm!("activemask.b32 {};", out(reg32) here, options(nostack)) };
    let lane = super::lane();
    let (are_together, mut shares) = (here >> (lane & 28) & 15 == 15, [(value, 0); 4]);
    crate::unrolled!(k < 4, up to 4 => {
        let (source, quarter) = if are_together { (lane & 28 | k as u32, lane % 4) } else { (lane, k as u32) };
        let shuffled = crate::words::map(value, |_, word| {
            let received;
            // SAFETY: all lanes of the mask get here, and the source is one of them.
            unsafe {
                asm!(
                    "shfl.sync.idx.b32 {}, {}, {}, 31, {};",
                    out(reg32) received, in(reg32) word, in(reg32) source, in(reg32) here,
                    options(nostack),
                )
            };
            received
        });
        shares[k] = (shuffled, quarter);
    });
    shares
}

#[inline(always)]
pub unsafe fn ballot(vote: bool) -> u32 {
    let votes;
    asm!(
        "{{ .reg .pred vote; setp.ne.u32 vote, {1}, 0; vote.sync.ballot.b32 {0}, vote, 0xffffffff; }}",
        out(reg32) votes, in(reg32) u32::from(vote),
        options(nostack),
    );
    votes
}

#[inline(always)]
pub unsafe fn sync_warp() {
    asm!("bar.warp.sync 0xffffffff;", options(nostack));
}

// Today's rustc has only unstable names for these, which change. Those of Rust 1.63 cannot.
macro_rules! exact_maths {
    ($($name:ident($($argument:ident),*): $float:ty = $intrinsic:ident, $class:ident $instruction:literal;)*) => {$(
        #[inline(always)]
        pub fn $name($($argument: $float),*) -> $float {
            #[cfg(warpweft_nvvm)]
            // SAFETY: defined for every input.
            let result = unsafe { core::intrinsics::$intrinsic($($argument),*) };
            #[cfg(not(warpweft_nvvm))]
            let result;
            #[cfg(not(warpweft_nvvm))]
            // SAFETY: as above.
            unsafe {
                asm!($instruction, out($class) result, $(in($class) $argument,)* options(pure, nomem, nostack))
            };
            result
        }
    )*};
}
exact_maths! {
    sqrt_f32(x): f32 = sqrtf32, reg32 "sqrt.rn.f32 {}, {};";
    sqrt_f64(x): f64 = sqrtf64, reg64 "sqrt.rn.f64 {}, {};";
    mul_add_f32(x, y, z): f32 = fmaf32, reg32 "fma.rn.f32 {}, {}, {}, {};";
    mul_add_f64(x, y, z): f64 = fmaf64, reg64 "fma.rn.f64 {}, {}, {}, {};";
    floor_f32(x): f32 = floorf32, reg32 "cvt.rmi.f32.f32 {}, {};";
    floor_f64(x): f64 = floorf64, reg64 "cvt.rmi.f64.f64 {}, {};";
    ceil_f32(x): f32 = ceilf32, reg32 "cvt.rpi.f32.f32 {}, {};";
    ceil_f64(x): f64 = ceilf64, reg64 "cvt.rpi.f64.f64 {}, {};";
    trunc_f32(x): f32 = truncf32, reg32 "cvt.rzi.f32.f32 {}, {};";
    trunc_f64(x): f64 = truncf64, reg64 "cvt.rzi.f64.f64 {}, {};";
}

/// Hides a value from the optimiser.
#[inline(always)]
pub fn opaque(mut value: u32) -> u32 {
    // SAFETY: changes nothing.
    unsafe { asm!("mov.b32 {0}, {0};", inout(reg32) value, options(nomem, nostack)) };
    value
}

/// Hides how a value was computed, and stays free to move.
#[inline(always)]
pub fn settled(mut value: usize) -> usize {
    // SAFETY: changes nothing.
    unsafe { asm!("mov.b64 {0}, {0};", inout(reg64) value, options(pure, nomem, nostack)) };
    value
}

/// Starts bringing a line of global memory into the L2 cache.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: it changes nothing that a program can see.
    unsafe { asm!("prefetch.global.L2 [{}];", in(reg64) address, options(nomem, nostack)) }
}
