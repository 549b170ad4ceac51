//! Blocked Floyd-Warshall.
//!
//! A round takes the [`TILE`] nodes of one diagonal tile as pivots. That tile is *closed* first, by
//! the plain algorithm. Every other tile then needs only one (min, +) product: first the tiles in
//! the pivots' rows and columns, and then the rest.

use bytemuck::{Pod, Zeroable};
use core::mem::size_of;
use warpweft_kernels::raw::{self, Aligned16};
use warpweft_kernels::unrolled;
use warpweft_kernels::{for_all, raw_kernel, ArgMin, Max, Min, Number, View};

/// The side of a tile.
pub const TILE: usize = 64;

/// The threads of a block. Each holds 8 rows of 4 elements.
pub const THREADS: usize = 128;

/// The length of a path.
pub trait Length: Pod + Send + Sync {
    /// No path.
    const NONE: Self;

    /// The shorter of this and `first + second`. A sum that is NaN or too long is no path.
    fn relaxed(self, first: Self, second: Self) -> Self;
}

impl Length for f32 {
    const NONE: Self = Self::INFINITY;

    #[inline(always)]
    fn relaxed(self, first: Self, second: Self) -> Self {
        // The same value either way, and each is one instruction on its own processor.
        let through = first + second;
        if cfg!(target_os = "cuda") {
            self.min(through)
        } else if through < self {
            through
        } else {
            self
        }
    }
}

impl Length for f64 {
    const NONE: Self = Self::INFINITY;

    #[inline(always)]
    fn relaxed(self, first: Self, second: Self) -> Self {
        let through = first + second;
        if through < self {
            through
        } else {
            self
        }
    }
}

impl Length for u32 {
    const NONE: Self = Self::MAX;

    #[inline(always)]
    fn relaxed(self, first: Self, second: Self) -> Self {
        Ord::min(self, Ord::min(second, !first) + first)
    }
}

/// An `f32` from +0 to ∞. Its bits are ordered as integers, of which sm_90 takes the least of three
/// in one instruction.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct NotNegative(i32);

impl Length for NotNegative {
    const NONE: Self = Self(0x7f80_0000);

    #[inline(always)]
    fn relaxed(self, first: Self, second: Self) -> Self {
        let through = f32::from_bits(first.0 as u32) + f32::from_bits(second.0 as u32);
        Self(self.0.min(through.to_bits() as i32))
    }
}

/// The least element, or a NaN if there is one.
#[for_all(reduce = ArgMin, instances(f32, f64))]
pub fn paths_least<T: Number>(index: [usize; 2], lengths: View<T, 2>) -> T {
    lengths[index]
}

/// Adds the empty paths. Adding 0 turns −0 into 0, so that no minimum depends on its order.
#[for_all(instances(f32, f64, u32))]
pub fn paths_start<T: Number>([i, j]: [usize; 2], length: &mut T) {
    *length = if i == j { T::ZERO } else { *length + T::ZERO };
}

/// Tiles that can be updated side by side.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    /// The number of nodes.
    pub nodes: usize,
    /// The distance between rows.
    pub pitch: usize,
    /// The diagonal tile whose nodes are the pivots.
    pub pivots: u32,
    phase: u32,
}

const OPENING: u32 = 0;
const CROSS: u32 = 1;
const REST: u32 = 2;

/// What is to be done to a tile.
pub struct Task {
    /// Its row and column, in tiles.
    pub tile: [u32; 2],
    /// Whether it takes the paths through the pivots.
    pub relaxes: bool,
    /// Whether it is then closed. The next round's tile is, while other tiles are still at work.
    pub closes: bool,
}

impl Step {
    /// The whole algorithm.
    pub fn all(nodes: usize, pitch: usize) -> impl Iterator<Item = Self> {
        let opening = Self { nodes, pitch, pivots: 0, phase: OPENING };
        let round = move |pivots| [CROSS, REST].map(|phase| Self { pivots, phase, ..opening });
        core::iter::once(opening).chain((0..opening.tiles()).flat_map(round))
    }

    #[inline(always)]
    fn tiles(&self) -> u32 {
        ((self.nodes + (TILE - 1)) / TILE) as u32
    }

