//! Matrix Market files that must be refused, quickly and with their line.

use super::mtx::{KINDS, csr, dense, gzip, mtx, with_file};
use warpweft::{Array, Csr, Device, DeviceKind, Error, Result};
use warpweft_conformance::Random;

cases![
    bad_files_name_their_line on DeviceKind::Cpu,
    huge_claims_allocate_nothing,
    lines_are_counted_across_chunks on DeviceKind::Cpu,
    values_must_fit_the_type on DeviceKind::Cpu,
    damaged_gzip_is_refused on DeviceKind::Cpu,
    paths_that_fail_are_named on DeviceKind::Cpu,
    mutated_files_never_panic on DeviceKind::Cpu,
];

fn refused_at(device: &Device, file: impl AsRef<[u8]>, line: usize, words: &str) {
    let place = &format!("\"matrix\".mtx:{line}: ");
    assert_error!(csr(device, &file), Error::File { .. }, place, words);
    assert_error!(dense(device, &file), Error::File { .. }, place, words);
}

fn bad_files_name_their_line(device: &Device) -> Result<()> {
    for (text, line, words) in [
        ("coordinate complex general;1 1 1;1 1 1 0", 1, "is complex"),
        ("array Complex hermitian;1 1;1 0", 1, "is complex"),
        ("array pattern general;1 1", 1, "cannot be a pattern"),
        ("sparse real general", 1, "format is `sparse`"),
        ("coordinate real", 1, "symmetry is missing"),
        ("coordinate real general 2 2 0", 1, "unexpected `2`"),
        ("coordinate real general;% only this", 2, "ends before its line of sizes"),
        ("coordinate real general;2 2", 2, "lacks the number of entries"),
        ("coordinate real general;2 -2 1", 2, "columns, found `-2`"),
        ("array real general;2 2 4", 2, "unexpected `4`"),
        ("coordinate real symmetric;2 3 0", 2, "2 × 3"),
        ("coordinate real general;2 2 3", 2, "ends after 0 of the 3"),
        ("array real symmetric;2 2;1;2", 4, "ends after 2 of the 3"),
        ("coordinate real general;2 2 1;1 1 1;;2 2 1;x", 5, "more entries than the 1"),
        ("array real general;1 1;1;2", 4, "more entries than the 1"),
        ("coordinate real general;2 2 1;0 1 1.000000", 3, "counts from 1"),
        ("coordinate real general;2 2 1;1 3 1.000000", 3, "column 3 is outside"),
        ("coordinate real general;2 2 1;4294967297 1 1", 3, "row 4294967297 is outside"),
        ("coordinate real general;2 2 1;1.5 1 1.00000", 3, "found `1.5`"),
        ("coordinate real general;2 2 2;1;1 1 1", 3, "lacks its column"),
        ("coordinate real general;2 2 2;1 1;1 1 1", 3, "lacks its value"),
        ("coordinate real general;2 2 1;1 1 1,5", 3, "decimal point"),
        ("coordinate real general;2 2 1;1 1 1.5e", 3, "`1.5e`"),
        ("coordinate real general;2 2 1;1 1 --1", 3, "`--1`"),
        ("coordinate real general;2 2 1;1 1 1e999", 3, "`1e999`"),
        ("coordinate real general;2 2 1;1 1 \x1b[2J", 3, "\\u{1b}"),
        ("coordinate real general;2 2 1;1 1 1 0", 3, "unexpected `0`"),
        ("coordinate pattern general;2 2 1;1 1 5", 3, "unexpected `5`"),
        ("array real general;2 1;1 2", 3, "one value on each line"),
        ("coordinate real skew-symmetric;2 2 1;2 2 4", 3, "diagonal"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            refused_at(device, mtx(text).replace('\n', end), line, words);
        }
    }
    refused_at(device, mtx("array real general;1 1;1").replace(' ', "\u{a0}"), 1, "\\u{a0}matrix");
    refused_at(device, "", 1, "without a Matrix Market banner");
    refused_at(device, "\n2 2 1\n1 1 1\n", 2, "not a Matrix Market file");
    refused_at(device, vec![0; 17 << 20], 1, "longer than 16 MiB");
    let vector =
        with_file(mtx("array real general;2 2;1;2;3;4"), |path| Array::<f64, 1>::load_mtx(device, path));
    assert_error!(vector, Error::File { line: Some(2), .. }, "not a vector");
    Ok(())
}

/// Any allocation of the size claimed would be `OutOfMemory`, or take minutes to clear.
fn huge_claims_allocate_nothing(device: &Device) -> Result<()> {
    for (text, line, words) in [
        ("coordinate real general;9 9 1000000000000;1 1 1", 2, "1000000000000 entries"),
        ("coordinate real general;1000000000000 1000000000000 1;1 1 1", 2, "1000000000000 rows"),
        ("coordinate real general;2000000000 2000000 1;1 1 1", 2, "too large for only 1 entries"),
        ("coordinate real symmetric;1000000000 1000000000 2000000000;2 1 1", 3, "ends after 1 of"),
        ("array real general;1000000 1000000;1;2", 4, "2 of the 1000000000000"),
    ] {
        refused_at(device, mtx(text), line, words);
        refused_at(device, gzip(mtx(text)), line, words);
    }
    assert_error!(
        dense(device, mtx("coordinate real general;900000 900000 1;1 1 1")),
        Error::File { .. },
        "too large"
    );
    assert_error!(
        dense(device, mtx("array real general;2147483647 2147483647")),
        Error::File { .. },
        "address"
    );
    Ok(())
}

