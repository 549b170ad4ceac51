//! What a report holds, which is also its JSON. Rates are per second, and sizes in bytes.

use super::verdict::{self, Cost};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// Of a saved report, which is a tenth of this.
const MOST_BYTES: u64 = 1 << 20;
const MOST_KERNELS: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub device: String,
    pub compiler: Option<String>,
    pub seconds: f64,
    pub result: Findings,
}

#[derive(Serialize, Deserialize)]
pub struct Findings {
    /// What a reader must know before trusting the figures.
    pub notes: Vec<String>,
    pub cpu: Ceilings,
    pub gpu: Option<Ceilings>,
    pub bus: Vec<BusSample>,
    pub kernels: Vec<Kernel>,
}

#[derive(Serialize, Deserialize)]
pub struct Ceilings {
    pub hardware: String,
    pub memory_bytes_per_second: f64,
    pub f32_flops: f64,
    pub f64_flops: f64,
    pub f64_tensor_flops: Option<f64>,
    /// For each of many launches in a row.
    pub launch_seconds: f64,
    pub launch_and_wait_seconds: f64,
}

/// The seconds that one copy takes.
#[derive(Serialize, Deserialize)]
pub struct BusSample {
    pub bytes: usize,
    pub pageable_upload_seconds: f64,
    pub pageable_download_seconds: f64,
    pub pinned_upload_seconds: f64,
    pub pinned_download_seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub computes: String,
    pub transfers: String,
    /// What a sample's size counts.
    pub unit: String,
    /// By rising size. The two devices' sweeps may end at different sizes.
    pub cpu: Vec<Sample>,
    pub gpu: Vec<Sample>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sample {
    pub size: usize,
    pub operations: f64,
    /// The least that must be read and written.
    pub bytes: f64,
    pub seconds: f64,
    pub seconds_with_transfers: f64,
}

impl Report {
    /// With each kernel's verdict, which follows from its samples.
    pub fn to_json(&self) -> String {
        let mut report = json!(self);
        report["workload"] = json!("report");
        for (at, kernel) in self.result.kernels.iter().enumerate() {
            let entry = &mut report["result"]["kernels"][at];
            entry["gpu_wins_from"] = json!(verdict::gpu_wins_from(kernel, Cost::Kernel));
            entry["gpu_wins_from_with_transfers"] =
                json!(verdict::gpu_wins_from(kernel, Cost::WithTransfers));
            entry["verdict"] = json!(verdict::sentence(kernel));
        }
        report.to_string()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut text = Vec::new();
        BufReader::new(File::open(path)?).take(MOST_BYTES).read_to_end(&mut text)?;
        ensure!((text.len() as u64) < MOST_BYTES, "it is too large to be a report");
        let report: Self = serde_json::from_slice(&text)?;
        require_plottable("", &json!(report))?;
        let kernels = &report.result.kernels;
        ensure!((1..=MOST_KERNELS).contains(&kernels.len()), "a report has from 1 to {MOST_KERNELS} kernels");
        for Kernel { name, cpu, gpu, .. } in kernels {
            let complete = !cpu.is_empty() && gpu.is_empty() == report.result.gpu.is_none();
            ensure!(complete, "{name} must have samples for each of the report's devices, and for no other");
            let rising = [cpu, gpu].iter().all(|sweep| sweep.is_sorted_by(|a, b| a.size < b.size));
            ensure!(rising, "the sizes of {name} do not rise");
        }
        Ok(report)
    }
}

/// Every figure goes on a logarithmic axis.
fn require_plottable(key: &str, value: &Value) -> Result<()> {
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| require_plottable(key, item)),
        Value::Object(fields) => fields.iter().try_for_each(|(key, field)| require_plottable(key, field)),
        _ => {
            let plottable = value.as_f64().is_none_or(|number| (1e-12..=1e18).contains(&number));
            ensure!(plottable, "`{key}` is {value}, and a figure must be from 1e-12 to 1e18");
            Ok(())
        }
    }
}

/// Picks one device's samples of a kernel.
pub type Sweep = fn(&Kernel) -> &[Sample];

impl Findings {
    /// The GPU if there is one, and the CPU.
    pub fn devices(&self) -> impl Iterator<Item = (&'static str, &Ceilings, Sweep)> {
        let gpu = self.gpu.as_ref().map(|gpu| ("GPU", gpu, (|kernel| &kernel.gpu) as Sweep));
        gpu.into_iter().chain([("CPU", &self.cpu, (|kernel| &kernel.cpu) as Sweep)])
    }

    /// A ceiling is the best rate seen. Where a kernel beat the loop that was meant to find it, as a
    /// tuned GEMM can, the kernel's rate stands.
    pub fn raise_roofs(&mut self) {
        for kernel in &self.kernels {
            for (ceilings, sweep) in [(Some(&mut self.cpu), &kernel.cpu), (self.gpu.as_mut(), &kernel.gpu)] {
                if let (Some(ceilings), Some(largest)) = (ceilings, sweep.last()) {
                    let arithmetic = ceilings.f64_tensor_flops.as_mut().unwrap_or(&mut ceilings.f64_flops);
                    *arithmetic = arithmetic.max(largest.operations_per_second());
                    let memory = &mut ceilings.memory_bytes_per_second;
                    *memory = memory.max(largest.bytes_per_second());
                }
            }
        }
    }
}

impl Ceilings {
    /// The most `f64` operations a second at so many for each byte.
    pub fn roof(&self, intensity: f64) -> f64 {
        (intensity * self.memory_bytes_per_second)
            .min(self.f64_flops.max(self.f64_tensor_flops.unwrap_or(0.0)))
    }
}

impl BusSample {
    pub const ROUTES: [&str; 4] = ["pinned to GPU", "GPU to pinned", "pageable to GPU", "GPU to pageable"];

    /// In the order of `ROUTES`.
    pub fn bytes_per_second(&self) -> [f64; 4] {
        [
            self.pinned_upload_seconds,
            self.pinned_download_seconds,
            self.pageable_upload_seconds,
            self.pageable_download_seconds,
        ]
        .map(|seconds| self.bytes as f64 / seconds)
    }
}

impl Kernel {
    /// The CPU's and the GPU's sample, at each size that both ran.
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (&Sample, &Sample)> {
        self.cpu.iter().filter_map(|cpu| Some((cpu, self.gpu.iter().find(|gpu| gpu.size == cpu.size)?)))
    }
}

impl Sample {
    pub fn intensity(&self) -> f64 {
        self.operations / self.bytes
    }

    pub fn operations_per_second(&self) -> f64 {
        self.operations / self.seconds
    }

    pub fn bytes_per_second(&self) -> f64 {
        self.bytes / self.seconds
    }
}
