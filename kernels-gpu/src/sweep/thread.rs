//! What a GPU thread does in a [`Pass`].
//!
//! A block streams through its tile. At each step it loads one plane of level 0, and computes one plane of every
//! other level from planes of the level below that earlier steps made, so one barrier serves a step. A thread keeps
//! the last planes of its own cells in registers, and reads its neighbours' from a ring in shared memory. At rank 1
//! the planes are overlapping stretches of the line.
//!
//! The function is called only for cells that plain sweeps would call it for, with the same values.

use super::fused::{Totals, MOST_PLANES, MOST_ROWS};
use super::{update, Block, Cells, Fused, Interval, Pass, Stencil, Window, MOST_FUSED};
use crate::arch::{self, hints};
use crate::index::{Axes, Index};
use crate::launch::{AxesOf, Form, Param, RawParams};
use crate::{unrolled, words, Reduction, Zeroable};

/// Its arrays are indexed by constants only, so that they are registers.
pub(super) struct Thread<'a, S: Stencil, C: Reduction<S::Value, S::Index>> {
    pass: &'a Pass<S::Cell>,
    params: &'a RawParams<S>,
    form: Form,
    /// Its first cell of level 0 at this step, and what a step adds along the streamed axis.
    place: [i32; 3],
    advance: i32,
    /// What the tile stores along that axis: the first place, and the end.
    stored: [i32; 2],
    /// A [bit](Self::bit) for each cell that it makes in the middle of its tile, and for each at this step.
    steady: u32,
    making: u32,
    /// Its first cell in each slot of the ring, from the oldest plane to the one that this step fills.
    slots: [*const S::Cell; MOST_PLANES + 1],
    /// By level, row and plane.
    held: [[[S::Cell; MOST_PLANES]; MOST_ROWS]; MOST_FUSED],
    totals: Totals<S, C>,
}

impl<'a, S: Stencil, C: Reduction<S::Value, S::Index>> Thread<'a, S, C> {
    const BLOCK: Block = Fused::<S, C>::BLOCK;
    const RANK: usize = AxesOf::<S>::RANK;
    const STREAMED: usize = if Self::RANK == 1 { 2 } else { 0 };
    const SLOT_STRIDE: usize = Self::BLOCK.levels * Self::BLOCK.columns;
    const ROW_STRIDE: usize = Self::BLOCK.slots() * Self::SLOT_STRIDE;
    /// Storing the last level counts as making this one. Making level 0 is loading it.
    const STORED: usize = Self::BLOCK.levels + 1;

    #[inline(always)]
    fn bit(level: usize, row: usize) -> u32 {
        1 << (level * Self::BLOCK.own_rows + row)
    }

    #[inline(always)]
    pub fn new(pass: &'a Pass<S::Cell>, params: &'a RawParams<S>, form: Form) -> Self {
        let thread = arch::thread_idx().x as usize;
        let row = if Self::RANK == 3 { thread / Self::BLOCK.columns * Self::BLOCK.own_rows } else { 0 };
        let column = thread % Self::BLOCK.columns;
        let tile = pass.stored_by(arch::block_idx().x);
        let stored = [Self::ends(tile[0]), Self::ends(tile[1]), Self::ends(tile[2])];
        let (sweeps, rim) = (pass.sweeps as usize, (pass.sweeps * S::REACH as u32) as i32);
        let place = [
            if Self::RANK > 1 { stored[0][0] - rim } else { 0 },
            if Self::RANK > 2 { stored[1][0] - rim + row as i32 } else { 0 },
            stored[2][0] - rim + column as i32,
        ];

        let mut steady = 0;
        unrolled!(level < Self::STORED + 1, up to 8 => if level <= sweeps || level == Self::STORED {
            let has_column = match Self::RANK {
                1 => column.min(Self::BLOCK.columns - 1 - column) >= level.min(sweeps) * S::REACH,
                _ => Self::makes(pass, 2, stored[2], level, place[2]),
            };
            unrolled!(own < Self::BLOCK.own_rows, up to 4 => {
                let has_row = Self::RANK < 3 || Self::makes(pass, 1, stored[1], level, place[1] + own as i32);
                steady |= u32::from(has_column & has_row) * Self::bit(level, own);
            });
        });
        let first = arch::shared().cast::<S::Cell>().wrapping_add(row * Self::ROW_STRIDE + column);
        let mut slots = [first as *const S::Cell; MOST_PLANES + 1];
        unrolled!(slot < Self::BLOCK.slots(), up to 16 => slots[slot] = first.wrapping_add(slot * Self::SLOT_STRIDE));
        Self {
            pass,
            params,
            form,
            place,
            advance: if Self::RANK == 1 { Self::BLOCK.columns as i32 - 2 * rim } else { 1 },
            stored: stored[Self::STREAMED],
            steady,
            making: 0,
            slots,
            held: Zeroable::zeroed(),
            totals: Fused::<S, C>::start(),
        }
    }

