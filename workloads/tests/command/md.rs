//! Molecular dynamics, beside closed forms and a sum over all pairs.

#[path = "../../src/md/all_pairs.rs"]
mod all_pairs;

use super::{result, run_in};
use serde_json::Value;
use std::fs;
use std::process::{Command, Stdio};
use warpweft_kernels::Philox;

type Vector = [f64; 3];

/// A folder with these atoms in `in.xyz`.
fn folder_with(sides: Vector, positions: &[Vector]) -> tempfile::TempDir {
    let (folder, [a, b, c]) = (tempfile::tempdir().unwrap(), sides);
    let atoms: String = positions.iter().map(|[x, y, z]| format!("Kr {x} {y} {z}\n")).collect();
    fs::write(folder.path().join("in.xyz"), format!("{}\ncell: {a} {b} {c}\n{atoms}", positions.len()))
        .unwrap();
    folder
}

fn result_in(folder: &tempfile::TempDir, arguments: &str) -> Value {
    let (status, printed, said) = run_in(folder.path(), &format!("md {arguments} --json"));
    assert_eq!(status, Some(0), "{arguments}: {said}");
    serde_json::from_str::<Value>(&printed).unwrap()["result"].take()
}

fn error_in(folder: &tempfile::TempDir, arguments: &str) -> String {
    let (status, printed, said) = run_in(folder.path(), &format!("md {arguments}"));
    assert!(status == Some(1) && printed.is_empty(), "{arguments}: {status:?} {printed} {said}");
    said
}

#[track_caller]
fn assert_close(got: &Value, expected: f64, tolerance: f64) {
    assert!((got.as_f64().unwrap() - expected).abs() <= tolerance * expected.abs(), "{got}, not {expected}");
}

/// A block of atoms about `spacing` apart, around the origin.
fn block([a, b, c]: [usize; 3], spacing: f64) -> Vec<Vector> {
    let mut random = Philox::new(7, 0);
    let mut place = |i, count| spacing * (i as f64 - 0.5 * count as f64) + 0.15 * random.uniform::<f64>();
    (0..a * b * c).map(|i| [place(i % a, a), place(i / a % b, b), place(i / a / b, c)]).collect()
}

#[test]
fn lists_find_every_pair_once_in_any_box() {
    // Three atoms in four are moved out of the box, by whole sides.
    let scattered = |(i, position): (usize, Vector)| position.map(|x| x + 6.6 * ((i % 4) as f64 - 1.0) * 3.0);
    for (sides, positions, cutoff) in [
        ([4.4; 3], block([4; 3], 1.1), 2.2),
        ([6.6; 3], block([6; 3], 1.1).into_iter().enumerate().map(scattered).collect(), 2.5),
        ([5.5, 8.8, 15.4], block([5, 8, 14], 1.1), 2.5),
        ([1e3; 3], block([6; 3], 1.1), 2.5),
        // More cells along an axis than there are keys.
        ([2e7, 5.5, 30.0], block([12, 5, 3], 1.1), 2.5),
        // It contracts, so the rows must grow.
        ([40.0; 3], block([5; 3], 1.45), 1.9),
    ] {
        let (folder, at_rest) = (folder_with(sides, &positions), vec![[0.0; 3]; positions.len()]);
        let [energy, virial] = all_pairs::simulate((positions, at_rest), sides, cutoff, 0.005, 150);
        let got = result_in(&folder, &format!("--input in.xyz --cutoff {cutoff} --steps 150"));
        assert_close(&got["potential_energy"], energy, 1e-6);
        assert_close(&got["virial"], virial, 1e-5);
    }
}

#[test]
fn a_pair_across_the_wall_of_a_huge_box_has_the_textbook_energy() {
    let folder = folder_with([1e12; 3], &[[0.5, 0.0, 0.0], [1e12 - 1.5, 0.0, -1e12], [5e11, 3e11, 0.0]]);
    let got = result_in(&folder, "--input in.xyz --steps 0");
    assert_eq!(got["potential_energy"], 4.0 * (1.0 / 4096.0 - 1.0 / 64.0));
    assert_eq!(got["virial"], 48.0 / 4096.0 - 24.0 / 64.0);
    assert_eq!(result_in(&folder, "--input in.xyz --steps 0 --cutoff 1.9")["potential_energy"], 0.0);
}

