//! Every workload at a modest size, checked.

use crate::workload::{self, Common, Outcome, print};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Device, DeviceKind};

type Checked = fn(&Device) -> Result<Outcome>;

pub fn run(common: &Common, workloads: &[(&str, Checked)]) -> Result<()> {
    common.output("all", &[])?;
    let device = common.open_device()?;
    if !common.json {
        print(format_args!(
            "{:<11} {:<26} {:<9} {:>10} {:>8}  result",
            "workload", "size", "device", "time", "GB/s"
        ))?;
    }
    let (mut reports, mut failures) = (Vec::new(), 0);
    for (name, checked) in workloads {
        let mut outcome = checked(&device);
        if outcome.is_ok() && matches!(device.kind(), DeviceKind::Cuda(_)) {
            // The first run's time includes the driver compiling the kernels.
            outcome = checked(&device);
        }
        match outcome {
            Ok(outcome) if common.json => reports.push(workload::report(name, &device, &outcome)),
            Ok(outcome) => {
                let (milliseconds, rate) = (1e3 * outcome.seconds, outcome.gigabytes_per_second());
                print(format_args!(
                    "{name:<11} {:<26} {device:<9} {milliseconds:>7.2} ms {rate:>8.1}  correct",
                    outcome.size
                ))?;
            }
            Err(error) => {
                failures += 1;
                crate::workload::note(format_args!(
                    "{name:<11} FAILED: {}",
                    crate::workload::explain(&error)
                ));
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} workloads failed", workloads.len());
    if common.json {
        print(
            json!({ "device": device.to_string(), "compiler": workload::compiler(&device), "workloads": reports }),
        )?;
    }
    Ok(())
}
