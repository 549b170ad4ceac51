//! The peak rate of the tensor cores, which only a raw kernel can reach.

use warpweft_kernels::{raw, raw_kernel, unrolled};

/// The sums that a warp of [`tensor_peak_sm90`] works on at once.
pub const CHAINS: usize = 4;

macro_rules! tensor_peaks {
    ($($name:ident: $sm:tt;)*) => {$(
        /// Each warp adds `rounds` products of matrices of ones to each of its sums, which start at 0, 1 and so
        /// on. Each thread then stores the total of one element of each.
        ///
        /// # Safety
        /// Warps are whole, and `totals` has an element for each thread.
        #[raw_kernel(sm = $sm)]
        pub unsafe fn $name(totals: *mut f64, ones: &[f64; 12], rounds: u32) {
            // From memory, since the assembler would copy a constant into its registers in every round.
            let [a @ .., b0, b1, b2, b3] = *ones;
            let mut sums = [[[0.0; 2]; 2]; CHAINS];
            unrolled!(chain < CHAINS, up to 4 => sums[chain] = [[chain as f64; 2]; 2]);
            for _ in 0..rounds {
                unrolled!(chain < CHAINS, up to 4 => sums[chain] = raw::mma::<$sm>(a, [b0, b1, b2, b3], sums[chain]));
            }
            let mut total = 0.0;
            // Both halves, which on sm_80 are instructions of their own.
            unrolled!(chain < CHAINS, up to 4 => total += 0.5 * (sums[chain][0][0] + sums[chain][1][0]));
            *totals.add((raw::block_idx().x * raw::block_dim().x + raw::thread_idx().x) as usize) = total;
        }
    )*};
}
tensor_peaks! {
    tensor_peak_sm80: 80;
    tensor_peak_sm90: 90;
}