#[test]
fn the_lattice_has_the_energy_of_its_shells() {
    let cube = (4.0_f64 / 0.8442).cbrt();
    let shell = |(count, number): (f64, f64)| {
        let sixth = (0.5 * number * cube * cube).powi(-3);
        0.5 * count * 4.0 * (sixth * sixth - sixth)
    };
    let each: f64 = [(12.0, 1.0), (6.0, 2.0), (24.0, 3.0), (12.0, 4.0)].map(shell).iter().sum();
    assert_close(&result("md --atoms 4000 --steps 0")["potential_energy"], 4000.0 * each, 1e-12);
    assert_eq!(result("md --atoms 1 --box 5,6,7 --temperature 1")["energy_drift"], 0.0);
}

#[test]
fn the_drift_falls_with_the_square_of_the_step() {
    // No pair of this cluster crosses the cutoff, where the force jumps.
    let folder = folder_with([40.0; 3], &block([4; 3], 1.1));
    let drift =
        |steps| result_in(&folder, &format!("--input in.xyz --cutoff 20 {steps}"))["energy_drift"].take();
    let coarse = drift("--steps 40").as_f64().unwrap();
    assert_close(&drift("--steps 160 --dt 0.00125"), coarse / 16.0, 0.05);
}

#[test]
fn a_liquid_keeps_its_energy() {
    let drift = result("md --atoms 500 --temperature 1.44 --steps 1000")["energy_drift"].as_f64().unwrap();
    assert!(drift < 2e-4, "{drift}");
}

#[test]
fn every_device_gives_the_same_bits() {
    let on = |device| result(&format!("md --atoms 700 --temperature 4 --steps 20 --device {device}"));
    assert_eq!(on("emulated"), on("cpu"));
    assert_eq!(on("auto"), on("cpu"));
}

#[test]
fn a_trajectory_keeps_the_order_of_the_input_and_reads_back() {
    let positions = block([6; 3], 1.1);
    let folder = folder_with([6.6; 3], &positions);
    let run = "--input in.xyz --temperature 2";
    let last = result_in(&folder, &format!("{run} --steps 50 --every 20 --output out.xyz"));
    assert_eq!(last, result_in(&folder, &format!("{run} --steps 50 --output out.npy")));

    let text = fs::read_to_string(folder.path().join("out.xyz")).unwrap();
    let steps: Vec<_> = text.split_whitespace().filter(|word| word.starts_with("step=")).collect();
    assert_eq!(steps, ["step=0", "step=20", "step=40", "step=50"]);
    let numbers = |line: &str| line["Kr ".len()..].split(' ').map(|x| x.parse().unwrap()).collect();
    let atoms: Vec<Vec<f64>> = text.lines().filter(|line| line.starts_with("Kr ")).map(numbers).collect();
    assert!(atoms.iter().zip(&positions).all(|(atom, position)| atom[..3] == *position));
    let squares: f64 = atoms[..216].iter().flat_map(|atom| &atom[3..]).map(|v| v * v).sum();
    assert!((squares / (3.0 * 215.0) - 2.0).abs() < 1e-12, "the temperature");
    assert!(atoms[3 * 216..].iter().map(|atom| atom[3]).sum::<f64>().abs() < 1e-10, "the momentum");
    let saved = warpweft::Array::<f64, 2>::load_npy(&warpweft::Device::cpu(), folder.path().join("out.npy"));
    assert!(saved.unwrap().to_vec().unwrap().iter().eq(atoms[3 * 216..].iter().flat_map(|atom| &atom[..3])));

    let energy = |arguments| result_in(&folder, arguments)["potential_energy"].take();
    assert_close(&energy("--input out.xyz --steps 0"), last["potential_energy"].as_f64().unwrap(), 1e-12);
    assert_eq!(energy("--input out.xyz --frame 0 --steps 0"), energy("--input in.xyz --steps 0"));
}

#[test]
fn overlapping_atoms_are_named_by_their_lines() {
    let folder = folder_with([10.0; 3], &[[0.05, 1.0, 1.0], [5.0; 3], [9.95, 1.0, 11.0]]);
    assert!(
        error_in(&folder, "--input in.xyz --steps 0").contains("in.xyz, lines 3 and 5: two atoms overlap")
    );
    // Comparing these pair by pair would take minutes.
    assert!(
        error_in(&folder_with([10.0; 3], &vec![[1.0; 3]; 300_000]), "--input in.xyz").contains("overlap")
    );
}

