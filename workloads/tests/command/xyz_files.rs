//! The XYZ reader, called directly so that many thousands of files take a moment.

#[allow(dead_code, reason = "the rest is tested through the command")]
#[path = "../../src/xyz/mod.rs"]
mod xyz;

use warpweft_kernels::Philox;

const PLAIN: &str = "2\ncell: 10 11 12\nAr 0.5 -1 2e1\nKr 3 4 5\n";
const EXTENDED: &str = "2\nLattice=\"10 0 0 0 11 0 0 0 12\" Properties=id:I:1:forces:R:3:pos:R:3:species:S:1 pbc=\"T T T\"\n\
                        1 9 9 9 0.5 -1 20 Ar\n2 9 9 9 3 4 5 Kr\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<xyz::Frame, String> {
    xyz::read_from(bytes.as_ref(), "f.xyz", None).map_err(|error| format!("{error:#}"))
}

fn with_comment(comment: &str) -> String {
    PLAIN.replace("cell: 10 11 12", comment)
}

#[test]
fn files_as_people_save_them_give_the_same_atoms() {
    let texts = [
        PLAIN.into(),
        EXTENDED.into(),
        EXTENDED.replace("Lattice=", "lattice = ").replace("pos:", "POS:"),
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(' ', " \t ").replace('\n', "  \n  "),
        PLAIN.replace(' ', "\u{a0}"),
        PLAIN.trim_end().into(),
        format!("\u{feff}{PLAIN}"),
        format!("\n# by hand\n{PLAIN}\n\n"),
        PLAIN.replace("2e1\n", "+0.2D+02 # the first\n\n"),
        PLAIN.replace("2e1\n", "20 0.1\n").replace(" 5\n", " 5 0.2\n"),
        PLAIN.replacen('2', "2 atoms", 1),
        format!("1\n\nHe 7 7 7\n\n{EXTENDED}"),
        with_comment("Anna's run, t = 5: Cell: 10.0, 11.0, 12.0 (relaxed)"),
        with_comment("cell: 10 11 12 90 90.0 90"),
        with_comment(r#"note="a \"Lattice=1\" cell: 1 1 1" Lattice='10 0 0 6e-16 11 0 0 0 12'"#),
        with_comment("Lattice=[[10, 0, 0], [0, 11, 0], [0, 0, 12]] pbc=[True, True, True]"),
    ];
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = [b"2\n\xc5ngstr\xf6m ", &PLAIN.as_bytes()[2..]].concat();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin]) {
        let text = String::from_utf8_lossy(&bytes);
        let frame = read(&bytes).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(frame.positions, [[0.5, -1.0, 20.0], [3.0, 4.0, 5.0]], "{text}");
        assert_eq!(frame.species, ["Ar", "Kr"], "{text}");
        assert_eq!(frame.sides, Some([10.0, 11.0, 12.0]), "{text}");
    }
}

#[test]
fn a_cell_that_does_not_repeat_is_no_box() {
    for comment in
        ["", "unit cell: fcc", r#"Lattice="0 0 0 0 0 0 0 0 0""#, r#"pbc="T T F" Lattice="9 0 0 0 9 0 0 0 9""#]
    {
        assert_eq!(read(with_comment(comment)).unwrap().sides, None, "{comment}");
    }
}

#[test]
fn errors_give_the_line_and_the_cause() {
    for (text, line, words) in [
        (String::new(), 1, "empty"),
        ("2\n".into(), 1, "before the comment"),
        ("2\ntitle\n".into(), 2, "after 0 of 2 atoms"),
        ("0\n\n".into(), 1, "from 1 to"),
        (PLAIN.replacen('2', "1000000000000", 1), 1, "not `1000000000000`"),
        (PLAIN.replacen('2', "2000000000", 1), 4, "after 2 of 2000000000 atoms"),
        (PLAIN.replacen('2', "-2", 1), 1, "the number of atoms"),
        (PLAIN.replacen('2', "1", 1).replace("Kr", "36"), 4, "after 1 atoms"),
        (PLAIN.replacen('2', "3", 1) + PLAIN, 5, "4 columns for atom 3 of 3"),
        (PLAIN.replace("0.5", "0,5").replace('\n', "\r\n"), 3, "`0,5`"),
        (PLAIN.replace(" 4 ", " nan "), 4, "`nan`"),
        (PLAIN.replace(" 4 ", " 1e300 "), 4, "`1e300`"),
        (PLAIN.replace(" 4 ", " "), 4, "found 3"),
        (PLAIN.replace("2e1", "2e1 0.1"), 4, "expected 5 columns"),
        (EXTENDED.replace(" Kr", ""), 4, "expected 8 columns"),
        (EXTENDED.replace("pos:", "place:"), 2, "no pos"),
        (EXTENDED.replace("pos:R:3", "pos:R:2"), 2, "3 columns"),
        (EXTENDED.replace("id:I:1", "id:I:99999999999999999999"), 2, "name:type:columns"),
        (EXTENDED.replace("0 11 0", "5 11 0"), 2, "not orthogonal"),
        (EXTENDED.replace("0 0 12", "0 12"), 2, "nine numbers"),
        (with_comment("cell: 10 11 12 90 90 120"), 2, "not orthogonal"),
        (with_comment("cell: 10 11"), 2, "three lengths"),
        (with_comment("cell: 10,5 11,5 12,5"), 2, "three lengths"),
        (with_comment("cell: 10 -11 12"), 2, "each must be"),
        (with_comment("cell: 10 11 12 Lattice=\"9 0 0 0 9 0 0 0 9\""), 2, "two different cells"),
    ] {
        let error = read(&text).err().unwrap_or_else(|| panic!("no error for {text}"));
        assert!(
            error.starts_with(&format!("f.xyz, line {line}: ")) && error.contains(words),
            "{text}: {error}"
        );
    }
}

#[test]
fn a_line_without_end_is_refused() {
    let error = xyz::read_from(std::io::repeat(0), "zeros", None).err().unwrap();
    assert!(format!("{error:#}").contains("not an XYZ file"));
}

#[test]
fn mutated_files_are_read_whole_or_refused_with_a_line() {
    let pieces =
        ["\n", "\r", " ", "\"", "=", ":", "[", "\\", "#", "-", "é", "9999999999", "e999", "nan", "cell:"];
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..30_000 {
        let mut random = Philox::new(seed, 0);
        let mut below = |limit: usize| random.below(limit as u32) as usize;
        let mut bytes = [PLAIN, EXTENDED][below(2)].repeat(1 + below(2)).into_bytes();
        for _ in 0..=below(4) {
            let start = below(bytes.len() + 1);
            let span = start..bytes.len().min(start + [0, 1, 5, 500][below(4)]);
            let new = match below(4) {
                0 => Vec::new(),
                1 => vec![below(256) as u8],
                2 => bytes[span.clone()].repeat(2),
                _ => pieces[below(pieces.len())].into(),
            };
            bytes.splice(span, new);
        }
        match read(&bytes) {
            Ok(frame) => {
                accepted += 1;
                assert!(
                    !frame.positions.is_empty() && frame.positions.len() == frame.species.len(),
                    "{seed}"
                );
                assert!(
                    frame.positions.iter().chain(&frame.sides).flatten().all(|x| x.is_finite()),
                    "{seed}"
                );
            }
            Err(error) => {
                refused += 1;
                assert!(error.starts_with("f.xyz, line "), "{seed}: {error}");
            }
        }
    }
    assert!(accepted > 1000 && refused > 1000, "{accepted} and {refused}");
}
