//! A transpose through shared memory, so that both reads and writes follow rows.

use warpweft_kernels::raw::{self, RawViewMut};
use warpweft_kernels::{raw_kernel, Real, Strided, View};

pub const TILE: usize = 64;
pub const THREADS: usize = 256;

/// An odd pitch spreads a column over all banks.
const PITCH: usize = TILE + 1;
pub const SHARED_ELEMENTS: usize = TILE * PITCH;

/// The lines of a tile that a block moves at once.
const LINES: usize = THREADS / TILE;

/// `to[[j, i]] = from[[i, j]]`.
///
/// # Safety
/// The shapes agree. There is a block of [`THREADS`] for each tile, `tiles_across` of them to a row
/// of `from`, with [`SHARED_ELEMENTS`].
#[raw_kernel(threads = 256, min_blocks = 3, instances(f32, f64))]
pub unsafe fn transpose<T: Real>(
    to: RawViewMut<T, 2, Strided>,
    from: View<T, 2, Strided>,
    tiles_across: u32,
) {
    let (block, thread) = (raw::block_idx().x, raw::thread_idx().x as usize);
    let down = block.checked_div(tiles_across).unwrap_or(0);
    let (top, left) = (down as usize * TILE, (block - down * tiles_across) as usize * TILE);
    let (height, width) = (TILE.min(from.shape()[0] - top), TILE.min(from.shape()[1] - left));
    let (line, along) = (thread / TILE, thread % TILE);
    let tile = raw::shared::<T>();

    let [line_stride, stride] = from.strides();
    let source = from.as_ptr().wrapping_add((top + line) * line_stride + (left + along) * stride);
    let mut held = [T::ZERO; TILE / LINES];
    for (step, value) in held.iter_mut().enumerate() {
        if along < width && line + step * LINES < height {
            *value = *source.add(step * LINES * line_stride);
        }
    }
    for (step, value) in held.iter().enumerate() {
        *tile.add((line + step * LINES) * PITCH + along) = *value;
    }
    raw::sync_block();

    let [line_stride, stride] = to.strides();
    let target = to.as_mut_ptr().wrapping_add((left + line) * line_stride + (top + along) * stride);
    for step in 0..TILE / LINES {
        if along < height && line + step * LINES < width {
            *target.add(step * LINES * line_stride) = *tile.add(along * PITCH + line + step * LINES);
        }
    }
}
