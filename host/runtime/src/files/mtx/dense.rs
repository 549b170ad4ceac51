//! Dense matrices and vectors to and from Matrix Market files.

use super::header::Format;
use super::reader::Reader;
use super::{MtxElement, sparse, writer};
use crate::array::geometry;
use crate::backend::Contents;
use crate::host_memory;
use crate::sparse::Entry;
use crate::storage::Storage;
use crate::{Array, Dense, Device, Layout, Result, RowMajor};
use std::path::Path;
use warpweft_kernels::__runtime::Geometry;

/// An array is allocated only when the file has shown one in this many of its values.
const PROOF: usize = 64;

impl<T: MtxElement, const R: usize, L: Layout> Array<T, R, L> {
    /// Reads any file that [`Sparse::load_mtx`](crate::Sparse::load_mtx) does, into a matrix or, if
    /// it has one row or one column, a vector. Other ranks do not compile.
    ///
    /// ```
    /// # use warpweft::{Array, Device};
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("b.mtx.gz");
    /// let device = Device::cpu();
    /// Array::from_slice(&device, 2, &[0.1, 0.2])?.save_mtx(&path)?;
    /// assert_eq!(Array::<f64, 2>::load_mtx(&device, &path)?.shape(), [2, 1]);
    /// assert_eq!(Array::<f64, 1>::load_mtx(&device, &path)?.to_vec()?, [0.1, 0.2]);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn load_mtx(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        device.require_not_recording("load_mtx")?;
        let reader = Reader::open::<T>(path.as_ref())?;
        let [rows, columns] = reader.header.shape;
        let len = rows.saturating_mul(columns);
        if !is_matrix::<R>() && rows != 1 && columns != 1 {
            return Err(reader.refuse(format!("this is a {rows} × {columns} matrix, not a vector")));
        }
        let shape = std::array::from_fn(|axis| if is_matrix::<R>() { [rows, columns][axis] } else { len });
        geometry::<T, R, _>(shape).map_err(|error| reader.refuse(error.to_string()))?;
        let allocate = || Target::new(device, shape, strides::<L>([rows, columns]));

        if reader.header.banner.format == Format::Coordinate {
            sparse::require_substance(&reader, len.max(rows), rows.max(columns))?;
            let parts = sparse::read::<T, RowMajor>(&Device::cpu(), reader, &T::plus)?.to_parts()?;
            let mut target = allocate()?;
            target.store(parts.entries())?;
            return target.finish();
        }
        let (mut early, mut target) = (Vec::new(), None);
        reader.read(true, &mut |runs| {
            let entries = runs.iter().copied().flatten().copied();
            if let Some(target) = &mut target {
                return Target::store(target, entries);
            }
            host_memory::extend(&mut early, entries)?;
            if early.len() >= len / PROOF {
                target.insert(allocate()?).store(std::mem::take(&mut early).into_iter())?;
            }
            Ok(())
        })?;
        target.expect("the file has shown all its values").finish()
    }
}

impl<S: Storage, T: MtxElement, const R: usize, L: Layout> Dense<S, T, R, L> {
    /// Waits for queued work and writes a matrix, or a vector as one column, in Matrix Market's array
    /// format, gzipped if the name ends in `.gz`. Reading it gives the same bits. A write that fails
    /// leaves the old file whole.
    pub fn save_mtx(&self, path: impl AsRef<Path>) -> Result<()> {
        let (rows, columns) = (self.shape()[0], if is_matrix::<R>() { self.shape()[R - 1] } else { 1 });
        let (elements, [down, across]) = (self.to_vec()?, strides::<L>([rows, columns]));
        writer::save::<T>(
            path.as_ref(),
            "array",
            &format!("{rows} {columns}"),
            elements.len(),
            &|values, text| {
                for at in values {
                    elements[at % rows * down + at / rows * across].print(text);
                    text.push(b'\n');
                }
            },
        )
    }
}

fn is_matrix<const R: usize>() -> bool {
    const { assert!(R <= 2, "a Matrix Market file holds an array of rank 1 or 2") };
    R == 2
}

fn strides<L: Layout>(shape: [usize; 2]) -> [usize; 2] {
    Geometry::packed::<L>(shape).strides
}

/// An array of zeros that the host writes to: in place, or through a copy if it is on a GPU.
struct Target<T, const R: usize, L> {
    array: Array<T, R, L>,
    staged: Option<Vec<T>>,
    strides: [usize; 2],
}

impl<T: MtxElement, const R: usize, L: Layout> Target<T, R, L> {
    fn new(device: &Device, shape: [usize; R], strides: [usize; 2]) -> Result<Self> {
        let array = Array::allocate_shape(device, shape, Contents::Zeros)?;
        let staged = array.as_slice().is_err().then(|| host_memory::zeros(array.len())).transpose()?;
        Ok(Self { array, staged, strides })
    }

    fn store(&mut self, entries: impl Iterator<Item = Entry<T>>) -> Result<()> {
        let [down, across] = self.strides;
        let elements = match &mut self.staged {
            Some(staged) => staged,
            None => self.array.as_mut_slice()?,
        };
        entries.for_each(|(row, column, value)| {
            elements[row as usize * down + column as usize * across] = value
        });
        Ok(())
    }

    fn finish(mut self) -> Result<Array<T, R, L>> {
        if let Some(staged) = &self.staged {
            self.array.copy_from_slice(staged)?;
        }
        Ok(self.array)
    }
}
