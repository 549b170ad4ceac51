//! The report's plots, as SVG.

mod chart;
mod labels;

use super::findings::{BusSample, Ceilings, Findings, Kernel};
use super::text::{grouped, quantity};
use super::verdict::{self, Cost};
use chart::{Axis, Chart, Stroke, text_width};

/// Told apart with any common colour blindness.
const GPU: &str = "#0b5fb0";
const CPU: &str = "#b8500a";
const TRANSFERS: &str = "#00866b";

const SOLID: &str = "none";
const DASHED: &str = "7 4";
const DOTTED: &str = "2 3";

#[derive(Clone, Copy)]
pub enum Width {
    Wide,
    /// For a phone.
    Narrow,
}

impl Width {
    fn pixels(self) -> f64 {
        match self {
            Self::Wide => 820.0,
            Self::Narrow => 350.0,
        }
    }
}

/// Each flat roof's name, height and dashes.
fn roofs(ceilings: &Ceilings) -> impl Iterator<Item = (&'static str, f64, &'static str)> {
    let tensor = ceilings.f64_tensor_flops.map(|flops| ("f64 tensor cores", flops, DASHED));
    [("f64", ceilings.f64_flops, SOLID)].into_iter().chain(tensor).chain([(
        "f32",
        ceilings.f32_flops,
        DOTTED,
    )])
}

pub fn roofline(findings: &Findings, width: Width) -> String {
    let colour_of = |device| if device == "GPU" { GPU } else { CPU };
    let (mut points, mut corners) = (Vec::new(), Vec::new());
    for (device, ceilings, sweep) in findings.devices() {
        let largest = findings.kernels.iter().filter_map(|kernel| Some((kernel, sweep(kernel).last()?)));
        points.extend(largest.map(|(kernel, sample)| {
            ([sample.intensity(), sample.operations_per_second()], &kernel.name, device)
        }));
        corners
            .extend(roofs(ceilings).map(|(_, flops, _)| [flops / ceilings.memory_bytes_per_second, flops]));
    }
    let along = |axis: usize| points.iter().map(|point| &point.0).chain(&corners).map(move |at| at[axis]);
    // Most kernels crowd at the left, and their labels need room there.
    let x = Axis::covering(along(0).flat_map(|intensity| [intensity / 3.0, intensity]), 0.3, None);
    let [least, most] = x.ends();
    let slopes = findings.devices().map(|(_, ceilings, _)| least * ceilings.memory_bytes_per_second);
    let y = Axis::covering(along(1).chain(slopes), 0.3, Some(""));
    let mut chart =
        Chart::new([width.pixels(), 460.0], [x, y], ["operations per byte", "operations per second"]);

    let mut lines = Vec::new();
    for (device, ceilings, _) in findings.devices() {
        let (colour, bandwidth) = (colour_of(device), ceilings.memory_bytes_per_second);
        let heading = format!("{device}: {}", ceilings.hardware);
        chart.legend_heading(colour, &heading);
        let highest = roofs(ceilings).map(|roof| roof.1).fold(0.0, f64::max);
        let slope =
            ("memory", "B/s", bandwidth, SOLID, [[least, least * bandwidth], [highest / bandwidth, highest]]);
        let flat = roofs(ceilings).map(|(name, flops, dashes)| {
            (name, "flop/s", flops, dashes, [[flops / bandwidth, flops], [most, flops]])
        });
        for (name, unit, rate, dashes, ends) in [slope].into_iter().chain(flat) {
            let (ends, stroke) = (ends.map(|end| chart.place(end)), Stroke { colour, dashes });
            chart.line(&ends, stroke);
            chart.legend_entry(stroke, &format!("{name} {}", quantity(rate, unit)));
            lines.push(ends);
        }
    }

    let anchors: Vec<_> = points.iter().map(|&(at, name, _)| (chart.place(at), text_width(name))).collect();
    for (label, &(_, name, device)) in labels::place(&anchors, &lines, chart.frame).iter().zip(&points) {
        if !label.is_adjacent() {
            chart.rule(label.leader, "#8c959f");
        }
        let (from, to) = (label.area.from, label.area.to);
        chart.text([0.5 * (from[0] + to[0]), to[1] - 3.5], "middle", colour_of(device), name);
    }
    for &(at, name, device) in &points {
        let tip = format!("{name} on the {device}: {}", quantity(at[1], "op/s"));
        chart.circle(chart.place(at), 4.5, [colour_of(device), "#fff"], &tip);
    }
    chart.finish("The roofline, with every kernel at its largest size")
}

/// Lines of times or rates against sizes.
fn curves(size: [f64; 2], units: [&'static str; 2], titles: [&str; 2], series: &[Series]) -> Chart {
    let along = |axis: usize| series.iter().flat_map(|series| &series.points).map(move |point| point[axis]);
    let axes = [0, 1].map(|axis| Axis::covering(along(axis), 0.2, Some(units[axis])));
    let mut chart = Chart::new(size, axes, titles);
    for Series { name, stroke, points } in series.iter().filter(|series| !series.points.is_empty()) {
        let places: Vec<_> = points.iter().map(|&point| chart.place(point)).collect();
        chart.line(&places, *stroke);
        chart.legend_entry(*stroke, name);
    }
    chart
}

struct Series {
    name: &'static str,
    stroke: Stroke,
    points: Vec<[f64; 2]>,
}

pub fn sweep(kernel: &Kernel) -> String {
    let lines = [
        ("CPU", CPU, SOLID, &kernel.cpu, Cost::Kernel),
        ("GPU", GPU, SOLID, &kernel.gpu, Cost::Kernel),
        ("GPU with transfers", TRANSFERS, DASHED, &kernel.gpu, Cost::WithTransfers),
    ];
    let series = lines.map(|(name, colour, dashes, samples, cost)| Series {
        name,
        stroke: Stroke { colour, dashes },
        points: samples.iter().map(|sample| [sample.size as f64, cost.seconds(sample)]).collect(),
    });
    let mut chart = curves([Width::Narrow.pixels(), 190.0], ["", "s"], [&kernel.unit, "time"], &series);
    for &(name, colour, _, samples, cost) in &lines[1..] {
        let from = verdict::gpu_wins_from(kernel, cost);
        if let Some(sample) = samples.iter().find(|sample| Some(sample.size) == from) {
            let place = chart.place([sample.size as f64, cost.seconds(sample)]);
            chart.rule([place, [place[0], chart.frame.to[1]]], colour);
            let tip = format!("{name} wins from {} {}", grouped(sample.size), kernel.unit);
            chart.circle(place, 5.0, ["#fff", colour], &tip);
        }
    }
    chart.finish(&format!("The time of {} against its size", kernel.name))
}

pub fn bus(findings: &Findings, width: Width) -> String {
    let series = [0, 1, 2, 3].map(|route| Series {
        name: BusSample::ROUTES[route],
        stroke: Stroke { colour: [GPU, TRANSFERS][route / 2], dashes: [SOLID, DASHED][route % 2] },
        points: findings
            .bus
            .iter()
            .map(|sample| [sample.bytes as f64, sample.bytes_per_second()[route]])
            .collect(),
    });
    curves([width.pixels(), 260.0], ["", ""], ["bytes in a copy", "bytes per second"], &series)
        .finish("The bandwidth of the bus against the size of a copy")
}