    #[inline(always)]
    fn ends(interval: Interval) -> [i32; 2] {
        [interval.start as i32, interval.end as i32]
    }

    /// Whether a tile makes this place of a level, as far as one axis says. Any other passes through the level unchanged.
    #[inline(always)]
    fn makes(pass: &Pass<S::Cell>, axis: usize, stored: [i32; 2], level: usize, place: i32) -> bool {
        let is_near = |[start, end]: [i32; 2], rim: i32| (start - rim <= place) & (place < end + rim);
        let later_sweeps = if level == Self::STORED { 0 } else { pass.sweeps as i32 - level as i32 };
        let fixed = if level == 0 { S::REACH as i32 } else { 0 };
        is_near(stored, later_sweeps * S::REACH as i32) & is_near(Self::ends(pass.swept[axis]), fixed)
    }

    /// # Safety
    /// All threads of the block call it.
    #[inline(always)]
    pub unsafe fn stream(mut self) -> Totals<S, C> {
        let pass = self.pass;
        let planes =
            (self.stored[1] - self.stored[0] + self.advance - 1) as u32 / (self.advance as u32).max(1);
        let extra_steps = Self::BLOCK.extra_steps(pass.sweeps as usize) as u32;
        let (from_step, to_step) = match Self::RANK {
            1 => (self.advance as isize, self.advance as isize),
            _ => (pass.from.strides[0], pass.to.strides[0]),
        };
        let first = |cells: &Cells<S::Cell>, origin, level| {
            let [plane, row, column] = self.place_of(level, 0);
            Cells { origin: self.form.pointer(origin), ..*cells }.address([
                plane as isize,
                row as isize,
                column as isize,
            ])
        };
        let mut from = first(&pass.from, hints::read_only(pass.from.origin), 0);
        let mut to = first(&pass.to, pass.to.origin, Self::STORED);

        for step in 0..planes + extra_steps {
            if (step <= extra_steps + 1) | (step + 2 >= planes) {
                self.making = self.steady & self.in_stream(step);
            }
            // The loads travel while the levels are computed.
            let mut loaded = [S::Cell::zeroed(); MOST_ROWS];
            unrolled!(row < Self::BLOCK.own_rows, up to 4 => if self.making & Self::bit(0, row) != 0 {
                loaded[row] = *from.wrapping_offset(row as isize * pass.from.strides[1]);
                S::Params::prefetch(self.params, self.index_of(0, row), self.form);
            });
            // From the top, since a level reads what the one below held before this step.
            unrolled!(below < Self::BLOCK.levels, up to 8 => self.make(Self::BLOCK.levels - below, to));
            self.keep(0, loaded);
            arch::sync_block();

            self.place[Self::STREAMED] += self.advance;
            (from, to) = (from.wrapping_offset(from_step), to.wrapping_offset(to_step));
            let oldest = self.slots[0];
            unrolled!(slot < Self::BLOCK.planes(), up to 16 => self.slots[slot] = self.slots[slot + 1]);
            self.slots[Self::BLOCK.planes()] = oldest;
        }
        self.totals
    }

    #[inline(always)]
    fn place_of(&self, level: usize, row: usize) -> [i32; 3] {
        let mut place = [self.place[0], self.place[1] + row as i32, self.place[2]];
        place[Self::STREAMED] -= (level.min(Self::BLOCK.levels) * Self::BLOCK.lag()) as i32 * self.advance;
        place
    }

