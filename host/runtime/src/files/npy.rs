//! NumPy's `.npy` files.

use super::npy_header;
use crate::backend::Contents;
use crate::host_memory;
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

/// NumPy's name for `T` on this machine, such as `<f8`.
fn dtype<T: NpyElement>() -> DType {
    let order = if size_of::<T>() == 1 { "|" } else { Endianness::of_machine().to_str() };
    let name = format!("{order}{}{}", T::KIND, size_of::<T>());
    DType::Plain(name.parse::<TypeStr>().expect("NumPy has every `NpyElement`"))
}

impl<T: NpyElement, const R: usize, L: Layout> Array<T, R, L> {
    /// Reads a `.npy` file, in C or Fortran order and of either byte order, into an array of
    /// layout `L`. Its dtype and rank must be this array's: nothing is rounded or reshaped. A mask of
    /// `bool`s reads as `u8`. [`load_npy_converted`](Self::load_npy_converted) takes more.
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
        device.require_not_recording("load_npy")?;
        let path = path.as_ref();
        let failed = |error| read_error(path, error);
        let mut file = Opened::<R>::new::<T>(path).map_err(failed)?;
        let mut elements = host_memory::zeros::<T>(file.shape.iter().product())?;
        file.read_into(&mut elements).map_err(failed)?;
        file.array(device, &elements)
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
    if crate::array::shape::is_packed::<L, R>(&array.geometry) {
        return array.into_layout();
    }
    let mut copy = Array::allocate_shape(array.device(), array.shape(), Contents::Any)?;
    copy.copy_from(&array)?;
    Ok(copy)
}

/// A file whose header fits its own size, and the rank that is asked for.
pub(crate) struct Opened<const R: usize> {
    file: File,
    pub shape: [usize; R],
    pub order: Order,
    pub dtype: TypeStr,
}

pub(super) fn invalid(reason: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason)
}

impl<const R: usize> Opened<R> {
    /// Its dtype is that of `T`.
    pub fn new<T: NpyElement>(path: &Path) -> io::Result<Self> {
        let opened = Self::of_any_dtype(path, false)?;
        if opened.kind() != (T::KIND, size_of::<T>()) {
            let (found, wanted, name) = (&opened.dtype, dtype::<T>().descr(), std::any::type_name::<T>());
            return Err(invalid(format!(
                "its dtype is '{found}', and an array of {name} needs {wanted}; convert it, or use `load_npy_converted`"
            )));
        }
        Ok(opened)
    }

    /// With `squeeze`, axes of one element are dropped, from the last, until the rank fits.
    pub fn of_any_dtype(path: &Path, squeeze: bool) -> io::Result<Self> {
        // Only a regular file says how much it holds.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::open(path)?;
        let (header, header_bytes) = npy_header::read(&mut file)?;
        let DType::Plain(dtype) = header.dtype() else {
            return Err(invalid("the header does not describe an array of plain numbers".into()));
        };
        let (given, mut extents) = (header.shape(), header.shape().to_vec());
        while let Some(unit) =
            extents.iter().rposition(|&extent| extent == 1).filter(|_| squeeze && extents.len() > R)
        {
            extents.remove(unit);
        }
        let shape = <[u64; R]>::try_from(extents).map_err(|_| {
            invalid(format!("its shape {given:?} has rank {}, and the array has rank {R}", given.len()))
        })?;
        let element_bytes = dtype
            .num_bytes()
            .ok_or_else(|| invalid(format!("its dtype is '{dtype}', which is no number")))?;
        let needed = u128::from(header.len()) * element_bytes as u128;
        let held = file.metadata()?.len().saturating_sub(header_bytes);
        if needed != u128::from(held) {
            return Err(invalid(format!("its shape {given:?} needs {needed} bytes, and it holds {held}")));
        }
        file.seek(SeekFrom::Start(header_bytes))?;
        let shape = shape.map(|extent| usize::try_from(extent).unwrap_or(usize::MAX));
        Ok(Self { file, shape, order: header.order(), dtype })
    }

    /// NumPy's letter for the kind of number, with a `bool` as a byte, and its size.
    pub fn kind(&self) -> (char, usize) {
        let letter = self.dtype.type_char().to_str().chars().next().unwrap_or_default();
        (if letter == 'b' { 'u' } else { letter }, self.dtype.size_field() as usize)
    }

    /// Reads the next elements, which have the file's size.
    pub fn read_into<T: NpyElement>(&mut self, elements: &mut [T]) -> io::Result<()> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(elements);
        self.file.read_exact(bytes)?;
        if ![Endianness::of_machine(), Endianness::Irrelevant].contains(&self.dtype.endianness()) {
            let parts = if T::KIND == 'c' { 2 } else { 1 };
            bytes.chunks_exact_mut(size_of::<T>() / parts).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    /// An array of its shape, from `elements` in its order.
    pub fn array<T: Pod, L: Layout>(&self, device: &Device, elements: &[T]) -> Result<Array<T, R, L>> {
        match self.order {
            Order::C => in_layout::<T, R, RowMajor, L>(Array::from_slice(device, self.shape, elements)?),
            Order::Fortran => {
                in_layout::<T, R, ColumnMajor, L>(Array::from_slice(device, Fortran(self.shape), elements)?)
            }
        }
    }
}

impl<S: Storage, T: NpyElement, const R: usize, L: Layout> Dense<S, T, R, L> {
    /// Waits for queued work and writes a `.npy` file: in Fortran order for [`ColumnMajor`], else
    /// in C order. The format has no lower bounds. A write that fails leaves the old file whole.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        self.device().require_not_recording("save_npy")?;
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
    let header = WriteOptions::new_header_only().dtype(dtype::<T>()).shape(&shape).order(order);
    header.writer(file).write_header_only().map(drop)
}
