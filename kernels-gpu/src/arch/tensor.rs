//! The tensor cores.

/// C + A B in `f64`, for a 16 × 16 matrix A and a 16 × 8 matrix B that a warp holds. It is one instruction
/// of the tensor cores on sm_90, and eight on sm_80.
///
/// With `g = lane / 4` and `t = lane % 4`, `a[h + 2q]` is `A[g + 8h, t + 4q]`, `b[q]` is `B[t + 4q, g]`, and
/// `c[h][e]` is `C[g + 8h, 2t + e]`. The emulator agrees with a GPU to rounding.
///
/// # Safety
/// All 32 lanes reach this call, in a raw kernel whose `sm` is at least `SM`, which is 80 or 90.
#[inline(always)]
#[track_caller]
pub unsafe fn mma<const SM: u32>(a: [f64; 8], b: [f64; 4], mut c: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    #[cfg(target_os = "cuda")]
    if SM >= 90 {
        core::arch::asm!(
            "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}}}, {{{12}, {13}, {14}, {15}}}, {{{0}, {1}, {2}, {3}}};",
            inout(reg64) c[0][0], inout(reg64) c[0][1], inout(reg64) c[1][0], inout(reg64) c[1][1],
            in(reg64) a[0], in(reg64) a[1], in(reg64) a[2], in(reg64) a[3],
            in(reg64) a[4], in(reg64) a[5], in(reg64) a[6], in(reg64) a[7],
            in(reg64) b[0], in(reg64) b[1], in(reg64) b[2], in(reg64) b[3],
            options(nomem, nostack),
        );
    } else {
        crate::unrolled!(part < 8, up to 8 => {
            core::arch::asm!(
                "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {{{0}, {1}}}, {{{2}}}, {{{3}}}, {{{0}, {1}}};",
                inout(reg64) c[part % 2][0], inout(reg64) c[part % 2][1],
                in(reg64) a[part], in(reg64) b[part / 2],
                options(nomem, nostack),
            );
        });
    }
    #[cfg(not(target_os = "cuda"))]
    for half in 0..2 {
        let (a, b) = (&a[4 * half..], &b[2 * half..]);
        c = super::exchange([a[0], a[1], a[2], a[3], b[0], b[1]], |lane, shown_by| {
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
