//! Finds neighbours. Atoms are sorted by cell, and a hash table holds the first atom of each cell
//! that has one, so empty space costs nothing.

use super::{each, square, Four, Motion, Periodic, Site, Vector};
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, math, AtomicView, Max, Min, Strided, View, ViewMut};

/// A cell's key has this many bits for each axis.
const AXIS_BITS: u32 = 21;
const AXIS_CELLS: u32 = 1 << AXIS_BITS;

/// A slot of the table that holds no atom.
pub const EMPTY: u32 = u32::MAX;

/// A box cut into cells, so that atoms within reach are in the same cell or in adjacent ones.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cells {
    pub space: Periodic,
    per_length: Vector,
    /// In a box with more cells than keys, cells this far apart share a key.
    counts: [u64; 3],
    reach: f64,
}

impl Cells {
    pub fn new(space: Periodic, reach: f64) -> Self {
        let most = f64::from(AXIS_CELLS);
        let cells = each(|axis| {
            // A little wider than the reach, so that rounding loses no neighbour.
            let fitting = math::max(math::floor(space.sides[axis] / (1.002 * reach)), 1.0);
            let repeats = math::floor(fitting / most);
            if repeats >= 1.0 {
                repeats * most
            } else {
                fitting
            }
        });
        let per_length = each(|axis| cells[axis] / space.sides[axis]);
        Self { space, per_length, counts: each(|axis| math::min(cells[axis], most) as u64), reach }
    }

    /// A cell with more atoms than this has two that are closer than `distance`.
    pub fn room(&self, distance: f64) -> usize {
        let [x, y, z] = each(|axis| math::floor(math::sqrt(3.0) / (self.per_length[axis] * distance)) + 1.0);
        (x * y * z) as usize
    }

    #[inline(always)]
    fn key(&self, position: Vector) -> u64 {
        let [x, y, z] = each(|axis| {
            let (cell, count) =
                (math::floor(position[axis] * self.per_length[axis]), self.counts[axis] as f64);
            (cell - count * math::floor(cell / count)) as u64
        });
        (z << AXIS_BITS | y) << AXIS_BITS | x
    }

    /// The part of a key for one axis, moved by 0, 1 or −1 cells as `turn` is 0, 1 or 2.
    #[inline(always)]
    fn moved(&self, key: u64, axis: usize, turn: u64) -> u64 {
        let (shift, count) = (axis as u32 * AXIS_BITS, self.counts[axis]);
        let cell = ((key >> shift) & u64::from(AXIS_CELLS - 1)) + if turn == 2 { count - 1 } else { turn };
        (if cell < count { cell } else { cell - count }) << shift
    }

    /// Calls `visit` with the first atom of each cell around `key`, until it returns false.
    #[inline(always)]
    fn around(
        &self,
        key: u64,
        sites: View<Site, 1>,
        table: View<u32, 1>,
        mut visit: impl FnMut(u32, u64) -> bool,
    ) {
        // With under three cells along an axis, the later turns would come to the same cells again.
        for z in 0..self.counts[2].min(3) {
            for y in 0..self.counts[1].min(3) {
                for x in 0..self.counts[0].min(3) {
                    let cell = self.moved(key, 2, z) | self.moved(key, 1, y) | self.moved(key, 0, x);
                    let mut slot = first_slot(cell, table.len());
                    while table[slot] != EMPTY && sites[table[slot]].cell != cell {
                        slot = next_slot(slot, table.len());
                    }
                    if table[slot] != EMPTY && !visit(table[slot], cell) {
                        return;
                    }
                }
            }
        }
    }
}

/// The number of slots is a power of two.
#[inline(always)]
fn first_slot(key: u64, slots: usize) -> usize {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = key.wrapping_mul(GOLDEN);
    ((mixed ^ (mixed >> 32)).wrapping_mul(GOLDEN) >> 32) as usize & (slots - 1)
}

#[inline(always)]
fn next_slot(slot: usize, slots: usize) -> usize {
    (slot + 1) & (slots - 1)
}

/// The keys to sort by, and the places that go with them.
#[for_all]
pub fn find_cell(i: usize, key: &mut u64, place: &mut u32, sites: View<Site, 1>, cells: Cells) {
    (*key, *place) = (cells.key(sites[i].position), i as u32);
}

/// Puts the atoms in the order of their sorted keys.
#[for_all]
pub fn reorder(
    i: usize,
    site: &mut Site,
    motion: &mut Motion,
    old_sites: View<Site, 1>,
    old_motions: View<Motion, 1>,
    keys: View<u64, 1>,
    places: View<u32, 1>,
) {
    let (Site { position: [x, y, z], .. }, Motion { velocity: [u, v, w], id }) =
        (old_sites[places[i]], old_motions[places[i]]);
    *site = Site { position: [x, y, z], cell: keys[i] };
    *motion = Motion { velocity: [u, v, w], id };
}

/// Enters the first atom of each cell. Which slot it gets depends on timing; what a search finds
/// does not.
#[for_all]
pub fn enter_cell(i: usize, table: AtomicView<u32, 1>, keys: View<u64, 1>) {
    if i == 0 || keys[i] != keys[i - 1] {
        let mut slot = first_slot(keys[i], table.len());
        while table.compare_and_swap(slot, EMPTY, i as u32) != EMPTY {
            slot = next_slot(slot, table.len());
        }
    }
}

/// Returns the ids of two atoms that are closer than `distance`, one in each half, or `u64::MAX`.
/// It looks no further into a cell than it must, so a heap of atoms is not compared pair by pair.
#[for_all(reduce = Min)]
pub fn find_overlap(
    i: usize,
    sites: View<Site, 1>,
    motions: View<Motion, 1>,
    table: View<u32, 1>,
    cells: Cells,
    distance: f64,
    room: usize,
) -> u64 {
    let (site, mut pair) = (sites[i], u64::MAX);
    cells.around(site.cell, sites, table, |first, cell| {
        let mut j = first as usize;
        while j < sites.len() && sites[j].cell == cell && j - first as usize <= room {
            if j != i
                && square(cells.space.separation(site.position, sites[j].position)) < distance * distance
            {
                pair = (motions[i].id as u64) << 32 | motions[j].id as u64;
                return false;
            }
            j += 1;
        }
        true
    });
    pair
}

/// Lists as many of the atoms within reach as fit, and sets `length` to the fours that all need.
#[for_all]
pub fn list_neighbours(
    i: usize,
    mut list: ViewMut<Four, 1, Strided>,
    length: &mut u32,
    sites: View<Site, 1>,
    table: View<u32, 1>,
    cells: Cells,
) {
    let (site, mut count) = (sites[i], 0);
    cells.around(
        site.cell,
        sites,
        table,
        #[inline(always)]
        |first, cell| {
            let mut j = first as usize;
            while j < sites.len() {
                let other = sites[j];
                let squared = square(cells.space.separation(site.position, other.position));
                if other.cell != cell {
                    break;
                }
                if squared < cells.reach * cells.reach && j != i {
                    append(&mut list, &mut count, j);
                }
                j += 1;
            }
            true
        },
    );
    while count % 4 != 0 {
        append(&mut list, &mut count, i);
    }
    *length = (count / 4) as u32;
}

#[inline(always)]
fn append(list: &mut ViewMut<Four, 1, Strided>, count: &mut usize, atom: usize) {
    if *count / 4 < list.len() {
        list[*count / 4].0[*count % 4] = atom as u32;
    }
    *count += 1;
}

#[for_all(reduce = Max)]
pub fn longest(i: usize, lengths: View<u32, 1>) -> u32 {
    lengths[i]
}
