//! NumPy's `.npy` files.

use super::npy_header;
use crate::array::host_zeros;
use crate::storage::Storage;
use crate::{Array, ColumnMajor, Dense, Device, Error, Fortran, Layout, Pod, Result, RowMajor};
use npyz::{DType, Endianness, Order, TypeStr, WriteOptions, WriterBuilder};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use warpweft_kernels::Complex;

mod sealed {
    pub trait Sealed {
        /// NumPy's letter for the kind of number.
        const KIND: char;
    }
}

/// An element that `.npy` files hold: a primitive integer of up to 64 bits, `f32`, `f64`, or a
/// [`Complex`] of these two.
pub trait NpyElement: Pod + sealed::Sealed {}

macro_rules! elements {
    ($($kind:literal: $($type:ty)*;)*) => {$($(
        impl NpyElement for $type {}
        impl sealed::Sealed for $type {
            const KIND: char = $kind;
        }
    )*)*};
}
elements!('u': u8 u16 u32 u64 usize; 'i': i8 i16 i32 i64 isize; 'f': f32 f64; 'c': Complex<f32> Complex<f64>;);

/// NumPy's name for `T` in this byte order, such as `<f8`.
fn dtype<T: NpyElement>(order: Endianness) -> DType {
    let order = if size_of::<T>() == 1 { "|" } else { order.to_str() };
    let name = format!("{order}{}{}", T::KIND, size_of::<T>());
    DType::Plain(name.parse::<TypeStr>().expect("NumPy has every `NpyElement`"))
}

impl<T: NpyElement, const R: usize, L: Layout> Array<T, R, L> {
    /// Reads a `.npy` file, in C or Fortran order and of either byte order, into an array of
    /// layout `L`. Its dtype and rank must be this array's: nothing is rounded or reshaped.
    ///
    /// ```
    /// # use warpweft::{Array, Device, Fortran};
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("field.npy");
    /// let device = Device::cpu();
    /// Array::from_slice(&device, Fortran([2, 2]), &[1.0, 3.0, 2.0, 4.0])?.save_npy(&path)?;
    /// let field = Array::<f64, 2>::load_npy(&device, &path)?;
    /// assert_eq!(field.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn load_npy(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |error| read_error(path, error);
        let mut file = Opened::<R>::new::<T>(path).map_err(failed)?;
        let mut elements = host_zeros::<T>(file.shape.iter().product())?;
        file.read_into(&mut elements).map_err(failed)?;
        match file.order {
            Order::C => in_layout::<T, R, RowMajor, L>(Array::from_slice(device, file.shape, &elements)?),
            Order::Fortran => {
                in_layout::<T, R, ColumnMajor, L>(Array::from_slice(device, Fortran(file.shape), &elements)?)
            }
        }
    }
}

pub(crate) fn read_error(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => Error::file(path, None, error),
        _ => Error::io("read", path, error),
    }
}

/// The same elements without gaps in the order of `L`, copied only if they are not so already.
fn in_layout<T: Pod, const R: usize, M: Layout, L: Layout>(array: Array<T, R, M>) -> Result<Array<T, R, L>> {
    if crate::array::is_packed::<L, R>(&array.geometry) {
        return array.into_layout();
    }
    let mut copy = Array::unwritten(array.device(), array.shape())?;
    copy.copy_from(&array)?;
    Ok(copy)
}

/// A file whose header fits the array that is asked for, and the file's own size.
pub(crate) struct Opened<const R: usize> {
    file: File,
    pub shape: [usize; R],
    pub order: Order,
    swapped: bool,
}

impl<const R: usize> Opened<R> {
    pub fn new<T: NpyElement>(path: &Path) -> io::Result<Self> {
        let invalid = |reason: String| io::Error::new(ErrorKind::InvalidData, reason);
        // Only a regular file says how much it holds.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::open(path)?;
        let (header, header_bytes) = npy_header::read(&mut file)?;

        let (found, wanted) = (header.dtype(), dtype::<T>(Endianness::of_machine()));
        if ![Endianness::Little, Endianness::Big].map(dtype::<T>).contains(&found) {
            let (found, wanted, name) = (found.descr(), wanted.descr(), std::any::type_name::<T>());
            return Err(invalid(format!("its dtype is {found}, and an array of {name} needs {wanted}")));
        }
        let extents = header.shape();
        let shape = <[u64; R]>::try_from(extents).map_err(|_| {
            invalid(format!("its shape {extents:?} has rank {}, and the array has rank {R}", extents.len()))
        })?;
        let needed = u128::from(header.len()) * size_of::<T>() as u128;
        let held = file.metadata()?.len().saturating_sub(header_bytes);
        if needed != u128::from(held) {
            return Err(invalid(format!("its shape {shape:?} needs {needed} bytes, and it holds {held}")));
        }
        file.seek(SeekFrom::Start(header_bytes))?;
        let shape = shape.map(|extent| usize::try_from(extent).unwrap_or(usize::MAX));
        Ok(Self { file, shape, order: header.order(), swapped: found != wanted })
    }

    /// Reads the next elements.
    pub fn read_into<T: NpyElement>(&mut self, elements: &mut [T]) -> io::Result<()> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(elements);
        self.file.read_exact(bytes)?;
        if self.swapped {
            let parts = if T::KIND == 'c' { 2 } else { 1 };
            bytes.chunks_exact_mut(size_of::<T>() / parts).for_each(<[u8]>::reverse);
        }
        Ok(())
    }
}

impl<S: Storage, T: NpyElement, const R: usize, L: Layout> Dense<S, T, R, L> {
    /// Waits for queued work and writes a `.npy` file: in Fortran order for [`ColumnMajor`], else
    /// in C order. The format has no lower bounds. A write that fails leaves the old file whole.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        let elements = self.to_vec()?;
        let order = if L::FIRST_AXIS_CONTIGUOUS == Some(true) { Order::Fortran } else { Order::C };
        super::replace_file(path.as_ref(), |file| {
            write_header::<T>(file, &self.shape(), order)?;
            file.write_all(bytemuck::cast_slice(&elements))
        })
    }
}

pub(crate) fn write_header<T: NpyElement>(
    file: &mut dyn io::Write,
    shape: &[usize],
    order: Order,
) -> io::Result<()> {
    let shape: Vec<_> = shape.iter().map(|&extent| extent as u64).collect();
    let header = WriteOptions::new_header_only()
        .dtype(dtype::<T>(Endianness::of_machine()))
        .shape(&shape)
        .order(order);
    header.writer(file).write_header_only().map(drop)
}
