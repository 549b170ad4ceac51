//! How much memory and time a report may take.

use std::fs::read_to_string;
use warpweft::{Device, DeviceKind};

/// Ten times the cache of an H100.
const MOST_BYTES: usize = 512 << 20;
const QUICK_BYTES: usize = 1 << 20;
const EMULATED_BYTES: usize = 256 << 10;

/// The host also holds copies of the arrays, and its pool what was freed.
const SHARE_OF_MEMORY: usize = 8;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of the arrays of one problem.
    pub bytes: usize,
    /// A timed batch of calls lasts at least this long.
    pub batch_seconds: f64,
    pub batches: usize,
}

impl Limits {
    pub fn of(device: &Device, quick: bool) -> Self {
        let quick_with = |bytes| Self { bytes, batch_seconds: 1e-4, batches: 1 };
        if device.kind() == DeviceKind::Emulated {
            return quick_with(EMULATED_BYTES);
        }
        if quick {
            return quick_with(QUICK_BYTES);
        }
        let share = available_bytes().map_or(MOST_BYTES / 2, |bytes| bytes / SHARE_OF_MEMORY);
        Self { bytes: share.clamp(QUICK_BYTES, MOST_BYTES), batch_seconds: 1e-3, batches: 7 }
    }

    /// Calls `measure` with ever fewer bytes until the device has room for them.
    pub fn within_memory<V>(&self, measure: impl Fn(usize) -> anyhow::Result<V>) -> anyhow::Result<V> {
        let mut bytes = self.bytes;
        loop {
            match measure(bytes) {
                Err(error) if is_out_of_memory(&error) && bytes > QUICK_BYTES => bytes /= 2,
                other => return other,
            }
        }
    }
}

pub fn is_out_of_memory(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(warpweft::Error::OutOfMemory { .. }))
}

/// What Linux has available, or less if a container or a batch system sets a limit.
fn available_bytes() -> Option<usize> {
    let memory = read_to_string("/proc/meminfo").ok()?;
    let line = memory.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let kibibytes: usize = line.split_whitespace().next()?.parse().ok()?;
    Some(group_limits().into_iter().fold(kibibytes.saturating_mul(1024), usize::min))
}

/// Those of this process's control group and of the groups above it, in either version of cgroups.
fn group_limits() -> Vec<usize> {
    let mut limits = Vec::new();
    for line in read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let files =
            std::path::Path::new(group).ancestors().map(|at| format!("{root}{}/{file}", at.display()));
        limits.extend(files.filter_map(|file| read_to_string(file).ok()?.trim().parse::<usize>().ok()));
    }
    limits
}
