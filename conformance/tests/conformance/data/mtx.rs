//! Matrix Market files that must be read, and written.

use flate2::Compression;
use flate2::write::GzEncoder;
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;
use warpweft::{Array, ColumnMajor, Csc, Csr, Device, DeviceKind, Fortran, Result, Step};
use warpweft_conformance::Random;

cases![an_entry_and_its_mirror_image_are_ambiguous,
    every_format_field_and_symmetry,
    files_as_people_save_them on DeviceKind::Cpu,
    numbers_in_every_spelling on DeviceKind::Cpu,
    duplicates_are_summed_in_order on DeviceKind::Cpu,
    long_files_agree_with_a_map,
    long_arrays_keep_their_places,
    vectors_are_a_row_or_a_column,
    every_bit_comes_back,
    views_and_integers_are_written,
];

pub fn with_file<V>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> V) -> V {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("it's a \"matrix\".mtx");
    fs::write(&path, bytes).unwrap();
    read(&path)
}

pub fn csr(device: &Device, bytes: impl AsRef<[u8]>) -> Result<Csr<f64>> {
    with_file(bytes, |path| Csr::load_mtx(device, path))
}

pub fn dense(device: &Device, bytes: impl AsRef<[u8]>) -> Result<Array<f64, 2>> {
    with_file(bytes, |path| Array::load_mtx(device, path))
}

