//! `warpweft report`.

use super::{run, run_in};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const KERNELS: [&str; 10] =
    ["triad", "reduction", "scan", "sort", "SpMV", "stencil", "FFT", "GEMM", "MD", "BFS"];

fn files_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn kernels(report: &Value) -> &[Value] {
    report["result"]["kernels"].as_array().unwrap()
}

/// Every kernel has several sizes on this device, and the largest is under the roof.
fn assert_measured(report: &Value, device: &str) {
    assert_eq!(kernels(report).iter().map(|kernel| &kernel["name"]).collect::<Vec<_>>(), KERNELS);
    let ceiling = |key: &str| report["result"][device][key].as_f64().unwrap();
    for kernel in kernels(report) {
        let samples = kernel[device].as_array().unwrap();
        assert!(samples.len() >= 2, "{kernel}");
        let figure = |key: &str| samples[samples.len() - 1][key].as_f64().unwrap();
        let least = (figure("bytes") / ceiling("memory_bytes_per_second"))
            .max(figure("operations") / ceiling("f64_flops"));
        assert!(least > 0.0 && figure("seconds") >= 0.999 * least, "{kernel}");
    }
}

#[test]
fn without_a_gpu_it_reports_on_the_cpu_and_says_where_it_wrote() {
    let folder = tempfile::tempdir().unwrap();
    let (status, printed, said) = run_in(folder.path(), "report --quick --device cpu");
    assert_eq!(status, Some(0), "{said}");
    assert_eq!(files_in(folder.path()), ["warpweft-report.html", "warpweft-report.json"]);
    assert!(
        said.contains("wrote warpweft-report.html") && said.contains("wrote warpweft-report.json"),
        "{said}"
    );

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let page = read("warpweft-report.html");
    for shown in [&printed, &page] {
        assert!(shown.contains("No GPU was used") && !shown.contains("GPU wins"), "{shown}");
        assert!(KERNELS.iter().all(|kernel| shown.contains(&format!("{kernel} on the CPU"))), "{shown}");
    }
    for outside in ["<script", "src=", "href=", "url(", "NaN"] {
        assert!(!page.contains(outside), "{outside}");
    }
    let report: Value = serde_json::from_str(&read("warpweft-report.json")).unwrap();
    assert_measured(&report, "cpu");
    assert_eq!([&report["workload"], &report["device"]], ["report", "cpu"]);
    assert!(report["result"]["gpu"].is_null() && kernels(&report)[0]["verdict"].is_null());

    let again = run_in(folder.path(), "report --from warpweft-report.json --output again.html");
    assert_eq!((again.1, read("again.html")), (printed, page));
}

#[test]
fn the_gpu_side_runs_in_the_emulator() {
    let folder = tempfile::tempdir().unwrap();
    let (status, printed, said) = run_in(folder.path(), "report --device emulated --json");
    assert_eq!((status, files_in(folder.path()).len()), (Some(0), 0), "{said}");
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_measured(&report, "gpu");
    assert!(report["result"]["notes"][0].as_str().unwrap().contains("emulated"));
    assert_eq!(report["result"]["bus"][1]["bytes"], 4096);
    assert!(kernels(&report).iter().all(|kernel| kernel["verdict"].is_string()));
}

/// A report in which the CPU takes 6 s at each of 1000, 2000, 3000 and 4000 cells. Each kernel gives the
/// GPU's seconds without and with transfers.
fn invented(kernels: &[(&str, [[f64; 2]; 4])]) -> Value {
    let ceilings = json!({
        "hardware": "a <b> & \"c\"", "memory_bytes_per_second": 1e3, "f32_flops": 2e3, "f64_flops": 1e3,
        "launch_seconds": 1e-6, "launch_and_wait_seconds": 0.0009996,
    });
    let sweep = |times: [[f64; 2]; 4]| {
        let sample = |(size, [alone, all]): (usize, [f64; 2])| json!({ "size": size, "operations": 100, "bytes": 500, "seconds": alone, "seconds_with_transfers": all });
        (1000..).step_by(1000).zip(times).map(sample).collect::<Value>()
    };
    let kernel = |&(name, times): &(&str, _)| json!({ "name": name, "computes": name, "transfers": name, "unit": "cells", "cpu": sweep([[6.0; 2]; 4]), "gpu": sweep(times) });
    let kernels: Value = kernels.iter().map(kernel).collect();
    json!({
        "device": "cuda:0", "compiler": "<i>", "seconds": 1,
        "result": { "notes": ["<u>"], "cpu": ceilings, "gpu": ceilings, "bus": [], "kernels": kernels },
    })
}

