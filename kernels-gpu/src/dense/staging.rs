//! On the CPU, lets a run of iterations work on a packed copy of their parts.
//!
//! The fields of a structure of arrays often lie a large power of 2 apart. They then share one set
//! of each cache, which holds about 8 lines, and every store waits for memory.

use super::{Geometry, OwnPart, Placement, RowMajor};
use crate::index::{Axes, Index};
use crate::launch::{At, STAGED_RUN};
use core::mem::{size_of, MaybeUninit};

/// Lines at a multiple of this distance compete for a few sets.
const CONFLICTING_BYTES: usize = 2048;
const WAYS: usize = 8;

/// From one field of the copy to the next: no power of 2.
const PITCH: usize = STAGED_RUN + 8;

/// As aligned as any element.
#[repr(C, align(256))]
struct Room([u8; 32 << 10]);

impl<T: Copy, A: Axes, const R: usize> OwnPart<T, A, R> {
    #[inline(always)]
    fn gains_from_staging(&self) -> bool {
        let Geometry { shape, strides, .. } = self.geometry;
        let conflicts =
            |axis: usize| shape[axis] == 1 || strides[axis] * size_of::<T>() % CONFLICTING_BYTES == 0;
        let fields = self.geometry.elements();
        A::RANK > 0
            && self.placement.strides.get(A::RANK - 1) == 1
            && (WAYS + 1..=size_of::<Room>() / PITCH / size_of::<T>().max(1)).contains(&fields)
            && (0..R).all(conflicts)
    }

    /// # Safety
    /// As for [`Param::staged`](crate::launch::Param::staged). The parts may have any strides.
    #[inline(always)]
    pub(crate) unsafe fn staged<I: Index<Axes = A>>(&self, at: &At<I>, run: usize, work: impl FnOnce(&Self)) {
        let mut room = MaybeUninit::<Room>::uninit();
        let (copy, first) = (room.as_mut_ptr().cast::<T>(), self.placement.locate(at, true));
        let (mut part, stages) = (*self, self.gains_from_staging());
        if stages {
            let packed = Geometry::packed::<RowMajor>(self.geometry.shape).strides;
            part.geometry.strides = Axes::build(|axis| packed[axis] * PITCH);
            // No stride can lead from the start of the range to the copy, so the offset is taken off.
            let (along, strides) = (at.offset.get(A::RANK - 1), A::zeroed().with(A::RANK - 1, 1));
            part.placement = Placement { first: copy.wrapping_sub(along), strides };
            self.each_field(|field, offset| {
                copy.add(field * PITCH).copy_from_nonoverlapping(first.add(offset), run)
            });
        }
        work(&part);
        if stages {
            self.each_field(|field, offset| {
                copy.add(field * PITCH).copy_to_nonoverlapping(first.add(offset), run)
            });
        }
    }

    /// Visits each element of a part with its number in C order, and its offset.
    #[inline(always)]
    fn each_field(&self, mut visit: impl FnMut(usize, usize)) {
        for field in 0..self.geometry.elements() {
            let (mut rest, mut offset) = (field, 0);
            <[usize; R]>::each_back(|axis| {
                offset += rest % self.geometry.shape[axis] * self.geometry.strides[axis];
                rest /= self.geometry.shape[axis];
            });
            visit(field, offset);
        }
    }
}
