//! The report as one HTML page, with no scripts and nothing to fetch.

use super::findings::{Findings, Kernel, Report};
use super::plots::{self, Width};
use super::text::escaped;
use super::{tables, verdict};

pub fn html(report: &Report) -> String {
    let findings = &report.result;
    let hardware = escaped(&findings.gpu.as_ref().unwrap_or(&findings.cpu).hardware);
    let mut body = String::new();
    for (name, ceilings, _) in findings.devices() {
        body += &format!("<p class=\"device\"><b>{name}</b> {}</p>\n", escaped(&ceilings.hardware));
    }
    for note in &findings.notes {
        body += &format!("<p class=\"note\">{}</p>\n", escaped(note));
    }
    if findings.gpu.is_some() {
        body += &crossovers(findings);
    }
    body += &(roofline(findings) + &sweeps(findings) + &ceilings(findings));
    let built = report.compiler.as_ref().map(|name| format!(" GPU kernels were built by {}.", escaped(name)));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>warpweft report: {hardware}</title>\n<style>\n{}</style>\n</head>\n<body>\n\
         <h1>warpweft report</h1>\n{body}\
         <footer>Measured in {:.0} s. Every result was checked against plain serial code.{}</footer>\n\
         </body>\n</html>",
        include_str!("page.css"),
        report.seconds.ceil(),
        built.unwrap_or_default(),
    )
}

/// A plot in two widths, of which the style sheet shows one, so that its text never shrinks.
fn responsive(plot: impl Fn(Width) -> String) -> String {
    format!(
        "<div class=\"wide\">{}</div>\n<div class=\"narrow\">{}</div>\n",
        plot(Width::Wide),
        plot(Width::Narrow)
    )
}

fn details(summary: &str, table: tables::Table) -> String {
    format!("<details><summary>{summary}</summary>\n{}</details>\n", table.to_html())
}

fn crossovers(findings: &Findings) -> String {
    format!(
        "<h2>From what size does the GPU win?</h2>\n\
         <p>Read <i>without transfers</i> if your data stays on the GPU for many steps, and <i>with transfers</i> if it \
         comes from the host and goes back for each one.</p>\n{}{}",
        tables::crossovers(findings).to_html(),
        details("Times at the largest size that both ran", tables::times(findings)),
    )
}

fn roofline(findings: &Findings) -> String {
    format!(
        "<h2>Roofline</h2>\n\
         <p>Each kernel is shown at its largest size. Memory bounds those under the slope, and arithmetic those under \
         the flat roof. A kernel close to its roof can gain little from tuning. The operations are in f64, except \
         that sort counts moves of keys, and BFS edges.</p>\n{}{}",
        responsive(|width| plots::roofline(findings, width)),
        details("Rates at the largest size", tables::rates(findings)),
    )
}

fn sweeps(findings: &Findings) -> String {
    let marks = if findings.gpu.is_some() { " A ring marks the size from which the GPU wins." } else { "" };
    let kernels: String = findings.kernels.iter().map(sweep).collect();
    format!(
        "<h2>Time against size</h2>\n<p>Lower is faster. Where a line is flat, the cost of starting the work \
         outweighs the work.{marks}</p>\n<div class=\"kernels\">\n{kernels}</div>\n"
    )
}

fn sweep(kernel: &Kernel) -> String {
    let (transfers, sentence) = match verdict::sentence(kernel) {
        Some(sentence) => {
            (format!(" Transfers: {}.", escaped(&kernel.transfers)), format!("<p>{}</p>", escaped(&sentence)))
        }
        None => Default::default(),
    };
    format!(
        "<section>\n<h3>{}</h3>\n<p class=\"about\">{}.{transfers}</p>\n{}\n<div>{sentence}\n{}</div></section>\n",
        escaped(&kernel.name),
        escaped(&kernel.computes),
        plots::sweep(kernel),
        details("All sizes", tables::sweep(kernel)),
    )
}

fn ceilings(findings: &Findings) -> String {
    let mut html = format!("<h2>Ceilings</h2>\n{}", tables::ceilings(findings).to_html());
    if !findings.bus.is_empty() {
        html += &format!(
            "<h2>The bus</h2>\n<p>Small copies are bound by latency. Pageable memory is that of a <code>Vec</code>, \
             and is what the times with transfers use; pinned memory is that of a <code>Pinned</code> buffer.</p>\n{}{}",
            responsive(|width| plots::bus(findings, width)),
            details("All sizes, in GB/s", tables::bus(findings)),
        );
    }
    html
}