/// A file from the end of its banner on, with `;` for each line's end.
pub fn mtx(text: &str) -> String {
    format!("%%MatrixMarket matrix {}\n", text.replace(';', "\n"))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Small files of every kind, each with its elements by rows.
pub const KINDS: &[(&str, &[i32])] = &[
    ("coordinate real symmetric;2 2 2;1 1 2;2 1 5", &[2, 5, 5, 0]),
    ("coordinate real skew-symmetric;2 2 1;;2 1 3", &[0, -3, 3, 0]),
    ("coordinate real general;% a comment;2 3 3;2 3 -1.0;1 2 2e0;2 3 0.5D1", &[0, 2, 0, 0, 0, 4]),
    ("coordinate real symmetric;2 2 1;1 2 7", &[0, 7, 7, 0]),
    ("coordinate real hermitian;2 2 1;2 1 7", &[0, 7, 7, 0]),
    ("coordinate integer general;3 1 2;3 1 -4;1 1 9", &[9, 0, -4]),
    ("coordinate integer skew-symmetric;2 2 2;1 1 0;1 2 3", &[0, 3, -3, 0]),
    ("coordinate pattern general;2 2 3;1 2;2 2;1 2", &[0, 1, 0, 1]),
    ("coordinate pattern symmetric;2 2 3;2 1;1 2;2 1", &[0, 1, 1, 0]),
    ("coordinate pattern symmetric;2 2 2;2 1;2 2", &[0, 1, 1, 1]),
    ("coordinate real general;1 2 0", &[0, 0]),
    ("coordinate real general;0 0 0", &[]),
    ("array real general;2 3;1;2;3;0;5;6", &[1, 3, 5, 2, 0, 6]),
    ("array integer symmetric;3 3;1;2;3;4;5;6", &[1, 2, 3, 2, 4, 5, 3, 5, 6]),
    ("array real skew-symmetric;3 3;1;2;3", &[0, -1, -2, 1, 0, -3, 2, 3, 0]),
    ("array real skew-symmetric;1 1", &[0]),
    ("array real general;0 3", &[]),
    ("array real general;3 0", &[]),
];

fn every_format_field_and_symmetry(device: &Device) -> Result<()> {
    for (text, elements) in KINDS {
        let expected: Vec<_> = elements.iter().map(|&element| f64::from(element)).collect();
        with_file(mtx(text), |path| {
            assert_eq!(Csr::<f64>::load_mtx(device, path)?.to_dense()?.to_vec()?, expected, "{text}");
            assert_eq!(Csc::<f64>::load_mtx(device, path)?.to_dense()?.to_vec()?, expected, "{text}");
            let by_rows = Array::<f64, 2>::load_mtx(device, path)?;
            assert_eq!(by_rows.to_vec()?, expected, "{text}");
            let mut copy = Array::zeros(device, by_rows.shape())?;
            copy.copy_from(&Array::<f64, 2, ColumnMajor>::load_mtx(device, path)?)?;
            assert_eq!(copy.to_vec()?, expected, "{text}");
            Result::<()>::Ok(())
        })?;
    }
    assert_eq!(csr(device, mtx("coordinate real general;2 2 1;1 1 0"))?.nnz(), 1);
    assert_eq!(csr(device, mtx("array real general;2 1;0;3"))?.to_triplets()?, [(1, 0, 3.0)]);
    let wide = csr(device, mtx("coordinate real general;200000 2147483647 1;199999 2147483647 2"))?;
    assert_eq!(wide.to_triplets()?, [(199_998, 2_147_483_646, 2.0)]);
    Ok(())
}

fn files_as_people_save_them(device: &Device) -> Result<()> {
    for (text, _) in KINDS {
        let clean = mtx(text);
        let utf16 = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let (front, back) = clean.split_at(clean.len() - 3);
        let variants: [Vec<u8>; _] = [
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.replace('\n', "\r\r\n").into(),
            clean.replace('\n', " \t\n\n   ").into(),
            clean.replace('\n', "% note\n  %% 1 1 1\n").into(),
            clean.replace(' ', "\t").into(),
            clean.replace(' ', "   ").into(),
            clean.to_uppercase().into(),
            clean.to_lowercase().into(),
            clean.trim_end().into(),
            clean[1..].into(),
            format!("\u{feff}{clean}").into(),
            format!("\n% a title\n{clean}% {}", "long ".repeat(120_000)).into(),
            clean.split('\n').map(str::as_bytes).collect::<Vec<_>>().join(&b"\n% M\xfcller \xff\0\n"[..]),
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            gzip(format!("\u{feff}{clean}")),
            [gzip(front), gzip(back)].concat(),
        ];
        let expected = csr(device, &clean)?.to_parts()?;
        for (number, variant) in variants.iter().enumerate() {
            assert_eq!(csr(device, variant)?.to_parts()?, expected, "variant {number} of {text}");
        }
    }
    Ok(())
}

fn numbers_in_every_spelling(device: &Device) -> Result<()> {
    for (word, value) in [
        ("12.", 12.0),
        ("+.5", 0.5),
        ("-0", -0.0),
        ("1.5D+02", 150.0),
        ("-1.5d-2", -0.015),
        ("1.00000000000000000000000000000000000000000000D12", 1e12),
        ("0.25-300", 0.25e-300),
        ("1E5", 1e5),
        ("1e-400", 0.0),
        ("4.9406564584124654e-324", 5e-324),
        ("9007199254740993.00000000000000000001", 9007199254740994.0),
        ("-Infinity", f64::NEG_INFINITY),
        ("+INF", f64::INFINITY),
        ("NaN", f64::NAN),
    ] {
        // Words near the end of a file take a slower path.
        for padding in [0, 60] {
            let read = dense(device, mtx(&format!("array real general;1 1;{word}{:padding$}", "")))?;
            assert_eq!(read.get([0, 0])?.to_bits(), value.to_bits(), "{word}");
        }
    }
    let spelled = csr(device, mtx("coordinate real general;3e0 +3 2.0;000000000002 +1 1;3.000e+00 03 1"))?;
    assert_eq!(spelled.to_triplets()?, [(1, 0, 1.0), (2, 2, 1.0)]);
    // Rounding to f64 first would give 1.
    let once = with_file(mtx("array real general;1 1;1.00000005960464477539062501"), |path| {
        Array::<f32, 1>::load_mtx(device, path)
    })?;
    assert_eq!(once.to_vec()?, [1.0 + f32::EPSILON]);
    Ok(())
}

fn duplicates_are_summed_in_order(device: &Device) -> Result<()> {
    let file = mtx("coordinate real symmetric;2 2 5;2 1 1e16;2 1 1;2 2 -0;2 1 -1e16;2 1 3");
    assert_eq!(csr(device, &file)?.to_triplets()?, [(0, 1, 3.0), (1, 0, 3.0), (1, 1, 0.0)]);
    assert!(dense(device, &file)?.get([1, 1])?.is_sign_negative());
    Ok(())
}

/// Several chunks and several bands, with duplicates whose sum depends on their order.
fn long_files_agree_with_a_map(device: &Device) -> Result<()> {
    let mut random = Random(6);
    for (n, symmetry, sorted) in
        [(300, "general", false), (400_000, "symmetric", false), (5000, "general", true)]
    {
        let mut place = || random.below(n) >> random.below(3);
        let mut places: Vec<_> = (0..140_000).map(|_| (place(), place())).collect();
        if symmetry == "symmetric" {
            // A pair may be listed on either side of the diagonal, but not on both.
            places
                .iter_mut()
                .filter(|(i, j)| (i < j) == (*i + *j).is_multiple_of(2))
                .for_each(|(i, j)| std::mem::swap(i, j));
        }
        if sorted {
            places.sort();
            places.dedup();
        }
        let mut text = mtx(&format!("coordinate real {symmetry};{n} {n} {}", places.len()));
        let mut sums = BTreeMap::new();
        for (i, j) in places {
            let value = random.signed();
            write!(text, "{} {} {value:e}\r\n", i + 1, j + 1).unwrap();
            *sums.entry((i, j)).or_insert(0.0) += value;
            if symmetry == "symmetric" && i != j {
                *sums.entry((j, i)).or_insert(0.0) += value;
            }
        }
        let mut expected: Vec<_> = sums.into_iter().map(|((i, j), sum)| (i, j, sum)).collect();
        assert!(csr(device, &text)?.to_triplets()? == expected);
        expected.sort_by_key(|&(i, j, _)| (j, i));
        assert!(with_file(&text, |path| Csc::<f64>::load_mtx(device, path))?.to_triplets()? == expected);
    }
    Ok(())
}

fn long_arrays_keep_their_places(device: &Device) -> Result<()> {
    let n = 500;
    for (symmetry, below, mirror) in [("symmetric", 0, 1.0), ("skew-symmetric", 1, -1.0)] {
        let (mut text, mut expected) = (mtx(&format!("array real {symmetry};{n} {n}")), vec![0.0; n * n]);
        for (i, j) in (0..n).flat_map(|j| (j + below..n).map(move |i| (i, j))) {
            let value = (1000 * i + j) as f64 + 0.5;
            writeln!(text, "{value}").unwrap();
            (expected[j * n + i], expected[i * n + j]) = (mirror * value, value);
        }
        assert!(dense(device, &text)?.to_vec()? == expected);
        assert!(csr(device, &text)?.to_dense()?.to_vec()? == expected);
    }
    Ok(())
}

fn vectors_are_a_row_or_a_column(device: &Device) -> Result<()> {
    for text in [
        "array real general;3 1;0;0;4",
        "array real general;1 3;0;0;4",
        "coordinate real general;1 3 1;1 3 4",
    ] {
        let vector = with_file(mtx(text), |path| Array::<f64, 1>::load_mtx(device, path))?;
        assert_eq!(vector.to_vec()?, [0.0, 0.0, 4.0]);
    }
    Ok(())
}

fn every_bit_comes_back(device: &Device) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut random = Random(7);
    let special = [-0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN, f64::MAX, 5e-324];
    let mut bits = special.map(f64::to_bits).to_vec();
    // One pattern in 2048 is a NaN with a payload.
    bits.extend((special.len()..40_000).map(|_| random.bits()));
    let (doubles, singles) = (bytemuck::cast_slice::<_, f64>(&bits), bytemuck::cast_slice::<_, f32>(&bits));
    for name in ["a.mtx", "a.mtx.GZ"] {
        let path = folder.path().join(name);
        Array::from_slice(device, Fortran([100, 400]), doubles)?.save_mtx(&path)?;
        assert_eq!(fs::read(&path).unwrap().starts_with(b"%%"), name == "a.mtx");
        assert!(
            bytemuck::cast_slice::<_, u64>(&Array::<f64, 2, ColumnMajor>::load_mtx(device, &path)?.to_vec()?)
                == bits
        );
        Array::from_slice(device, singles.len(), singles)?.save_mtx(&path)?;
        assert!(bytemuck::cast_slice::<_, u64>(&Array::<f32, 1>::load_mtx(device, &path)?.to_vec()?) == bits);

        let triplets = doubles.iter().enumerate().map(|(at, &value)| (at % 100 * 2, at / 100 * 3 + 1, value));
        let matrix = Csc::from_triplets(device, [201, 1300], triplets)?;
        matrix.save_mtx(&path)?;
        let (saved, loaded) = (matrix.to_parts()?, Csc::<f64>::load_mtx(device, &path)?.to_parts()?);
        assert!((saved.offsets, saved.indices) == (loaded.offsets, loaded.indices));
        assert!(bytemuck::cast_slice::<_, u64>(&loaded.values) == bits);
    }
    Ok(())
}