    /// The number of tasks along x and y.
    pub fn tasks(&self) -> [u32; 2] {
        let others = self.tiles().saturating_sub(1);
        match self.phase {
            OPENING => [1, 1],
            CROSS => [others, 2],
            _ => [others, others],
        }
    }

    /// One of the tasks. They start from the tile after the pivots' and wrap around.
    #[inline(always)]
    pub fn task(&self, x: u32, y: u32) -> Task {
        let other = |number: u32| {
            let tile = self.pivots + 1 + number;
            tile - if tile >= self.tiles() { self.tiles() } else { 0 }
        };
        let tile = match (self.phase, y) {
            (OPENING, _) => [0, 0],
            (CROSS, 0) => [self.pivots, other(x)],
            (CROSS, _) => [other(x), self.pivots],
            _ => [other(y), other(x)],
        };
        let relaxes = self.phase != OPENING;
        Task { tile, relaxes, closes: !relaxes || (tile[0] == self.pivots + 1 && tile[1] == tile[0]) }
    }
}

/// Four neighbours in a row, which move as one or two 16-byte words.
type Quad<T> = Aligned16<[T; 4]>;

const ROW_QUADS: usize = TILE / 4;

/// A thread's elements of a tile.
type Patch<T> = [Quad<T>; 8];

#[inline(always)]
fn relax_quad<T: Length>(quad: &mut Quad<T>, to_pivot: T, from_pivot: &Quad<T>) {
    unrolled!(c < 4, up to 4 => {
        quad.0[c] = quad.0[c].relaxed(to_pivot, from_pivot.0[c]);
    });
}

/// Where a thread's patch of some tile is in the matrix.
struct Place<T> {
    first: *mut T,
    pitch: usize,
    /// How many of its rows and columns the matrix has.
    rows: u32,
    columns: u32,
    /// Whether it is whole, and its quads are aligned.
    plain: bool,
}

impl<T: Length> Place<T> {
    #[inline(always)]
    fn new(step: &Step, matrix: *mut T, tile: [u32; 2], [band, quad]: [usize; 2]) -> Self {
        let (row, column) = (tile[0] as usize * TILE + band * 8, tile[1] as usize * TILE + quad * 4);
        let (rows, columns) =
            (step.nodes.saturating_sub(row) as u32, step.nodes.saturating_sub(column) as u32);
        let aligned = (matrix as usize | (step.pitch * size_of::<T>())) & 15 == 0;
        let (first, plain) =
            (matrix.wrapping_add(row * step.pitch + column), aligned && rows >= 8 && columns >= 4);
        Self { first, pitch: step.pitch, rows, columns, plain }
    }

    /// Nodes past the last have no edges.
    ///
    /// # Safety
    /// No other block writes the tile meanwhile.
    #[inline(always)]
    unsafe fn load(&self) -> Patch<T> {
        let mut patch = [Aligned16([T::NONE; 4]); 8];
        if self.plain {
            unrolled!(r < 8, up to 8 => {
                patch[r] = self.first.add(r * self.pitch).cast::<Quad<T>>().read();
            });
        } else {
            unrolled!(r < 8, up to 8 => {
                unrolled!(c < 4, up to 4 => if (self.rows > r as u32) & (self.columns > c as u32) {
                    patch[r].0[c] = *self.first.add(r * self.pitch + c);
                });
            });
        }
        patch
    }

    /// # Safety
    /// No other block uses the tile meanwhile.
    #[inline(always)]
    unsafe fn store(&self, patch: &Patch<T>) {
        if self.plain {
            unrolled!(r < 8, up to 8 => {
                self.first.add(r * self.pitch).cast::<Quad<T>>().write(patch[r]);
            });
        } else {
            unrolled!(r < 8, up to 8 => {
                unrolled!(c < 4, up to 4 => if (self.rows > r as u32) & (self.columns > c as u32) {
                    *self.first.add(r * self.pitch + c) = patch[r].0[c];
                });
            });
        }
    }
}