fn lines_are_counted_across_chunks(device: &Device) -> Result<()> {
    // Lines of seven bytes and each of seven paddings, so that some chunk ends inside a CRLF.
    for padding in 0..7 {
        let file = |entries: usize, last: &str| {
            let header = mtx(&format!("coordinate real general;{}1 1 {entries}", " ".repeat(padding)));
            format!("{header}{}{last}", "1 1 1\r\n".repeat(100_000))
        };
        assert_error!(csr(device, file(100_001, "1 1 x")), Error::File { line: Some(100_003), .. }, "`x`");
        assert_error!(csr(device, file(90_000, "x")), Error::File { line: Some(90_003), .. }, "more entries");
    }
    Ok(())
}

fn values_must_fit_the_type(device: &Device) -> Result<()> {
    for (text, words) in [
        ("coordinate real general;1 1 1;1 1 1", "cannot be read as i32"),
        ("coordinate integer general;1 1 1;1 1 2147483648", "`2147483648`"),
        ("coordinate integer general;1 1 1;1 1 1.5", "`1.5`"),
        ("array integer skew-symmetric;2 2;-2147483648", "minus -2147483648"),
        ("coordinate integer general;1 2 2;1 2 2147483647;1 2 1", "row 1, column 2 overflows i32"),
    ] {
        assert_error!(
            with_file(mtx(text), |path| Csr::<i32>::load_mtx(device, path)),
            Error::File { .. },
            words
        );
    }
    let single =
        with_file(mtx("array real general;1 1;1e39"), |path| Array::<f32, 1>::load_mtx(device, path));
    assert_error!(single, Error::File { line: Some(3), .. }, "f32");
    assert_error!(
        csr(device, mtx("coordinate real general;1 1 2;1 1 1e308;1 1 1e308")),
        Error::File { .. },
        "overflows"
    );
    Ok(())
}

fn damaged_gzip_is_refused(device: &Device) -> Result<()> {
    let mut whole = gzip(mtx("coordinate real general;2 2 2;1 1 1.25;2 2 3.125"));
    for len in 2..whole.len() {
        assert_error!(csr(device, &whole[..len]), Error::File { line: Some(_), .. }, "gzip data ends early");
    }
    let checksum = whole.len() - 8;
    whole[checksum] ^= 1;
    assert_error!(csr(device, &whole), Error::File { .. }, "gzip data is damaged");
    Ok(())
}

fn paths_that_fail_are_named(device: &Device) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent/a.mtx");
    assert_error!(Csr::<f64>::load_mtx(device, &absent), Error::Io { .. }, "cannot read", "a.mtx");
    assert_error!(Csr::<f64>::load_mtx(device, folder.path()), Error::Io { .. }, "cannot read");
    assert_error!(
        Array::filled(device, 1, 1.0)?.save_mtx(&absent),
        Error::Io { .. },
        "cannot write",
        "a.mtx"
    );
    Ok(())
}

fn mutated_files_never_panic(device: &Device) -> Result<()> {
    const PIECES: &[&str] =
        &["0", "1", "7", "-", ".", "e", "D", " ", "\n", "\r", "%", "nan", "é", "2147483647"];
    let mut random = Random(8);
    let (mut read, mut refused) = (0, 0);
    for round in 0..3000 {
        let text = mtx(KINDS[random.below(KINDS.len())].0);
        // Most damage to the banner ends the same way, so most rounds spare it.
        let spared = if round % 8 < 2 { 0 } else { text.find('\n').unwrap() };
        let mut file = if round % 8 == 0 { gzip(text) } else { text.into_bytes() };
        for _ in 0..=random.below(3) {
            let at = spared + random.below(file.len() - spared + 1);
            let end = file.len().min(at + random.below(3));
            match random.below(8) {
                0 => file.truncate(at),
                1 => drop(file.splice(at..end, [random.bits() as u8])),
                2 => file.extend_from_within(at..),
                _ => drop(file.splice(at..end, PIECES[random.below(PIECES.len())].bytes())),
            }
        }
        match with_file(&file, |path| {
            (Csr::<f64>::load_mtx(device, path), Array::<f64, 2>::load_mtx(device, path))
        }) {
            (Ok(sparse), dense) => {
                let parts = sparse.to_parts()?;
                Csr::from_parts(device, sparse.shape(), &parts.offsets, &parts.indices, &parts.values)?;
                assert!(dense.is_err() || dense?.shape() == sparse.shape());
                read += 1;
            }
            (Err(Error::File { .. }), _) => refused += 1,
            (Err(other), _) => panic!("{other} for {}", file.escape_ascii()),
        }
    }
    assert!(read > 100 && refused > 100, "{read} were read and {refused} refused");
    Ok(())
}