/// What `--from` prints, says and writes to `output`.
fn shown(report: &str, more: &str, output: &str) -> (Option<i32>, String, String, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("saved.json"), report).unwrap();
    let (status, printed, said) =
        run_in(folder.path(), &format!("report --from saved.json{more} --output {output}"));
    (status, printed, said, fs::read_to_string(folder.path().join(output)).ok())
}

#[test]
fn the_gpu_wins_from_the_size_after_its_last_loss() {
    let report = invented(&[
        ("dips", [[1.0, 9.0], [7.0, 9.0], [1.0, 9.0], [0.5, 6.0]]),
        ("ends", [[1.0, 9.0], [1.0, 9.0], [1.0, 9.0], [1.0, 4.0]]),
        ("fades", [[1.0, 9.0], [1.0, 5.0], [1.0, 9.0], [8.0, 9.0]]),
    ]);
    let (_, printed, said, written) = shown(&report.to_string(), " --json", "out.json");
    assert_eq!(Some(&printed), written.as_ref(), "{said}");
    let report: Value = serde_json::from_str(&printed).unwrap();
    let column = |key: &str| kernels(&report).iter().map(|kernel| kernel[key].clone()).collect::<Value>();
    assert_eq!(column("gpu_wins_from"), json!([3000, 1000, null]));
    assert_eq!(column("gpu_wins_from_with_transfers"), json!([null, 4000, null]));
    assert_eq!(
        column("verdict"),
        json!([
            "Without transfers, the GPU wins from 3,000 cells, and is 12 times as fast at 4,000. With them, the CPU wins at every size up to 4,000 cells.",
            "Without transfers, the GPU wins from the smallest size, 1,000 cells, and is 6.0 times as fast at 4,000. With them, the GPU wins only at the largest size, 4,000 cells, where it is 1.5 times as fast.",
            "Without transfers, the GPU wins at some sizes, but not at the largest, 4,000 cells. With them, the GPU wins at some sizes, but not at the largest, 4,000 cells.",
        ])
    );
}

#[test]
fn text_stays_text_in_the_page_and_the_roofline() {
    let report = invented(&[("<script>", [[1.0; 2]; 4])]).to_string();
    for output in ["out.html", "out.svg"] {
        let (_, printed, said, written) = shown(&report, "", output);
        let written = written.expect(&said);
        assert!(written.contains("a &lt;b&gt; &amp; &quot;c&quot;") && written.contains("&lt;script&gt;"));
        assert!(
            !["<script", "<u>", "a <b>", "by <i>", "NaN"].iter().any(|raw| written.contains(raw)),
            "{written}"
        );
        assert!(printed.contains("1.00 ms"), "{printed}");
    }
}

#[test]
fn the_labels_of_kernels_in_one_place_do_not_overlap() {
    let report = invented(&KERNELS.map(|_| ("label", [[1.0; 2]; 4])));
    let svg = shown(&report.to_string(), "", "out.svg").3.unwrap();
    let place = |line: &str| [1, 3].map(|at| line.split('"').nth(at).unwrap().parse::<f64>().unwrap());
    let places: Vec<_> = svg.lines().filter(|line| line.ends_with(">label</text>")).map(place).collect();
    assert_eq!(places.len(), 2 * KERNELS.len());
    for (at, [x, y]) in places.iter().enumerate() {
        assert!(
            places[..at].iter().all(|other| (other[0] - x).abs() > 28.0 || (other[1] - y).abs() > 13.0),
            "{svg}"
        );
    }
}

#[test]
fn bad_reports_and_bad_usage_are_refused() {
    let changed = |pointer: &str, value: Value| {
        let mut report = invented(&[("one", [[1.0; 2]; 4])]);
        *report.pointer_mut(pointer).unwrap() = value;
        report.to_string()
    };
    for (report, cause) in [
        ("{\n[".into(), "line 2"),
        (" ".repeat(2 << 20), "too large"),
        (changed("/result/cpu", json!({})), "missing field"),
        (changed("/result/cpu/f64_flops", json!(1e300)), "`f64_flops` is"),
        (changed("/result/kernels/0/gpu/1/seconds", json!(0)), "`seconds` is"),
        (changed("/result/kernels/0/cpu/1/size", json!(1000)), "do not rise"),
        (changed("/result/kernels/0/cpu", json!([])), "samples"),
        (changed("/result/gpu", json!(null)), "samples"),
        (changed("/result/kernels", json!([])), "from 1 to"),
    ] {
        let (status, _, said, written) = shown(&report, "", "out.html");
        assert!(status == Some(1) && written.is_none(), "{said}");
        assert!(said.contains("saved.json") && said.contains(cause), "{said}");
    }
    assert_eq!(run("report --output report.png").0, Some(2));
    assert_eq!(run("report --quick --from saved.json").0, Some(2));
    assert_eq!(run("report --output nowhere/report.html").0, Some(1));
}