/// Takes the paths through all pivots, from the two tiles in shared memory.
///
/// # Safety
/// A barrier has followed the writing of those.
#[inline(always)]
unsafe fn relax<T: Length>(patch: &mut Patch<T>, [band, quad]: [usize; 2]) {
    let to_pivots = raw::shared::<Quad<T>>().add(band * 8 * ROW_QUADS);
    let from_pivots = raw::shared::<Quad<T>>().add(TILE * ROW_QUADS + quad);
    for four in 0..ROW_QUADS {
        let from = |k: usize| from_pivots.add((4 * four + k) * ROW_QUADS).read();
        let from = [from(0), from(1), from(2), from(3)];
        unrolled!(r < 8, up to 8 => {
            let to = to_pivots.add(r * ROW_QUADS + four).read();
            unrolled!(k < 4, up to 4 => {
                relax_quad(&mut patch[r], to.0[k], &from[k]);
            });
        });
    }
}

/// Plain Floyd-Warshall within the tile. Each pivot's row and column go through shared memory, in
/// two places by turns, so that one barrier serves a pivot.
///
/// # Safety
/// Every thread of the block reaches this call.
#[inline(always)]
unsafe fn close<T: Length>(patch: &mut Patch<T>, [band, quad]: [usize; 2]) {
    raw::sync_block();
    for four in 0..ROW_QUADS {
        unrolled!(k < 4, up to 4 => {
            let row = raw::shared::<Quad<T>>().add(k % 2 * 2 * ROW_QUADS);
            let column = row.add(ROW_QUADS + 2 * band);
            if four == 2 * band {
                row.add(quad).write(patch[k]);
            }
            if four == 2 * band + 1 {
                row.add(quad).write(patch[4 + k]);
            }
            if four == quad {
                column.write(Aligned16([patch[0].0[k], patch[1].0[k], patch[2].0[k], patch[3].0[k]]));
                column.add(1).write(Aligned16([patch[4].0[k], patch[5].0[k], patch[6].0[k], patch[7].0[k]]));
            }
            raw::sync_block();
            let (from, to) = (row.add(quad).read(), [column.read(), column.add(1).read()]);
            unrolled!(r < 8, up to 8 => {
                relax_quad(&mut patch[r], to[r / 4].0[r % 4], &from);
            });
        });
    }
}

/// Does one task of a step in each block.
///
/// # Safety
/// `step` describes `matrix`. The grid is `step.tasks()` blocks of [`THREADS`], with shared memory
/// for two tiles.
#[raw_kernel(instances(NotNegative, f32, f64, u32), threads = 128)]
pub unsafe fn paths_step<T: Length>(step: Step, matrix: *mut T) {
    let thread = raw::thread_idx().x as usize;
    let mine = [thread / ROW_QUADS, thread % ROW_QUADS];
    let Task { tile, relaxes, closes } = step.task(raw::block_idx().x, raw::block_idx().y);
    let place = Place::new(&step, matrix, tile, mine);
    let staged = raw::shared::<Quad<T>>().add(mine[0] * 8 * ROW_QUADS + mine[1]);
    let to_pivots = Place::new(&step, matrix, [tile[0], step.pivots], mine).load();
    let from_pivots = Place::new(&step, matrix, [step.pivots, tile[1]], mine).load();
    unrolled!(r < 8, up to 8 => {
        staged.add(r * ROW_QUADS).write(to_pivots[r]);
        staged.add((TILE + r) * ROW_QUADS).write(from_pivots[r]);
    });
    let mut patch = place.load();
    raw::sync_block();
    if relaxes {
        relax(&mut patch, mine);
    }
    if closes {
        close(&mut patch, mine);
    }
    place.store(&patch);
}

/// The greatest length of a path that there is.
#[for_all(reduce = Max, instances(f32, f64, u32), unroll = false)]
pub fn paths_longest<T: Number>(index: [usize; 2], lengths: View<T, 2>) -> f64 {
    if lengths[index] < T::GREATEST {
        lengths[index].to_f64()
    } else {
        0.0
    }
}

/// The first pair, in C order, that has no length though a third node joins it; or `usize::MAX`.
#[for_all(reduce = Min, instances(f32, f64, u32), unroll = false)]
pub fn paths_lost<T: Number>([i, j]: [usize; 2], lengths: View<T, 2>) -> usize {
    let (nodes, joined) = (lengths.shape()[0], |from, to| lengths[[from, to]] < T::GREATEST);
    if !joined(i, j) && (0..nodes).any(|k| joined(i, k) & joined(k, j)) {
        i * nodes + j
    } else {
        usize::MAX
    }
}
