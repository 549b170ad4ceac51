//! How a product with a matrix is shared out. It depends on the pattern alone, so it is found once.

use numerics_kernels::blas::spmv::{ALIGNMENT, LongRow, THREADS, TILE, Tile};
use warpweft_runtime::{Array, Csr, Pod, Result};

pub(super) struct Tiling {
    pub tiles: Array<Tile, 1>,
    pub long_rows: Array<LongRow, 1>,
    /// The number of tiles that are pieces of long rows.
    pub pieces: usize,
}

impl Tiling {
    /// It waits for queued work.
    pub fn of<T: Pod>(a: &Csr<T>) -> Result<Self> {
        let (tiles, long_rows) = cut(&a.offsets().to_vec()?);
        Ok(Self {
            tiles: Array::from_slice(a.device(), tiles.len(), &tiles)?,
            long_rows: Array::from_slice(a.device(), long_rows.len(), &long_rows)?,
            pieces: long_rows.iter().map(|long| long.pieces as usize).sum(),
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
