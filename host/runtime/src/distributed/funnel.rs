//! A whole distributed array passing through rank 0, a band of rows at a time.

use super::partition::{Region, extents};
use super::{Blocks, DistributedArray};
use crate::host_memory;
use crate::storage::Storage;
use crate::{Array, ArrayView, ArrayViewMut, Dense, Device, Pod, Result};

/// Rank 0 holds this much of the array at a time, or one row if that is more.
const BAND_BYTES: usize = 4 << 20;

/// Whole rows, and each rank that owns some of them: what it owns, and where that is in the band.
struct Band<const R: usize> {
    rows: Region<R>,
    parts: Vec<(usize, Region<R>, Region<R>)>,
}

fn bands<T, const R: usize>(blocks: &Blocks<R>) -> impl Iterator<Item = Band<R>> {
    let shape = blocks.shape();
    let row_bytes = shape[1..].iter().product::<usize>() * size_of::<T>();
    let height = (BAND_BYTES / row_bytes.max(1)).max(1);
    (0..shape[0]).step_by(height).map(move |first| {
        let mut rows = shape.map(|extent| 0..extent);
        rows[0] = first..shape[0].min(first + height);
        let part = |rank| {
            let mut owned = blocks.split().owned(rank);
            owned[0] = owned[0].start.max(first)..owned[0].end.min(rows[0].end);
            let mut in_band = owned.clone();
            in_band[0] = owned[0].start - first..owned[0].end.checked_sub(first)?;
            (!owned[0].is_empty()).then_some((rank, owned, in_band))
        };
        Band { parts: (0..blocks.world().size()).filter_map(part).collect(), rows }
    })
}

fn room_for<T: Pod, const R: usize>(region: &Region<R>) -> Result<Vec<T>> {
    host_memory::zeros(extents(region).iter().product())
}

/// All of these are collective.
impl<T: Pod, const R: usize> DistributedArray<T, R> {
    /// On rank 0 the whole array, on `device`. On the others, `None`.
    pub fn gather(&self, device: &Device) -> Result<Option<Array<T, R>>> {
        if self.blocks().world().rank() > 0 {
            return self.funnel(|_, _| Ok(())).map(|()| None);
        }
        let mut whole = Array::unwritten(device, self.blocks().shape())?;
        self.funnel(|rows, elements| whole.view_mut().slice::<usize>(rows)?.copy_from_slice(elements))?;
        Ok(Some(whole))
    }

    /// Spreads the `whole` array of rank 0, which may be on any device. That of the others is not read.
    pub fn scatter(blocks: &Blocks<R>, whole: Option<&Dense<impl Storage, T, R>>) -> Result<Self> {
        let (given, shape) = (whole.map(Dense::shape), blocks.shape());
        let complaint = (blocks.world().rank() == 0 && given != Some(shape)).then(|| match given {
            Some(given) => format!("rank 0 has an array of shape {given:?}, and the blocks have {shape:?}"),
            None => "rank 0 has no array".into(),
        });
        blocks.world().require_content("scatter", complaint)?;
        Self::spread(blocks, |rows, elements| {
            whole.map_or(Ok(()), |whole| {
                whole.view().with_lower_bounds([0; R])?.slice::<usize>(rows)?.copy_to_slice(elements)
            })
        })
    }

    /// Calls `take` on rank 0 with each band in turn.
    pub(super) fn funnel(&self, mut take: impl FnMut(Region<R>, &[T]) -> Result<()>) -> Result<()> {
        let (world, host) = (self.blocks().world(), Device::cpu());
        world.meet("gather or save_npy");
        let own = |owned: &Region<R>| self.local().slice::<usize>(owned.clone())?.to_vec();
        for Band { rows, parts } in bands::<T, R>(self.blocks()) {
            if world.rank() > 0 {
                for (_, owned, _) in parts.iter().filter(|part| part.0 == world.rank()) {
                    world.send(0, &own(owned)?);
                }
                continue;
            }
            let mut band = room_for(&rows)?;
            for (rank, owned, in_band) in parts {
                let mut part = if rank == 0 { own(&owned) } else { room_for(&owned) }?;
                if rank > 0 {
                    world.receive(rank, &mut part);
                }
                let mut place =
                    ArrayViewMut::of_slice(&host, extents(&rows), &mut band)?.slice::<usize>(in_band)?;
                place.copy_from(&ArrayView::of_slice(&host, extents(&owned), &part)?)?;
            }
            take(rows, &band)?;
        }
        Ok(())
    }

    /// Calls `give` on rank 0 to fill each band in turn.
    pub(super) fn spread(
        blocks: &Blocks<R>,
        mut give: impl FnMut(Region<R>, &mut [T]) -> Result<()>,
    ) -> Result<Self> {
        let (world, host, mut array) = (blocks.world(), Device::cpu(), Self::zeros(blocks)?);
        world.meet("scatter or load_npy");
        let mut keep =
            |owned: Region<R>, part: &[T]| array.local_mut().slice::<usize>(owned)?.copy_from_slice(part);
        for Band { rows, parts } in bands::<T, R>(blocks) {
            if world.rank() > 0 {
                for (_, owned, _) in parts.into_iter().filter(|part| part.0 == world.rank()) {
                    let mut part = room_for(&owned)?;
                    world.receive(0, &mut part);
                    keep(owned, &part)?;
                }
                continue;
            }
            let mut band = room_for(&rows)?;
            give(rows.clone(), &mut band)?;
            for (rank, owned, in_band) in parts {
                let part =
                    ArrayView::of_slice(&host, extents(&rows), &band)?.slice::<usize>(in_band)?.to_vec()?;
                if rank == 0 { keep(owned, &part)? } else { world.send(rank, &part) }
            }
        }
        array.exchange().map(|()| array)
    }
}
