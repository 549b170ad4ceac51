//! Sparse matrices to and from Matrix Market files.

use super::entries::put;
use super::header::{Field, Header, Symmetry};
use super::reader::Reader;
use super::{MtxElement, writer};
use crate::sparse::Assembly;
use crate::{Device, Error, Major, Result, Sparse, SparseParts};
use std::path::Path;

/// `None` for a sum that overflows.
type Combine<'a, T> = &'a (dyn Fn(T, T) -> Option<T> + Sync);

impl<T: MtxElement, L: Major> Sparse<T, L> {
    /// Reads a Matrix Market file, gzipped or not, on all of rayon's threads.
    ///
    /// Both triangles of a symmetric or skew-symmetric matrix are stored, entries at one place are
    /// summed in the file's order, and those of a pattern are 1. Zeros stay stored, but for those of
    /// a file in array format. A bad file is an [`Error::File`] with its line. So is a symmetric one that
    /// lists both (i, j) and (j, i), which may mean either or their sum.
    ///
    /// ```
    /// # use warpweft::{Csr, Device};
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("a.mtx");
    /// std::fs::write(&path, "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 5D-1\n").unwrap();
    /// let a = Csr::<f64>::load_mtx(&Device::cpu(), &path)?;
    /// assert_eq!(a.to_triplets()?, [(0, 1, 0.5), (1, 0, 0.5)]);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn load_mtx(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        Self::load(device, path.as_ref(), &T::plus)
    }

    /// [`load_mtx`](Self::load_mtx), where `combine(earlier, later)` merges entries at one place:
    /// `f64::min` for a graph's parallel edges, say.
    pub fn load_mtx_with(
        device: &Device,
        path: impl AsRef<Path>,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> Result<Self> {
        Self::load(device, path.as_ref(), &|earlier, later| Some(combine(earlier, later)))
    }

    fn load(device: &Device, path: &Path, combine: Combine<T>) -> Result<Self> {
        device.require_not_recording("load_mtx")?;
        let reader = Reader::open::<T>(path)?;
        let lines = L::orient(reader.header.shape)[0];
        require_substance(&reader, lines, lines)?;
        read(device, reader, combine)
    }

    /// Waits for queued work and writes a Matrix Market file in coordinate format, gzipped if its name
    /// ends in `.gz`. Reading it gives the same bits. A write that fails leaves the old file whole.
    pub fn save_mtx(&self, path: impl AsRef<Path>) -> Result<()> {
        let SparseParts { offsets, indices, values } = self.to_parts()?;
        let ([rows, columns], nnz) = (self.shape(), values.len());
        writer::save::<T>(
            path.as_ref(),
            "coordinate",
            &format!("{rows} {columns} {nnz}"),
            nnz,
            &|entries, text| {
                let mut line = offsets.partition_point(|&offset| offset as usize <= entries.start) - 1;
                for entry in entries {
                    while offsets[line + 1] as usize <= entry {
                        line += 1;
                    }
                    for index in L::orient([line, indices[entry] as usize]) {
                        text.extend_from_slice(itoa::Buffer::new().format(index + 1).as_bytes());
                        text.push(b' ');
                    }
                    values[entry].print(text);
                    text.push(b'\n');
                }
            },
        )
    }
}

/// Keeps a file of a few bytes from taking gigabytes: a result of so many `elements`, whatever its
/// entries, must be small or have an entry for every thousand `lines`.
pub(super) fn require_substance(reader: &Reader, elements: usize, lines: usize) -> Result<()> {
    let Header { shape: [rows, columns], entries, .. } = reader.header;
    if elements <= 1 << 24 || entries >= lines / 1000 {
        return Ok(());
    }
    Err(reader.refuse(format!(
        "a {rows} × {columns} matrix is too large for only {entries} entries: it needs at least {}",
        lines / 1000
    )))
}

pub(super) fn read<T: MtxElement, L: Major>(
    device: &Device,
    reader: Reader,
    combine: Combine<T>,
) -> Result<Sparse<T, L>> {
    let (path, header @ Header { banner, shape, entries }) = (reader.path, reader.header);
    let images = if banner.symmetry == Symmetry::General { 1 } else { 2 };
    let mut assembly = Assembly::<T, L>::new(shape, entries.saturating_mul(images));
    let merge = |assembly: &mut Assembly<T, L>| {
        let combine = |earlier, later| {
            if banner.field == Field::Pattern { Some(earlier) } else { combine(earlier, later) }
        };
        let Some([row, column]) = assembly.sum_duplicates(combine)? else { return Ok(()) };
        let (row, column, name) = (row + 1, column + 1, std::any::type_name::<T>());
        Err(Error::file(
            path,
            None,
            format!("the sum of the entries at row {row}, column {column} overflows {name}"),
        ))
    };
    let strays = reader.read(false, &mut |runs| assembly.add(runs))?;
    merge(&mut assembly)?;
    if let Some(&((row, column, _), line)) = strays.iter().find(|&&(entry, _)| assembly.has(entry)) {
        let (row, column) = (row + 1, column + 1);
        let reason = format!(
            "both ({row}, {column}) and ({column}, {row}) are listed, though each stands for the other; \
             list one triangle, or call the matrix `general`"
        );
        return Err(Error::file(path, Some(line), reason));
    }
    for strays in strays.chunks(1 << 13) {
        let mut run = Vec::new();
        strays.iter().for_each(|&(entry, _)| put(&mut run, &header, entry));
        assembly.add(&[&run])?;
    }
    if !strays.is_empty() {
        merge(&mut assembly)?;
    }
    assembly.finish(device).map_err(|error| match error {
        Error::Invalid { reason, .. } => Error::file(path, None, reason),
        other => other,
    })
}