    #[inline(always)]
    fn index_of(&self, level: usize, row: usize) -> AxesOf<S> {
        let place = self.place_of(level, row);
        let wrapped = Axes::build(|axis| {
            // Of a place and its two images, the one in the range is the least that is not negative.
            let (place, extent) = (place[axis] as u32, self.pass.extents[axis] as u32);
            place.min(place.wrapping_add(extent)).min(place.wrapping_sub(extent)) as usize
        });
        self.form.values(self.pass.index::<S>(wrapped))
    }

    /// The bits of the levels whose planes are made at this step. Only near the tile's ends are those not all.
    #[inline(always)]
    fn in_stream(&self, step: u32) -> u32 {
        // Otherwise the compiler keeps each level's ends in registers.
        let hidden = |place: i32| arch::opaque(place as u32) as i32;
        let (stored, mut bits) = ([hidden(self.stored[0]), hidden(self.stored[1])], 0);
        unrolled!(level < Self::STORED + 1, up to 8 => {
            let has_started = Self::RANK > 1 || step as usize >= level.min(Self::BLOCK.levels);
            let place = self.place_of(level, 0)[Self::STREAMED];
            let is_made = has_started & Self::makes(self.pass, Self::STREAMED, stored, level, place);
            bits |= u32::from(is_made) * (Self::bit(level + 1, 0) - Self::bit(level, 0));
        });
        bits
    }

    /// # Safety
    /// As for [`Self::stream`]. `to` is its first cell of the last level, in the array.
    #[inline(always)]
    unsafe fn make(&mut self, level: usize, to: *mut S::Cell) {
        let mut cells = [S::Cell::zeroed(); MOST_ROWS];
        unrolled!(row < Self::BLOCK.own_rows, up to 4 => cells[row] = self.cell(level, row));
        if level < Self::BLOCK.levels {
            return self.keep(level, cells);
        }
        unrolled!(row < Self::BLOCK.own_rows, up to 4 => if self.making & Self::bit(Self::STORED, row) != 0 {
            words::write(to.wrapping_offset(row as isize * self.pass.to.strides[1]), cells[row]);
        });
    }

    /// # Safety
    /// As for [`Self::stream`].
    #[inline(always)]
    unsafe fn cell(&mut self, level: usize, row: usize) -> S::Cell {
        let (held, middle) = (&self.held[level - 1], Self::BLOCK.reach);
        if self.making & Self::bit(level, row) == 0 {
            return held[row][middle];
        }
        let own = row * Self::ROW_STRIDE + (level - 1) * Self::BLOCK.columns;
        let mut window =
            Window::in_ring(self.slots.as_ptr().add(middle), own as isize, Self::ROW_STRIDE as isize);
        window.held = (held.as_ptr().cast::<S::Cell>().add(row * MOST_PLANES + middle), MOST_PLANES as isize);
        window.held_rows = (-(row as isize), (Self::BLOCK.own_rows - row) as isize);

        let index = self.index_of(level, row);
        let (cell, value) = update::<S>(self.params, index, self.form, window);
        self.totals[level - 1] = C::merge(self.totals[level - 1], C::lift(value, Index::from_axes(index)));
        cell
    }

    /// Adds a plane to a level.
    ///
    /// # Safety
    /// As for [`Self::stream`].
    #[inline(always)]
    unsafe fn keep(&mut self, level: usize, cells: [S::Cell; MOST_ROWS]) {
        let first = self.slots[Self::BLOCK.planes()].add(level * Self::BLOCK.columns) as *mut S::Cell;
        unrolled!(row < Self::BLOCK.own_rows, up to 4 => {
            words::write(first.add(row * Self::ROW_STRIDE), cells[row]);
            let planes = &mut self.held[level][row];
            unrolled!(plane < Self::BLOCK.planes() - 1, up to 8 => planes[plane] = planes[plane + 1]);
            planes[Self::BLOCK.planes() - 1] = cells[row];
        });
    }
}
