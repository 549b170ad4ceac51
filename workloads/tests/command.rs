//! The command as its users meet it.

#[path = "command/matrices.rs"]
mod matrices;
#[path = "command/md.rs"]
mod md;
#[path = "command/report.rs"]
mod report;
#[path = "command/xyz_files.rs"]
mod xyz_files;

use serde_json::{Value, json};
use std::process::Command;

/// The exit status, standard output and standard error of a run in a new folder.
fn run_in(folder: &std::path::Path, arguments: &str) -> (Option<i32>, String, String) {
    let done = Command::new(env!("CARGO_BIN_EXE_warpweft"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    (done.status.code(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

fn run(arguments: &str) -> (Option<i32>, String, String) {
    run_in(tempfile::tempdir().unwrap().path(), arguments)
}

fn result(arguments: &str) -> Value {
    let (status, printed, said) = run(&format!("{arguments} --json"));
    assert_eq!(status, Some(0), "{said}");
    serde_json::from_str::<Value>(&printed).unwrap()["result"].take()
}

#[test]
fn json_is_one_object_with_the_agreed_keys() {
    let (_, printed, said) = run("triad --n 3 --device cpu --json");
    let mut report: Value = serde_json::from_str(&printed).unwrap();
    assert!(report["seconds"].take().is_f64());
    assert_eq!(
        report,
        json!({ "workload": "triad", "device": "cpu", "compiler": null, "seconds": null, "result": { "sum": 8.25 } })
    );
    assert!(said.contains("kernels built by"), "{said}");
}

#[test]
fn the_smallest_sizes_work() {
    assert_eq!(result("triad --n 0"), json!({ "sum": 0.0 }));
    assert_eq!(result("laplace --n 1"), json!({ "iterations": 2, "max_change": 0.0 }));
    assert_eq!(result("laplace --n 9 --tolerance 0")["max_change"], 0.0);
    assert_eq!(result("floyd --n 1"), json!({ "mean_distance": 0.0, "unreachable": 0 }));
    assert_eq!(result("floyd --n 5 --neighbours 0"), json!({ "mean_distance": 0.0, "unreachable": 20 }));
    assert_eq!(
        result("floyd --n 4 --neighbours 9 --method loop"),
        json!({ "mean_distance": 0.75, "unreachable": 0 })
    );
}

#[test]
fn the_emulated_gpu_gives_the_cpus_bits() {
    for workload in [
        "laplace --n 20 --tolerance 0.1",
        "julia --n 70 --precision f32",
        "floyd --n 40 --method loop",
        "ann --layers 1100,9,3",
        "qmc --walkers 50 --steps 20",
    ] {
        assert_eq!(
            result(&format!("{workload} --device emulated")),
            result(&format!("{workload} --device cpu"))
        );
    }
}

#[test]
fn bad_input_names_its_cause() {
    for (arguments, expected_status, words) in [
        ("ann --layers 5", 2, "two sizes"),
        ("ann --layers 5,0", 2, "--layers"),
        ("qmc --walkers 1", 2, "--walkers"),
        ("qmc --alpha nan", 2, "1e-6"),
        ("laplace --n 0", 2, "--n"),
        ("laplace --tolerance=-1", 2, "from 0 up"),
        ("laplace --tolerance nan", 2, "from 0 up"),
        ("julia --precision f16", 2, "f32"),
        ("triad --device gpu", 2, "cuda:N"),
        ("julia --output picture.jpg", 2, ".png"),
        ("all --output picture.png", 2, "saves nothing"),
        ("bench nonesuch", 2, "stencil2d"),
        ("bench triad --device cpu", 1, "needs a GPU"),
        ("julia --output absent/picture.png", 1, "absent/picture.png"),
        ("triad --device cuda:99", 1, "error: "),
        ("triad --n 10000000000000", 1, "80000000000000 bytes"),
        ("laplace --n 9223372036854775807", 1, "shape"),
    ] {
        let (status, printed, said) = run(arguments);
        assert!(
            status == Some(expected_status) && printed.is_empty() && said.contains(words),
            "{arguments}: {status:?} {said}"
        );
    }
}

#[test]
fn pictures_decode_and_replace_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Julia.PNG");
    std::fs::write(&path, "old").unwrap();
    assert_eq!(run_in(folder.path(), "julia --n 64 --output Julia.PNG").0, Some(0));
    let mut reader =
        png::Decoder::new(std::io::BufReader::new(std::fs::File::open(&path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; 64 * 64 * 3];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height), (64, 64));
    assert!(pixels.chunks(3).collect::<std::collections::HashSet<_>>().len() > 50);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn arrays_are_saved_for_numpy() {
    let folder = tempfile::tempdir().unwrap();
    let (cpu, path) = (warpweft::Device::cpu(), folder.path().join("x.npy"));
    assert_eq!(run_in(folder.path(), "triad --n 3 --output x.npy").0, Some(0));
    assert_eq!(warpweft::Array::<f64, 1>::load_npy(&cpu, &path).unwrap().to_vec().unwrap(), [0.0, 2.75, 5.5]);
    assert_eq!(run_in(folder.path(), "laplace --n 4 --output x.npy").0, Some(0));
    let plate = warpweft::Array::<f64, 2>::load_npy(&cpu, &path).unwrap();
    assert_eq!((plate.shape(), plate.get([5, 2]).unwrap()), ([6, 6], 50.0));
}
