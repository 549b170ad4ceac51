use crate::output::{Format, Output};
use crate::workload::{Outcome, Workload, positive, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Device, DynamicRagged};
use warpweft_workloads_kernels::cooling::{capacity, cool, count_entries, pad};

/// Temperature under a cooling sea floor: a ragged row of depths for each age
#[derive(clap::Args)]
pub struct Cooling {
    /// The ages are 1 to this many million years
    #[arg(long, default_value_t = 1000, value_parser = positive())]
    ages: usize,
}

impl Workload for Cooling {
    const NAME: &str = "cooling";
    const FORMATS: &[Format] = Format::FOR_FIELDS;

    fn run(&self, device: &Device, output: Option<&Output>) -> Result<Outcome> {
        let ages = self.ages;
        let mut capacities = Array::zeros(device, ages)?;
        device.run(capacity, ages, (&mut capacities,))?;
        let mut profiles = DynamicRagged::with_capacities(&capacities)?;
        // One row first, so that loading the kernel is not timed.
        device.run(cool, 1, (&mut profiles,))?;
        let ((), seconds) = timed(device, || Ok(device.run(cool, ages, (&mut profiles,))?))?;
        let entries = device.run(count_entries, ages, (&profiles,))?;
        let depths = profiles.row(ages - 1)?.len();
        if let Some(output) = output {
            let mut plane = Array::zeros(device, [ages, depths])?;
            device.run(pad, [ages, depths], (&mut plane, &profiles))?;
            output.save_field("temperature", &plane, |temperature| temperature)?;
        }
        let result = json!({ "deepest_km": depths - 1, "entries": entries });
        Ok(Outcome { size: format!("{ages} ages"), seconds, bytes: 8.0 * entries as f64, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        // erf⁻¹(1349.5 / 1350), which gives each last depth without evaluating a temperature.
        const SCALED_DEPTH: f64 = 2.5175428426738;
        let ages = 5000;
        let outcome = Self { ages }.run(device, None)?;
        let deepest = |age: usize| (SCALED_DEPTH * 2e-3 * (3.15576e7 * age as f64).sqrt()).ceil() as usize;
        let entries: usize = (1..=ages).map(|age| deepest(age) + 1).sum();
        let expected = json!({ "deepest_km": deepest(ages), "entries": entries });
        ensure!(outcome.result == expected, "got {}, and the closed form gives {expected}", outcome.result);
        Ok(outcome)
    }
}
