//! The files in npy/ were written by NumPy; the script there also has NumPy read ours.

use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use warpweft::{
    Array, ColumnMajor, Device, DeviceKind, Error, Layout, NpyElement, Result, RowMajor, Step, Strided,
};
use warpweft_kernels::Complex;

cases![other_spellings_and_exact_conversions,
    reads_what_numpy_wrote,
    writes_what_numpy_writes,
    views_are_saved_without_gaps,
    wrong_types_name_the_file on DeviceKind::Cpu,
    lying_headers_are_refused on DeviceKind::Cpu,
    damaged_files_never_panic on DeviceKind::Cpu,
    failed_saves_change_nothing on DeviceKind::Cpu,
];

macro_rules! numpy {
    ($name:literal) => {
        &include_bytes!(concat!("npy/", $name, ".npy"))[..]
    };
}

fn file_of(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("it's a \"field\".npy");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn load<T: NpyElement, const R: usize, L: Layout>(device: &Device, bytes: &[u8]) -> Result<Array<T, R, L>> {
    let (_folder, path) = file_of(bytes);
    Array::load_npy(device, path)
}

fn cube([i, j, k]: [usize; 3]) -> f64 {
    (12 * i + 4 * j + k) as f64 - 5.0
}

fn reads_what_numpy_wrote(device: &Device) -> Result<()> {
    let in_c = Array::from_fn(device, [2, 3, 4], |index| cube(index) / 4.0)?.to_vec()?;
    let in_fortran = Array::from_fn(device, [4, 3, 2], |[k, j, i]| cube([i, j, k]) / 4.0)?.to_vec()?;
    for file in [numpy!("c_f64"), numpy!("fortran_f64"), numpy!("big_endian_f64"), numpy!("version_2_f64")] {
        let array = load::<f64, 3, RowMajor>(device, file)?;
        assert_eq!((array.shape(), array.to_vec()?), ([2, 3, 4], in_c.clone()));
        assert_eq!(load::<f64, 3, Strided>(device, file)?.to_vec()?, in_c);
        let array = load::<f64, 3, ColumnMajor>(device, file)?;
        assert_eq!((array.shape(), array.to_vec()?), ([2, 3, 4], in_fortran.clone()));
    }
    assert_eq!(load::<i16, 3, RowMajor>(device, numpy!("c_i16"))?.to_vec()?, Vec::from_iter(-5..19));
    assert_eq!(load::<u8, 1, ColumnMajor>(device, numpy!("u8"))?.to_vec()?, [0, 7, 255]);
    assert_eq!(load::<f32, 2, ColumnMajor>(device, numpy!("empty_f32"))?.shape(), [3, 0]);
    for file in [numpy!("complex"), numpy!("big_endian_complex")] {
        let expected = [Complex::new(1.0, 2.0), Complex::new(0.0, -3.5)];
        assert_eq!(load::<Complex<f64>, 1, RowMajor>(device, file)?.to_vec()?, expected);
    }
    Ok(())
}

/// The header without its optional spaces and commas, and the elements.
fn contents(file: &[u8]) -> (String, &[u8]) {
    let (header, elements) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
    (String::from_utf8_lossy(header).replace(' ', "").replace(",)", ")"), elements)
}

fn writes_what_numpy_writes(device: &Device) -> Result<()> {
    let temporary = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("WARPWEFT_NPY_FOLDER").map_or(temporary.path().into(), PathBuf::from);
    macro_rules! saved_again {
        ($($name:literal: $element:ty, $rank:literal, $layout:ty;)*) => {$(
            let path = folder.join(concat!($name, ".npy"));
            load::<$element, $rank, $layout>(device, numpy!($name))?.save_npy(&path)?;
            assert_eq!(contents(&fs::read(path).unwrap()), contents(numpy!($name)));
        )*};
    }
    saved_again! {
        "c_f64": f64, 3, RowMajor;
        "fortran_f64": f64, 3, ColumnMajor;
        "c_i16": i16, 3, RowMajor;
        "complex": Complex<f64>, 1, RowMajor;
        "u8": u8, 1, RowMajor;
        "empty_f32": f32, 2, RowMajor;
    }
    Ok(())
}

fn views_are_saved_without_gaps(device: &Device) -> Result<()> {
    let (_folder, path) = file_of(b"old");
    let array = Array::from_fn(device, [1..=3, 1..=4], |[i, j]: [i32; 2]| 10 * i + j)?;
    array.view().slice_strided::<usize>((2..4, Step(1..5, 2)))?.transposed().save_npy(&path)?;
    assert_eq!(Array::<i32, 2>::load_npy(device, &path)?.to_vec()?, [21, 31, 23, 33]);
    Ok(())
}

fn wrong_types_name_the_file(device: &Device) -> Result<()> {
    let file = numpy!("c_f64");
    assert_error!(load::<f32, 3, RowMajor>(device, file), Error::File { .. }, "\"field\".npy", "<f8", "f32");
    assert_error!(load::<i64, 3, RowMajor>(device, file), Error::File { .. }, "<f8", "<i8");
    assert_error!(load::<f64, 2, RowMajor>(device, file), Error::File { .. }, "\"field\".npy", "rank 3");
    assert_error!(load::<f64, 1, RowMajor>(device, numpy!("records")), Error::File { .. }, "plain numbers");
    assert_error!(load::<f64, 1, RowMajor>(device, b"1, 2, 3"), Error::File { .. }, "not a .npy file");
    assert_error!(Array::<f64, 1>::load_npy(device, "absent.npy"), Error::Io { .. }, "absent.npy");
    assert_error!(Array::<f64, 1>::load_npy(device, "."), Error::Io { .. }, "not a regular file");
    Ok(())
}

fn lying_headers_are_refused(device: &Device) -> Result<()> {
    let nested = format!("{}1{}", "(".repeat(200), ")".repeat(200));
    for (shape, words) in [
        ("(1000000, 1000000)", "needs 8000000000000 bytes, and it holds 16"),
        ("(1, 1)", "needs 8 bytes"),
        ("(4294967296, 4294967296)", "no array has the shape"),
        ("(0xffffffffffff, 0xffffffffffff)", "no array has the shape"),
        ("(-1, -2)", "no array has the shape"),
        (&nested, "plain numbers"),
    ] {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n");
        let file =
            [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &[0; 16]];
        assert_error!(load::<f64, 2, RowMajor>(device, &file.concat()), Error::File { .. }, words);
    }
    let endless = b"\x93NUMPY\x02\x00\xff\xff\xff\xff{";
    assert_error!(load::<f64, 2, RowMajor>(device, endless), Error::File { .. }, "4294967295 bytes long");
    Ok(())
}

fn damaged_files_never_panic(device: &Device) -> Result<()> {
    let file = numpy!("c_i16");
    for len in 0..file.len() {
        assert_error!(load::<i16, 3, RowMajor>(device, &file[..len]), Error::File { .. });
    }
    for (at, byte) in (0..80).flat_map(|at| b"\0'9(,\xff".map(|byte| (at, byte))) {
        let mut damaged = file.to_vec();
        damaged[at] = byte;
        match load::<i16, 3, RowMajor>(device, &damaged) {
            Ok(array) => assert_eq!(array.shape(), [2, 3, 4]),
            failed => assert_error!(failed, Error::File { .. }),
        }
    }
    Ok(())
}

fn failed_saves_change_nothing(device: &Device) -> Result<()> {
    let (folder, path) = file_of(b"old");
    let array = Array::filled(device, 3, 1.0)?;
    for bad in
        [&path.join("below a file.npy"), &folder.path().join("absent/x.npy"), folder.path(), Path::new("")]
    {
        assert_error!(array.save_npy(bad), Error::Io { .. }, &*bad.to_string_lossy());
    }
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    Ok(())
}

/// A version 1 file with this dtype and shape.
fn file_with(dtype: &str, shape: &str, elements: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), elements].concat()
}

