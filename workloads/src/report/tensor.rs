//! The peak `f64` rate of the tensor cores, from a loop of their one instruction.

use super::clock::Clock;
use anyhow::{Result, ensure};
use warpweft::{Array, DeviceKind, Error, Grid};

const BLOCKS: u32 = 8192;
const THREADS: u32 = 256;
const CHAINS: usize = 4;

/// Each warp adds products of matrices of ones to four sums, `rounds` times. Each thread then stores
/// the total of one element of each. `$sums` are the registers of each sum.
macro_rules! program {
    ($version:literal, $target:literal, $shape:literal, $operands:literal, [$($sums:literal),*]) => {
        concat!(
            ".version ", $version, "\n.target ", $target, "\n.address_size 64
            .visible .entry tensor_peak(.param .u64 totals, .param .u64 ones, .param .u32 rounds) {
                .reg .f64 x<6>, c<16>;
                .reg .u32 left, block, size, thread;
                .reg .u64 address;
                .reg .pred more;
                ld.param.u64 address, [ones];
                ld.v2.f64 {x0, x1}, [address]; ld.v2.f64 {x2, x3}, [address+16]; ld.v2.f64 {x4, x5}, [address+32];
                ld.param.u32 left, [rounds];
                mov.f64 c0, 0.0; mov.f64 c1, 0.0; mov.f64 c2, 0.0; mov.f64 c3, 0.0;
                mov.f64 c4, 1.0; mov.f64 c5, 1.0; mov.f64 c6, 1.0; mov.f64 c7, 1.0;
                mov.f64 c8, 2.0; mov.f64 c9, 2.0; mov.f64 c10, 2.0; mov.f64 c11, 2.0;
                mov.f64 c12, 3.0; mov.f64 c13, 3.0; mov.f64 c14, 3.0; mov.f64 c15, 3.0;
            again:\n",
            $("mma.sync.aligned.", $shape, ".row.col.f64.f64.f64.f64 ", $sums, ", ", $operands, ", ", $sums, ";\n",)*
            "   sub.u32 left, left, 1;
                setp.ne.u32 more, left, 0;
                @more bra.uni again;
                add.f64 c0, c0, c4; add.f64 c0, c0, c8; add.f64 c0, c0, c12;
                mov.u32 block, %ctaid.x; mov.u32 size, %ntid.x; mov.u32 thread, %tid.x;
                mad.lo.u32 thread, block, size, thread;
                ld.param.u64 address, [totals];
                mad.wide.u32 address, thread, 8, address;
                st.f64 [address], c0;
            }"
        )
    };
}

/// The PTX and its product's shape, for the newest cards first.
const PROGRAMS: [(&str, [usize; 3]); 2] = [
    (
        program!(
            "7.8",
            "sm_90",
            "m16n8k8",
            "{x0, x1, x2, x3}, {x4, x5}",
            ["{c0, c1, c2, c3}", "{c4, c5, c6, c7}", "{c8, c9, c10, c11}", "{c12, c13, c14, c15}"]
        ),
        [16, 8, 8],
    ),
    (
        program!("7.0", "sm_80", "m8n8k4", "{x0}, {x4}", ["{c0, c1}", "{c4, c5}", "{c8, c9}", "{c12, c13}"]),
        [8, 8, 4],
    ),
];

/// `None` if the device has no such cores.
pub fn peak_flops(clock: &Clock) -> Result<Option<f64>> {
    // The first test keeps the PTX out of a build for the CPU alone.
    if !cfg!(feature = "cuda") || !matches!(clock.device.kind(), DeviceKind::Cuda(_)) {
        return Ok(None);
    }
    // The other generations take the instruction too, and run it no faster than multiply-adds.
    if !["sm_80", "sm_90", "sm_100"].iter().any(|arch| clock.device.description().ends_with(arch)) {
        return Ok(None);
    }
    for (ptx, shape) in PROGRAMS {
        match measure(clock, ptx, shape) {
            Err(error) if matches!(error.downcast_ref(), Some(Error::Jit { .. })) => {}
            other => return other.map(Some),
        }
    }
    Ok(None)
}

fn measure(clock: &Clock, ptx: &'static str, [m, n, k]: [usize; 3]) -> Result<f64> {
    let mut totals = Array::<f64, 1>::zeros(&clock.device, (BLOCKS * THREADS) as usize)?;
    // From memory, since the assembler would copy a constant into its registers in every round.
    let ones = Array::filled(&clock.device, 6, 1.0_f64)?;
    let (first, one, rounds) = (totals.as_mut_ptr(), ones.as_ptr(), 512_u32);
    let parameters = [(&raw const first).cast(), (&raw const one).cast(), (&raw const rounds).cast()];
    // SAFETY: these are the entry's parameters, warps are whole, and each thread has its own element.
    let launch =
        || unsafe { clock.device.launch_ptx(ptx, "tensor_peak", Grid::new(BLOCKS, THREADS), &parameters) };
    let seconds = clock.time(|| Ok(launch()?))?.best();
    let products = CHAINS * rounds as usize;
    let exact = (products * k + (0..CHAINS).sum::<usize>()) as f64;
    ensure!(totals.to_vec()?.iter().all(|&total| total == exact), "tensor products do not come to {exact}");
    Ok((totals.len() / 32 * products * 2 * m * n * k) as f64 / seconds)
}
