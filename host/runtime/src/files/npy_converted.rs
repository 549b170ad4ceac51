//! Reading a `.npy` file as another type of number.

use super::npy::{Opened, invalid, read_error};
use crate::{Array, Device, Error, Layout, NpyElement, Result, host_memory};
use std::path::Path;
use warpweft_kernels::Real;

impl<T: Real + NpyElement, const R: usize, L: Layout> Array<T, R, L> {
    /// [`load_npy`](Self::load_npy) for a file of any `bool`s, integers or floats that this type holds
    /// exactly. It may also have more axes of one element, as a vector of shape `(n, 1)` has.
    ///
    /// ```
    /// # use warpweft::{Array, Device};
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("counts.npy");
    /// let device = Device::cpu();
    /// Array::from_slice(&device, [2, 1], &[3_i64, -4])?.save_npy(&path)?;
    /// assert_eq!(Array::<f64, 1>::load_npy_converted(&device, &path)?.to_vec()?, [3.0, -4.0]);
    /// # Ok::<(), warpweft::Error>(())
    /// ```
    pub fn load_npy_converted(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        device.require_not_recording("load_npy_converted")?;
        let path = path.as_ref();
        let file = &mut Opened::<R>::of_any_dtype(path, true).map_err(|error| read_error(path, error))?;
        // Not every 64-bit integer is an f64.
        let whole = |value: i128| Some(value as f64).filter(|&near| near as i128 == value);
        let elements: Vec<T> = match file.kind() {
            ('u', 1) => converted(path, file, |value: u8| Some(value.into())),
            ('u', 2) => converted(path, file, |value: u16| Some(value.into())),
            ('u', 4) => converted(path, file, |value: u32| Some(value.into())),
            ('u', 8) => converted(path, file, |value: u64| whole(value.into())),
            ('i', 1) => converted(path, file, |value: i8| Some(value.into())),
            ('i', 2) => converted(path, file, |value: i16| Some(value.into())),
            ('i', 4) => converted(path, file, |value: i32| Some(value.into())),
            ('i', 8) => converted(path, file, |value: i64| whole(value.into())),
            ('f', 2) => converted(path, file, |bits: u16| Some(half_precision(bits))),
            ('f', 4) => converted(path, file, |value: f32| Some(value.into())),
            ('f', 8) => converted(path, file, |value: f64| Some(value)),
            _ => {
                let reason =
                    format!("its dtype is '{}'; save it as real numbers of at most 64 bits", file.dtype);
                Err(read_error(path, invalid(reason)))
            }
        }?;
        file.array(device, &elements)
    }
}

fn converted<Stored: NpyElement, T: Real, const R: usize>(
    path: &Path,
    file: &mut Opened<R>,
    exactly: impl Fn(Stored) -> Option<f64>,
) -> Result<Vec<T>> {
    let mut stored = host_memory::zeros::<Stored>(file.shape.iter().product())?;
    file.read_into(&mut stored).map_err(|error| read_error(path, error))?;
    let mut elements = host_memory::zeros::<T>(stored.len())?;
    for (at, (element, stored)) in elements.iter_mut().zip(stored).enumerate() {
        let value = exactly(stored).filter(|&value| value.is_nan() || T::from_f64(value).to_f64() == value);
        *element = T::from_f64(value.ok_or_else(|| {
            let (dtype, name) = (&file.dtype, std::any::type_name::<T>());
            Error::file(path, None, format!("element {at}, of dtype '{dtype}', is not exactly any {name}"))
        })?);
    }
    Ok(elements)
}

fn half_precision(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction * 2_f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
