use warpweft_kernels::{for_all, ArgMax, Sum, View};

/// Mixes, in order, all that `element` finds up to `widths` away from `index`.
pub fn mixed_box<const R: usize>(
    index: [isize; R],
    widths: [usize; R],
    element: impl Fn([isize; R]) -> u64,
) -> u64 {
    let cells: usize = widths.iter().map(|width| 2 * width + 1).product();
    (0..cells).fold(0, |mixed: u64, mut cell| {
        let mut at = index;
        for (coordinate, width) in at.iter_mut().zip(widths) {
            *coordinate += (cell % (2 * width + 1)) as isize - width as isize;
            cell /= 2 * width + 1;
        }
        mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(element(at))
    })
}

/// A stencil whose result shows any neighbour that is missing, stale or misplaced.
#[for_all(reduce = (Sum, ArgMax), unroll = false, instances(1, 2, 3))]
pub fn mix_box<const R: usize>(
    index: [isize; R],
    out: &mut u64,
    x: View<u64, R>,
    widths: [usize; R],
) -> (u64, u64) {
    *out = mixed_box(index, widths, |at| x.get(at).copied().unwrap_or(0));
    (*out, *out)
}

#[for_all]
pub fn shifted_sum(i: isize, y: &mut f32, a: View<f32, 1>, b: View<f32, 1>, shifts: [isize; 2]) {
    *y = a[i + shifts[0]] + b[i + shifts[1]];
}

/// Takes a long time to find that the answer is `step`.
#[for_all(unroll = false)]
pub fn write_step_slowly(_: usize, x: &mut f32, step: f32, rounds: u32) {
    let counted = (0..rounds).fold(0.0_f32, |count, _| count + 1.0);
    *x = step + (counted - rounds as f32);
}
