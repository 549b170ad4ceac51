//! The command under `mpirun`, and its checkpoints. Without the `mpi` feature every run has one rank.

use serde_json::Value;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const COMMAND: &str = env!("CARGO_BIN_EXE_warpweft");

/// A folder to run in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With no `ranks`, there is no `mpirun`.
    fn command(&self, ranks: usize, arguments: &str) -> Command {
        let settings = include_str!("../../.ci/one-node.env").lines().filter(|line| !line.starts_with('#'));
        let mut command = Command::new("timeout");
        command.args(["--kill-after=10", "120"]).current_dir(&self.0);
        if ranks > 0 && cfg!(feature = "mpi") {
            command.args(["mpirun", "-n", &ranks.to_string()]);
        }
        // Jobs that start together would race to make Open MPI's folder.
        command.envs(settings.filter_map(|line| line.split_once('='))).env("TMPDIR", self.0.path());
        command.arg(COMMAND).args(arguments.split(' '));
        command
    }

    fn result(&self, ranks: usize, arguments: &str) -> Value {
        let done = self.command(ranks, arguments).arg("--json").output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        assert!(
            done.status.success() && said.matches("kernels built by").count() == 1,
            "{arguments}: {said}"
        );
        serde_json::from_slice::<Value>(&done.stdout).unwrap()["result"].take()
    }

    #[track_caller]
    fn fails(&self, ranks: usize, arguments: &str, status: i32, words: &str) {
        let done = self.command(ranks, arguments).output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        let once = said.matches(words).count() == 1;
        assert!(
            done.status.code() == Some(status) && done.stdout.is_empty() && once,
            "{arguments}: {} {said}",
            done.status
        );
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn laplace_gives_one_ranks_bits() {
    let folder = Folder::new();
    for (ranks, n, file) in
        [(1, 37, "x.npy"), (2, 37, "x.png"), (3, 37, "x.npy"), (4, 37, "x.npy"), (4, 4, "x.npy")]
    {
        let run =
            |ranks| (folder.result(ranks, &format!("laplace --n {n} --output {file}")), folder.read(file));
        let alone = run(0);
        folder.write(file, b"old");
        assert!(run(ranks) == alone, "{ranks} ranks, --n {n}");
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn cg_gives_one_ranks_answer() {
    let (folder, cpu) = (Folder::new(), warpweft::Device::cpu());
    let b = warpweft::Array::from_fn(&cpu, 343, |i| (i % 11) as f64 - 4.0).unwrap();
    b.save_npy(folder.0.path().join("b.npy")).unwrap();
    for (ranks, flags) in [(2, "--rhs b.npy"), (3, "--method cg"), (4, "--shifts 2,0.5 --rhs b.npy")] {
        let run = |ranks| {
            let iterations =
                folder.result(ranks, &format!("solve --n 7 {flags} --output x.npy"))["iterations"].as_u64();
            let file = folder.read("x.npy");
            let elements = file.rchunks_exact(8).take(343 * if flags.contains("shifts") { 2 } else { 1 });
            (
                iterations.unwrap(),
                elements.map(|bytes| f64::from_ne_bytes(bytes.try_into().unwrap())).collect::<Vec<_>>(),
            )
        };
        let (alone, shared) = (run(0), run(ranks));
        assert!(alone.0.abs_diff(shared.0) <= 1 && alone.1.len() == shared.1.len());
        assert!(alone.1.iter().zip(shared.1).all(|(a, b)| (a - b).abs() < 1e-8), "{flags}");
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn mistakes_end_the_job_with_one_message() {
    let folder = Folder::new();
    folder.fails(3, "laplace --n 2", 1, "error: 3 ranks are more than the 2 rows");
    folder.fails(2, "laplace --n 0", 2, "error: invalid value '0'");
    folder.fails(2, "triad", 2, "`triad` runs on one rank, not 2");
    folder.fails(2, "solve --method lu", 2, "`solve` runs on one rank");
    folder.fails(2, "solve --n 1", 1, "2 ranks are more than its 1 rows");
    folder.fails(3, "solve --matrix absent.mtx", 1, "error: rank 0: cannot read absent.mtx");
    folder.fails(3, "solve --n 9 --max-iterations 2", 1, "cg did not converge");
    folder.fails(2, "all", 2, "`all` runs on one rank");
    fs::create_dir(folder.0.path().join("taken.npy")).unwrap();
    folder.fails(2, "laplace --n 9 --output taken.npy", 1, "error: rank 0: cannot write taken.npy");
}

#[test]
fn ranks_that_cannot_reach_each_other_say_so() {
    // Under this variable Open MPI starts as a job of one rank, as it does under another MPI's launcher.
    let done = Folder::new().command(0, "laplace --n 9").env("PMI_SIZE", "3").output().unwrap();
    let words = if cfg!(feature = "mpi") {
        "started 3 ranks, and MPI sees 1"
    } else {
        "without warpweft's `mpi` feature"
    };
    let said = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.code() == Some(1) && done.stdout.is_empty() && said.contains(words), "{said}");
}

#[test]
fn a_run_resumes_on_any_number_of_ranks() {
    let folder = Folder::new();
    let straight = folder.result(0, "laplace --n 37 --output straight.npy");
    let leg = "laplace --n 37 --checkpoint c.npy --checkpoint-every 70";
    assert_eq!(folder.result(3, &format!("{leg} --max-sweeps 101"))["iterations"], 101);
    assert_eq!(folder.result(0, &format!("{leg} --resume c.npy --max-sweeps 202"))["iterations"], 202);
    // The second of these finds the run finished.
    for ranks in [4, 2] {
        assert_eq!(folder.result(ranks, &format!("{leg} --resume c.npy --output {ranks}.npy")), straight);
        assert!(folder.read(&format!("{ranks}.npy")) == folder.read("straight.npy"));
    }
}

#[test]
fn a_bad_checkpoint_is_refused() {
    let folder = Folder::new();
    folder.result(0, "laplace --n 9 --checkpoint c.npy --output plate.npy");
    let good = folder.read("c.npy");
    let cells = good.len() - 8 * 11 * 11;
    // The count of sweeps, a temperature's lowest bit, and its sign.
    for (at, bit) in [(cells + 6, 1), (cells + 8 * 60, 1), (cells + 8 * 60 + 7, 128)] {
        let mut flipped = good.clone();
        flipped[at] ^= bit;
        folder.write("flipped.npy", &flipped);
        folder.fails(0, "laplace --n 9 --resume flipped.npy", 1, "flipped.npy is damaged");
    }
    folder.write("short.npy", &good[..good.len() - 1]);
    folder.fails(2, "laplace --n 9 --resume plate.npy", 1, "is not a checkpoint");
    folder.fails(2, "laplace --n 10 --resume c.npy", 1, "--n 10: c.npy: its shape is [11, 11]");
    folder.fails(0, "laplace --n 9 --resume short.npy", 1, "needs 968 bytes, and it holds 967");
    folder.fails(0, "laplace --n 9 --resume absent.npy", 1, "cannot read absent.npy");
    folder.fails(0, "laplace --checkpoint c.txt", 2, "saves .npy");
}

#[test]
fn a_run_killed_while_writing_leaves_the_last_checkpoint_whole() {
    let folder = Folder::new();
    let mut job = folder.command(2, "laplace --n 1000 --device cpu --checkpoint c.npy --checkpoint-every 1");
    let mut job = job.stderr(Stdio::null()).spawn().unwrap();
    let checkpoint = folder.0.path().join("c.npy");
    let signal = |name: &str, process: &str| {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success()
        )
    };
    // A file beside the checkpoint that is begun and not finished, and the process that has it open.
    let half_written = || {
        let whole = fs::metadata(&checkpoint).ok()?.len();
        let partial = |path: &std::path::Path| {
            path.parent() == checkpoint.parent()
                && fs::metadata(path).is_ok_and(|file| file.is_file() && (1..whole).contains(&file.len()))
        };
        descendants(&job.id().to_string()).into_iter().find(|process| {
            let mut open = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
            open.any(|file| fs::read_link(file.path()).is_ok_and(|path| partial(&path)))
        })
    };
    let started = Instant::now();
    let writer = loop {
        assert!(started.elapsed() < Duration::from_secs(100), "no write was caught");
        if let Some(writer) = half_written() {
            signal("STOP", &writer);
            std::thread::sleep(Duration::from_millis(50));
            if half_written().is_some() {
                break writer;
            }
            signal("CONT", &writer);
        }
        std::thread::sleep(Duration::from_millis(1));
    };
    signal("KILL", &writer);
    assert!(!matches!(job.wait().unwrap().code(), Some(0 | 124)));

    let saved =
        folder.result(0, "laplace --n 1000 --resume c.npy --max-sweeps 1")["iterations"].as_u64().unwrap();
    let rest = format!("laplace --n 1000 --max-sweeps {}", saved + 5);
    let resumed = folder.result(3, &format!("{rest} --resume c.npy --output resumed.npy"));
    assert_eq!(resumed, folder.result(0, &format!("{rest} --output straight.npy")));
    assert!(folder.read("resumed.npy") == folder.read("straight.npy"));
}

/// The processes that `ancestor` has started, at any depth.
fn descendants(ancestor: &str) -> Vec<String> {
    let is_child = |process: &String| {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        status.lines().any(|line| line.strip_prefix("PPid:").is_some_and(|parent| parent.trim() == ancestor))
    };
    let all =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    all.filter(is_child).flat_map(|child| [descendants(&child), vec![child]].concat()).collect()
}