fn other_spellings_and_exact_conversions(device: &Device) -> Result<()> {
    for (dtype, shape) in [("<u1", "(2, 3)"), ("|u1", "(2L, 3L)"), ("|b1", "(2, 3)")] {
        let mask = load::<u8, 2, RowMajor>(device, &file_with(dtype, shape, &[0, 1, 1, 0, 0, 1]))?;
        assert_eq!((mask.shape(), mask.to_vec()?), ([2, 3], vec![0, 1, 1, 0, 0, 1]));
    }
    let converted = |bytes: &[u8]| {
        let (_folder, path) = file_of(bytes);
        Array::<f64, 1>::load_npy_converted(device, path)?.to_vec()
    };
    for (dtype, shape, elements) in [
        ("<i8", "(2,)", bytemuck::cast_slice(&[3_i64, -2])),
        ("<f4", "(2, 1)", bytemuck::cast_slice(&[3.0_f32, -2.0])),
        ("<f2", "(1, 2)", bytemuck::cast_slice(&[0x4200_u16, 0xc000])),
    ] {
        assert_eq!(converted(&file_with(dtype, shape, elements))?, [3.0, -2.0], "{dtype}");
    }
    let odd = file_with("<i8", "(1,)", &((1_i64 << 53) + 1).to_le_bytes());
    assert_error!(converted(&odd), Error::File { .. }, "not exactly");
    assert_error!(converted(b"PK\x03\x04 and so on"), Error::File { .. }, ".npz", "unzip");
    assert_error!(converted(b"BZh91AY&SY and so on"), Error::File { .. }, ".bz2", "decompress");
    Ok(())
}
