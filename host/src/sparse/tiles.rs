//! How a product with a matrix is shared out. It depends on the pattern alone, so it is found once.

use crate::{Array, Csr, Pod, Result};
use std::sync::Arc;
use warpweft_kernels::__private::blas::spmv::{ALIGNMENT, LongRow, THREADS, TILE, Tile};

#[derive(Debug)]
pub(crate) struct Tiling {
    pub tiles: Array<Tile, 1>,
    pub long_rows: Array<LongRow, 1>,
    /// The number of tiles that are pieces of long rows.
    pub pieces: usize,
}

impl<T: Pod> Csr<T> {
    /// The first call waits for queued work. No graph changes the pattern, so none records that.
    pub(crate) fn tiling(&self) -> Result<Arc<Tiling>> {
        if let Some(tiling) = self.tiling.get() {
            return Ok(tiling.clone());
        }
        self.device().unrecorded(|| {
            let (tiles, long_rows) = cut(&self.offsets.to_vec()?);
            let tiling = Tiling {
                tiles: Array::from_slice(self.device(), tiles.len(), &tiles)?,
                long_rows: Array::from_slice(self.device(), long_rows.len(), &long_rows)?,
                pieces: long_rows.iter().map(|long| long.pieces as usize).sum(),
            };
            Ok(self.tiling.get_or_init(|| Arc::new(tiling)).clone())
        })
    }
}

fn cut(offsets: &[u32]) -> (Vec<Tile>, Vec<LongRow>) {
    let (mut tiles, mut long_rows) = (Vec::new(), Vec::new());
    let (mut row, mut pieces) = (0, 0);
    let room = |first_entry| TILE - first_entry % ALIGNMENT;
    while let [start, ends @ ..] = &offsets[row as usize..]
        && !ends.is_empty()
    {
        let candidates = &ends[..ends.len().min(TILE as usize)];
        let mut rows = candidates.partition_point(|end| end - start <= room(*start)) as u32;
        if rows == 0 {
            let (first_piece, mut first_entry) = (pieces, *start);
            while first_entry < ends[0] {
                let entries = room(first_entry).min(ends[0] - first_entry);
                tiles.push(Tile { first: pieces, rows, first_entry, entries });
                first_entry += entries;
                pieces += 1;
            }
            long_rows.push(LongRow { row, first_piece, pieces: pieces - first_piece });
            row += 1;
            continue;
        }
        // A block adds up a row for each thread at a time, and a last round for a few rows costs
        // more than the tile gains by them.
        if rows % THREADS <= rows / 5 {
            rows -= rows % THREADS;
        }
        tiles.push(Tile { first: row, rows, first_entry: *start, entries: ends[rows as usize - 1] - start });
        row += rows;
    }
    (tiles, long_rows)
}
