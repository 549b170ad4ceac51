//! From what size the GPU wins.

use super::findings::{Kernel, Sample};
use super::text::{grouped, significant};

/// What the GPU is charged with.
#[derive(Clone, Copy)]
pub enum Cost {
    Kernel,
    WithTransfers,
}

impl Cost {
    pub fn seconds(self, sample: &Sample) -> f64 {
        match self {
            Self::Kernel => sample.seconds,
            Self::WithTransfers => sample.seconds_with_transfers,
        }
    }

    pub fn speed_up(self, (cpu, gpu): (&Sample, &Sample)) -> f64 {
        cpu.seconds / self.seconds(gpu)
    }
}

/// The smallest size at which the GPU is faster, and stays so at all larger ones.
pub fn gpu_wins_from(kernel: &Kernel, cost: Cost) -> Option<usize> {
    kernel.pairs().rev().take_while(|&pair| cost.speed_up(pair) > 1.0).last().map(|(cpu, _)| cpu.size)
}

/// `None` without a GPU.
pub fn sentence(kernel: &Kernel) -> Option<String> {
    let (smallest, largest) = (kernel.pairs().next()?, kernel.pairs().next_back()?);
    let (unit, top) = (&kernel.unit, grouped(largest.0.size));
    let clause = |cost: Cost| {
        let times = significant(cost.speed_up(largest), 2);
        match gpu_wins_from(kernel, cost) {
            Some(size) if size == largest.0.size => {
                format!(
                    "the GPU wins only at the largest size, {top} {unit}, where it is {times} times as fast"
                )
            }
            Some(size) if size == smallest.0.size => format!(
                "the GPU wins from the smallest size, {} {unit}, and is {times} times as fast at {top}",
                grouped(size)
            ),
            Some(size) => {
                format!("the GPU wins from {} {unit}, and is {times} times as fast at {top}", grouped(size))
            }
            None if kernel.pairs().any(|pair| cost.speed_up(pair) > 1.0) => {
                format!("the GPU wins at some sizes, but not at the largest, {top} {unit}")
            }
            None => format!("the CPU wins at every size up to {top} {unit}"),
        }
    };
    Some(format!("Without transfers, {}. With them, {}.", clause(Cost::Kernel), clause(Cost::WithTransfers)))
}
