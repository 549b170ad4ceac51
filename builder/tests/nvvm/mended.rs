// Kernels that the published Rust-CUDA crates miscompile. main.rs compiles them with Rust 1.63.

use cuda_std::atomic::{self, intrinsics, mid};
use cuda_std::{mem, misc, ptr, shared, thread, warp};

/// Leaves a pragma wherever the back end's result, once folded, is not that of const evaluation.
macro_rules! compare {
    ($type:ty: $($expression:expr,)*) => {$({
        const EXPECTED: $type = $expression;
        if $expression != EXPECTED {
            asm!(concat!(".pragma \"differs: ", stringify!($expression), "\";"));
        }
    })*};
}

macro_rules! compare_each {
    ($($type:ident)*) => {$(
        compare! { $type:
            $type::MIN.saturating_add(!0),
            $type::MAX.saturating_add(1),
            $type::MIN.saturating_sub(1),
            $type::MAX.saturating_sub(!0),
            ($type::MAX / 3).rotate_left(5),
            ($type::MAX / 5).rotate_right(67),
            ($type::MAX / 7).swap_bytes(),
            ($type::MAX / 7).reverse_bits(),
        }
        compare! { Option<$type>:
            $type::MAX.checked_add(1),
            ($type::MAX / 2).checked_add(2),
            $type::MIN.checked_sub(1),
            ($type::MAX / 2).checked_mul(2),
            ($type::MAX / 2).checked_mul(3),
            $type::MIN.checked_mul(!0),
        }
        compare! { u32:
            (5 as $type).leading_zeros(),
            ($type::MAX / 3).leading_zeros(),
            ($type::MAX / 2 + 1).trailing_zeros(),
            ($type::MAX / 3).count_ones(),
        }
    )*};
}

#[kernel]
pub unsafe fn folded() {
    compare_each!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);
    if i32::MIN.saturating_add(-1) != 2147483646 {
        asm!(".pragma \"differs: on purpose\";");
    }
}

#[kernel]
pub unsafe fn integers(a: u128, b: i128, c: i8, out: *mut [Option<u128>; 8]) {
    *out = [
        Some(a.leading_zeros().into()),
        Some(a.count_ones().into()),
        Some(a.reverse_bits().rotate_left(c as u32)),
        Some(b.saturating_add(a as i128) as u128),
        a.checked_mul(b as u128),
        a.checked_div(b as u128),
        c.checked_mul(b as i8).map(|x| x as u128),
        c.checked_add(b as i8).map(|x| x as u128),
    ];
}

#[kernel]
pub unsafe fn remainder(a: f64, b: f64, out: *mut f64) {
    *out = a % b;
}

#[kernel]
pub unsafe fn core_atomics(word: &AtomicU32, flag: &AtomicBool, wide: &AtomicI64) {
    let seen = word.load(SeqCst);
    flag.store(!flag.load(Relaxed), Release);
    let _ = wide.compare_exchange(1, 2, AcqRel, Acquire);
    wide.fetch_min(-3, Relaxed);
    wide.fetch_sub(1, Release);
    word.fetch_max(seen, Acquire);
    word.swap(seen, SeqCst);
    fence(Acquire);
}

#[kernel]
pub unsafe fn cuda_std_atomics(float: &atomic::SystemAtomicF64, word: *mut u32, wide: *mut i64) {
    float.fetch_add(1.0, Relaxed);
    float.fetch_sub(float.load(SeqCst), SeqCst);
    float.fetch_or(1.0, Release);
    float.store(2.0, Release);
    mid::atomic_fetch_xor_u32_device(word, AcqRel, 1);
    mid::atomic_fetch_exch_u32_device(word, Acquire, 1);
    mid::atomic_fetch_max_u32_device(word, Relaxed, 1);
    mid::atomic_fetch_min_i64_block(wide, Relaxed, 1);
    mid::atomic_fetch_add_i64_device(wide, Relaxed, 1);
    mid::atomic_load_64_device(wide.cast(), Acquire);
    mid::device_thread_fence(AcqRel);
    intrinsics::atomic_fetch_cas_relaxed_i64_device(wide, 1, 2);
    intrinsics::atomic_fetch_dec_relaxed_i64_device(wide);
    intrinsics::atomic_fetch_inc_relaxed_u32_device(word);
    thread::grid_fence();
}

#[kernel]
pub unsafe fn instructions(out: *mut u64) {
    use ptr::AddressSpace::{Global, Shared};
    let global = ptr::convert_generic_to_specific_address_space(out, Global);
    let generic = ptr::convert_specific_address_space_to_generic(global, Global);
    let spaces = [Global, Shared].map(|space| ptr::is_in_address_space(generic, space) as u32);
    let sum = warp::lane_id() + mem::dynamic_smem_size() + mem::total_smem_size();
    *out = misc::clock() + u64::from(sum + spaces[0] + spaces[1]);
    thread::nanosleep(sum);
    misc::profiler_counter(sum % 8);
    misc::breakpoint();
}

#[kernel]
pub unsafe fn shared_memory(out: *mut u32) {
    let (fixed, dynamic) = (cuda_std::shared_array![u32; 32], shared::dynamic_shared_mem::<u32>());
    *fixed.add(warp::lane_id() as usize) = *out;
    *dynamic.add(100) = *out;
    thread::sync_threads();
    *out = *fixed + *dynamic.add(*out as usize);
}

static TABLE: [u32; 20000] = [7; 20000];

#[kernel]
pub unsafe fn large_static(out: *mut u32) {
    *out = TABLE[*out as usize];
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Aligned(u8);

#[kernel]
pub unsafe fn parameters(a: u8, b: Aligned, c: (u64, u64, u64), d: u128, out: *mut u128) {
    *out = u128::from(a + b.0) + u128::from(c.2) + d;
}

/// The same test on both sides of the barrier invites the optimiser to join the branches.
#[kernel]
pub unsafe fn barrier(out: *mut u32) {
    let first = thread::thread_idx_x() == 0;
    if first {
        out.write_volatile(1);
    }
    thread::sync_threads();
    if first {
        out.write_volatile(2);
    }
}

#[kernel]
pub unsafe fn negative_part(x: f64, out: *mut f64) {
    *out = if x < 0.0 { x } else { 0.0 };
}

#[inline(never)]
fn halt() -> ! {
    loop {}
}

#[kernel]
pub unsafe fn endless_loop(stop: bool, out: *mut u32) {
    if stop {
        halt();
    }
    *out = 1;
}

#[kernel]
pub unsafe fn checked_loop(index: [usize; 3], extent: usize, out: *mut usize) {
    for axis in 0..3 {
        if index[axis] >= extent {
            asm!("exit;", options(noreturn));
        }
    }
    *out = index[2];
}
