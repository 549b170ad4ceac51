use super::programs::VARIABLE;
use std::process::Command;
use warpweft::{Device, DeviceKind, Result};
use warpweft_conformance::GPU;

cases![
    nothing_is_printed_when_off,
    every_kind_of_work_is_counted,
    native_routines_are_counted on DeviceKind::Cpu,
    it_is_printed_however_the_program_ends,
    time_goes_to_the_kernel_that_took_it,
    memory_is_bounded on DeviceKind::Cpu,
    memory_is_bounded_in_a_large_run on GPU,
];

struct Run {
    status: Option<i32>,
    printed: Vec<f64>,
    profile: String,
}

impl Run {
    fn of(program: &str, device: &Device, setting: Option<&str>) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(VARIABLE, format!("{program} {device}")).env_remove("WARPWEFT_PROFILE");
        let done = command.envs(setting.map(|value| ("WARPWEFT_PROFILE", value))).output().unwrap();
        let (printed, profile) = (numbers(str::from_utf8(&done.stdout).unwrap()), done.stderr);
        Self { status: done.status.code(), printed, profile: String::from_utf8(profile).unwrap() }
    }

    fn profiled(program: &str, device: &Device) -> Self {
        let run = Self::of(program, device, Some("1"));
        assert_eq!(run.status, Some(0), "{}", run.profile);
        run
    }

    /// Calls, milliseconds, the mean and the share; for a transfer, also bytes and the rate, and for
    /// a kernel on a GPU, registers and local bytes.
    fn row(&self, name: &str) -> Vec<f64> {
        let rows: Vec<_> = self.profile.lines().filter_map(|line| line.trim().strip_prefix(name)).collect();
        assert!(rows.len() == 1 && !self.profile.contains("not timed"), "{name} in {}", self.profile);
        numbers(rows[0])
    }

    fn calls_and_bytes(&self, transfer: &str) -> [f64; 2] {
        let row = self.row(transfer);
        [row[0], row[4]]
    }
}

fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace().map_while(|word| word.trim_end_matches('%').parse().ok()).collect()
}

fn nothing_is_printed_when_off(device: &Device) -> Result<()> {
    for setting in [None, Some(""), Some("0")] {
        let run = Run::of("mixed", device, setting);
        assert_eq!((run.status, run.profile.as_str()), (Some(0), ""));
    }
    Ok(())
}

fn every_kind_of_work_is_counted(device: &Device) -> Result<()> {
    let run = Run::profiled("mixed", device);
    assert!(run.profile.contains(&format!("\n{device}: {}\n", device.description())), "{}", run.profile);
    let calls = ["count_on", "total", "spread_first", "partial_barrier"].map(|kernel| run.row(kernel)[0]);
    assert_eq!(calls, [6.0, 2.0, 5.0, 1.0]);
    assert!(run.row(if device.kind() == DeviceKind::Cpu { "sort" } else { "sort_by_merging" })[1] > 0.0);
    assert_eq!(run.calls_and_bytes("host to device"), [1.0, 4000.0]);
    assert_eq!(run.calls_and_bytes("within the device"), [2.0, 8000.0]);
    if device.kind() == GPU {
        assert!(matches!(run.row("count_on")[4..], [4.0..=64.0, 0.0]), "{}", run.profile);
        assert_eq!(run.calls_and_bytes("device to host"), [1.0, 4.0]);
        assert_eq!(run.calls_and_bytes("device to pinned"), [1.0, 4000.0]);
    } else {
        assert_eq!(run.calls_and_bytes("device to host"), [2.0, 4004.0]);
    }
    assert_eq!(Run::profiled("twice", device).row("count_on")[0], 12.0);
    Ok(())
}

fn native_routines_are_counted(device: &Device) -> Result<()> {
    let run = Run::profiled("native", device);
    assert_eq!(["gemm", "lu", "cholesky", "fft"].map(|routine| run.row(routine)[0]), [1.0; 4]);
    Ok(())
}

fn it_is_printed_however_the_program_ends(device: &Device) -> Result<()> {
    for (program, status) in [("leak", 0), ("exit", 3), ("panic", 101)] {
        let run = Run::of(program, device, Some("1"));
        assert_eq!((run.status, run.row("spread_first")[0]), (Some(status), 5.0), "{}", run.profile);
    }
    Ok(())
}

fn time_goes_to_the_kernel_that_took_it(device: &Device) -> Result<()> {
    let run = Run::profiled("slow", device);
    let (queued, finished, profiled) = (run.printed[0], run.printed[1], run.row("count_on")[1]);
    assert!((0.5..2.0).contains(&(profiled / finished)), "{finished} ms in {}", run.profile);
    assert!(run.row("device to host")[1] < 0.5 * finished, "the wait counted as a copy: {}", run.profile);
    assert!(device.kind() != GPU || queued < 0.5 * finished, "launches waited {queued} of {finished} ms");
    Ok(())
}

fn memory_is_bounded(device: &Device) -> Result<()> {
    let run = Run::profiled("many", device);
    assert_eq!(run.row("count_on")[0], 320_000.0);
    assert!(run.printed[0] < 256.0, "{} more pages", run.printed[0]);
    Ok(())
}

fn memory_is_bounded_in_a_large_run(device: &Device) -> Result<()> {
    memory_is_bounded(device)
}