fn views_and_integers_are_written(device: &Device) -> Result<()> {
    with_file("old", |path| {
        let grid = Array::from_fn(device, [2, 4], |[i, j]| (10 * i + j) as f64 + 0.5)?;
        grid.view().slice_strided::<usize>([Step(0..2, 1), Step(0..4, 3)])?.save_mtx(path)?;
        assert_eq!(fs::read_to_string(path).unwrap(), mtx("array real general;2 2;0.5;10.5;3.5;13.5"));

        let triplets = [(0, 2, i64::MIN), (2, 0, (1 << 53) + 1)];
        Csr::from_triplets(device, [4, 3], triplets)?.save_mtx(path)?;
        let expected = mtx("coordinate integer general;4 3 2;1 3 -9223372036854775808;3 1 9007199254740993");
        assert_eq!(fs::read_to_string(path).unwrap(), expected);
        assert_eq!(Csr::<i64>::load_mtx(device, path)?.to_triplets()?, triplets);
        Ok(())
    })
}

fn an_entry_and_its_mirror_image_are_ambiguous(device: &Device) -> Result<()> {
    for symmetry in ["symmetric", "skew-symmetric"] {
        let file = mtx(&format!("coordinate real {symmetry};3 3 3;1 2 5;3 1 1;2 1 5"));
        assert_error!(csr(device, &file), warpweft::Error::File { .. }, ".mtx:5: ", "(1, 2)", "(2, 1)");
        assert_error!(dense(device, &file), warpweft::Error::File { .. }, ".mtx:5: ");
    }
    Ok(())
}
