//! The report's tables, which the terminal and the page share.

use super::findings::{BusSample, Ceilings, Findings, Kernel, Sample};
use super::text::{escaped, grouped, quantity, significant};
use super::verdict::{self, Cost};

/// Its first row is the heading. The first column is set to the left, and the others to the right.
pub struct Table(Vec<Vec<String>>);

impl Table {
    fn new(heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self([heading.iter().map(|&cell| cell.into()).collect()].into_iter().chain(rows).collect())
    }

    fn to_text(&self) -> String {
        let width = |column: usize| self.0.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let cell = |(column, text): (usize, &String)| match column {
            0 => format!("  {text:<0$}", width(0)),
            _ => format!("  {text:>0$}", width(column)),
        };
        self.0.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>() + "\n").collect()
    }

    pub fn to_html(&self) -> String {
        let row = |(number, cells): (usize, &Vec<String>)| {
            let tag = if number == 0 { "th" } else { "td" };
            let cells: String =
                cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell))).collect();
            format!("<tr>{cells}</tr>\n")
        };
        let rows: String = self.0.iter().enumerate().map(row).collect();
        format!("<div class=\"table\"><table>\n{rows}</table></div>\n")
    }
}

pub fn for_terminal(findings: &Findings) -> String {
    let mut text = String::new();
    for (name, ceilings, _) in findings.devices() {
        text += &format!("{name}: {}\n", ceilings.hardware);
    }
    for note in &findings.notes {
        text += &format!("{note}\n");
    }
    text += &format!("\nCeilings\n{}", ceilings(findings).to_text());
    text += &format!("\nRates at the largest size, all results checked\n{}", rates(findings).to_text());
    if findings.gpu.is_some() {
        text += &format!("\nThe bus, in GB/s\n{}", bus(findings).to_text());
        text += &format!("\nTimes at the largest size that both ran\n{}", times(findings).to_text());
        text += "\nWhen the GPU wins\n";
        for kernel in &findings.kernels {
            let sentence = verdict::sentence(kernel).unwrap_or_default();
            text += &format!("  {:<10} {}\n", kernel.name, sentence.replace(". ", &format!(".\n{:13}", "")));
        }
    }
    text.trim_end().into()
}

pub fn ceilings(findings: &Findings) -> Table {
    type Figure = fn(&Ceilings) -> Option<f64>;
    let figures: [(&str, &str, Figure); 6] = [
        ("memory bandwidth", "B/s", |device| Some(device.memory_bytes_per_second)),
        ("f32 peak", "flop/s", |device| Some(device.f32_flops)),
        ("f64 peak", "flop/s", |device| Some(device.f64_flops)),
        ("f64 tensor cores", "flop/s", |device| device.f64_tensor_flops),
        ("launch, one of many", "s", |device| Some(device.launch_seconds)),
        ("launch and wait", "s", |device| Some(device.launch_and_wait_seconds)),
    ];
    let known = figures.into_iter().filter(|row| findings.devices().any(|device| row.2(device.1).is_some()));
    let rows = known.map(|(name, unit, figure)| {
        let cells =
            findings.devices().map(|device| figure(device.1).map_or("-".into(), |x| quantity(x, unit)));
        [name.into()].into_iter().chain(cells).collect()
    });
    let heading: Vec<_> = [""].into_iter().chain(findings.devices().map(|device| device.0)).collect();
    Table::new(&heading, rows)
}

pub fn bus(findings: &Findings) -> Table {
    let rows = findings.bus.iter().map(|sample| {
        let rates = sample.bytes_per_second().map(|rate| significant(rate / 1e9, 3));
        [grouped(sample.bytes)].into_iter().chain(rates).collect()
    });
    Table::new(&[&["bytes"][..], &BusSample::ROUTES].concat(), rows)
}

pub fn rates(findings: &Findings) -> Table {
    let rows = findings.devices().flat_map(|(device, ceilings, sweep)| {
        findings.kernels.iter().filter_map(move |kernel| {
            let sample = sweep(kernel).last()?;
            Some(vec![
                format!("{} on the {device}", kernel.name),
                format!("{} {}", grouped(sample.size), kernel.unit),
                quantity(sample.seconds, "s"),
                significant(sample.bytes_per_second() / 1e9, 3),
                significant(sample.operations_per_second() / 1e9, 3),
                format!("{:.0}%", 100.0 * sample.operations_per_second() / ceilings.roof(sample.intensity())),
            ])
        })
    });
    Table::new(&["kernel", "size", "time", "GB/s", "Gop/s", "of roof"], rows)
}

const COMPARISON: [&str; 5] = ["CPU", "GPU", "speed-up", "with transfers", "speed-up"];

fn comparison(cpu: Option<&Sample>, gpu: Option<&Sample>) -> [String; 5] {
    let time = |sample: Option<&Sample>, cost: Cost| sample.map(|sample| quantity(cost.seconds(sample), "s"));
    let gain = |cost: Cost| cpu.zip(gpu).map(|pair| significant(cost.speed_up(pair), 2) + "×");
    let (alone, all) = (Cost::Kernel, Cost::WithTransfers);
    [time(cpu, alone), time(gpu, alone), gain(alone), time(gpu, all), gain(all)]
        .map(|cell| cell.unwrap_or("-".into()))
}

pub fn times(findings: &Findings) -> Table {
    let rows = findings.kernels.iter().filter_map(|kernel| {
        let (cpu, gpu) = kernel.pairs().next_back()?;
        let subject = [kernel.name.clone(), format!("{} {}", grouped(cpu.size), kernel.unit)];
        Some(subject.into_iter().chain(comparison(Some(cpu), Some(gpu))).collect())
    });
    Table::new(&[&["kernel", "size"][..], &COMPARISON].concat(), rows)
}

pub fn crossovers(findings: &Findings) -> Table {
    let rows = findings.kernels.iter().map(|kernel| {
        let from = |cost| match verdict::gpu_wins_from(kernel, cost) {
            Some(size) => format!("{} {}", grouped(size), kernel.unit),
            None => "not reached".into(),
        };
        vec![kernel.name.clone(), from(Cost::Kernel), from(Cost::WithTransfers)]
    });
    Table::new(&["kernel", "without transfers", "with transfers"], rows)
}

pub fn sweep(kernel: &Kernel) -> Table {
    let columns = if kernel.gpu.is_empty() { 1 } else { COMPARISON.len() };
    let longer = if kernel.gpu.len() > kernel.cpu.len() { &kernel.gpu } else { &kernel.cpu };
    let rows = longer.iter().map(|&Sample { size, .. }| {
        let [cpu, gpu] =
            [&kernel.cpu, &kernel.gpu].map(|sweep| sweep.iter().find(|sample| sample.size == size));
        [grouped(size)].into_iter().chain(comparison(cpu, gpu).into_iter().take(columns)).collect()
    });
    Table::new(&[&[&*kernel.unit][..], &COMPARISON[..columns]].concat(), rows)
}
