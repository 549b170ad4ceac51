//! Files of format version 1, as commit 631b336 wrote them, still open.

use super::run_in;
use serde_json::Value;

/// Runs the command beside a stored file, and returns its result.
fn open(name: &str, contents: &[u8], arguments: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    let (status, printed, said) = run_in(folder.path(), &format!("{arguments} --json"));
    assert_eq!(status, Some(0), "{said}");
    serde_json::from_str::<Value>(&printed).unwrap()["result"].take()
}

#[test]
fn a_checkpoint_resumes_to_the_answer_of_a_whole_run() {
    let checkpoint = include_bytes!("format-1/plate.npy");
    let resumed = open("plate.npy", checkpoint, "laplace --n 10 --resume plate.npy");
    assert_eq!(resumed, super::result("laplace --n 10"));
    let unchanged = open("plate.npy", checkpoint, "laplace --n 10 --resume plate.npy --max-sweeps 1");
    assert_eq!(unchanged["iterations"], 20);
}

#[test]
fn a_report_is_read_whole() {
    let report = include_bytes!("format-1/report.json");
    let shown = open("report.json", report, "report --from report.json --output page.html");
    assert_eq!(shown, serde_json::from_slice::<Value>(report).unwrap()["result"]);
}

#[test]
fn each_frame_of_a_trajectory_has_the_energy_that_it_states() {
    let trajectory = include_str!("format-1/trajectory.xyz");
    let energies = trajectory.split(' ').filter_map(|word| word.strip_prefix("energy=")?.parse().ok());
    let energies: Vec<f64> = energies.collect();
    assert_eq!(energies.len(), 3);
    for (frame, stated) in energies.into_iter().enumerate() {
        let arguments = format!("md --input t.xyz --frame {frame} --cutoff 1.5 --steps 0");
        let found = open("t.xyz", trajectory.as_bytes(), &arguments)["potential_energy"].as_f64().unwrap();
        assert!((found - stated).abs() < 1e-10, "frame {frame}: {found} and {stated}");
    }
}