#[test]
fn a_blow_up_is_an_error_and_leaves_the_old_file() {
    let folder = folder_with([10.0; 3], &[[0.0; 3], [0.4, 0.0, 0.0]]);
    fs::write(folder.path().join("out.xyz"), "old").unwrap();
    for run in
        ["--input in.xyz --steps 1", "--atoms 500 --temperature 2 --dt 0.1", "--atoms 500 --temperature 1e12"]
    {
        let said = error_in(&folder, &format!("{run} --output out.xyz"));
        assert!(said.contains("blew up") && said.contains("--dt") && said.contains("out.partial"), "{said}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("out.xyz")).unwrap(), "old");
    result_in(&folder, "--input out.partial-3.xyz --steps 0");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}

#[test]
fn bad_options_name_their_cause() {
    let folder = folder_with([10.0; 3], &[[0.0; 3]]);
    fs::write(folder.path().join("bare.xyz"), "1\nargon\nAr 0 0 0\n").unwrap();
    assert_eq!(result_in(&folder, "--input bare.xyz --box 5 6 7")["virial"], 0.0);
    for (arguments, expected_status, words) in [
        ("--input in.xyz --cutoff 5.01", 1, "more than half the box, 10 × 10 × 10"),
        ("--input in.xyz --box 10,4,10", 1, "more than half the box, 10 × 4 × 10"),
        ("--input bare.xyz", 1, "bare.xyz, line 2: no periodic box; give --box"),
        ("--input absent.xyz", 1, "absent.xyz"),
        ("--input in.xyz --frame 1", 1, "no frame 1"),
        ("--input in.xyz --atoms 5", 2, "--atoms"),
        ("--frame 0", 2, "--input"),
        ("--atoms 0", 2, "--atoms"),
        ("--atoms 1000000000000", 2, "--atoms"),
        ("--box 9,9", 2, "one side or three"),
        ("--box inf", 2, "--box"),
        ("--cutoff nan", 2, "--cutoff"),
        ("--dt 0", 2, "--dt"),
        ("--temperature=-1", 2, "--temperature"),
        ("--every 0", 2, "--every"),
        ("--output out.png", 2, ".xyz"),
    ] {
        let (status, _, said) = run_in(folder.path(), &format!("md {arguments}"));
        assert!(status == Some(expected_status) && said.contains(words), "{arguments}: {status:?} {said}");
    }
}

#[test]
fn a_run_continues_from_its_own_output_unless_it_is_heated_again() {
    let (folder, start) = (tempfile::tempdir().unwrap(), "--atoms 500 --temperature 1.44");
    let whole = result_in(&folder, &format!("{start} --steps 40"))["potential_energy"].as_f64().unwrap();
    result_in(&folder, &format!("{start} --steps 20 --output half.xyz"));
    assert_close(&result_in(&folder, "--input half.xyz --steps 20")["potential_energy"], whole, 1e-9);
    let from_rest = result_in(&folder, "--input half.xyz --steps 20 --temperature 0");
    assert!((from_rest["potential_energy"].as_f64().unwrap() / whole - 1.0).abs() > 1e-3);
}

#[test]
fn an_interrupted_run_keeps_its_frames_and_the_old_file() {
    for signal in ["-INT", "-TERM"] {
        let folder = tempfile::tempdir().unwrap();
        let (old, partial) = (folder.path().join("t.xyz"), folder.path().join("t.partial.xyz"));
        fs::write(&old, "old").unwrap();
        let mut md = Command::new(env!("CARGO_BIN_EXE_warpweft"));
        md.args("md --atoms 256 --steps 1000000000 --every 50 --output t.xyz".split(' '));
        let running = md.current_dir(&folder).stderr(Stdio::piped()).spawn().unwrap();
        let waits = (0..6000).map(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        waits.take_while(|()| partial.metadata().map_or(true, |file| file.len() < 50_000)).count();
        Command::new("sh").args(["-c", &format!("kill {signal} {}", running.id())]).status().unwrap();
        let said = String::from_utf8(running.wait_with_output().unwrap().stderr).unwrap();
        assert!(said.contains("frames so far are in") && said.contains("t.partial.xyz"), "{said}");
        assert_eq!(
            (fs::read_to_string(old).unwrap().as_str(), fs::read_dir(&folder).unwrap().count()),
            ("old", 2)
        );
        result_in(&folder, "--input t.partial.xyz --steps 0");
    }
}
