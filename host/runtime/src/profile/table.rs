//! A device's part of the printed profile.

use super::{Activity, Resources, Totals};
use std::collections::BTreeMap;

/// The kernels and then the transfers, each with the longest first.
pub(super) fn of_device(device: &str, rows: &BTreeMap<Activity, Totals>) -> String {
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by(|left, right| right.1.seconds.total_cmp(&left.1.seconds));
    let all_seconds = rows.iter().map(|(_, totals)| totals.seconds).sum::<f64>().max(f64::MIN_POSITIVE);
    let names = rows.iter().map(|(Activity::Kernel(name) | Activity::Transfer(name), _)| name.len());
    let width = names.fold("transfer".len(), usize::max);

    let (mut kernels, mut transfers, mut costs) = (String::new(), String::new(), String::new());
    for (activity, &Totals { calls, bytes, timed_calls, seconds, resources }) in rows {
        let (table, name, more) = match activity {
            Activity::Kernel(name) => {
                let shown = resources.map(|Resources { local_bytes, registers }| {
                    costs = format!(" {:>10} {:>12}", "registers", "local bytes");
                    format!(" {registers:>10} {local_bytes:>12}")
                });
                (&mut kernels, name, shown.unwrap_or_default())
            }
            Activity::Transfer(name) => {
                let known = timed_calls == calls && seconds > 0.0;
                let rate = if known { format!("{:.2}", bytes as f64 / seconds / 1e9) } else { "-".into() };
                (&mut transfers, name, format!(" {bytes:>15} {rate:>9}"))
            }
        };
        let (total, mean) = (1e3 * seconds, 1e6 * seconds / timed_calls.max(1) as f64);
        let share = 100.0 * seconds / all_seconds;
        *table += &format!("  {name:<width$} {calls:>10} {total:>12.3} {mean:>12.2} {share:>5.1}%{more}");
        if timed_calls < calls {
            *table += &format!("  ({} not timed)", calls - timed_calls);
        }
        table.push('\n');
    }

    let mut text = format!("{device}\n");
    let traffic = format!(" {:>15} {:>9}", "bytes", "GB/s");
    for (subject, more, table) in [("kernel", &costs, kernels), ("transfer", &traffic, transfers)] {
        if !table.is_empty() {
            text += &format!(
                "  {subject:<width$} {:>10} {:>12} {:>12} {:>6}{more}\n{table}",
                "calls", "total ms", "mean µs", "share"
            );
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sorted_by_time_and_admit_what_was_not_timed() {
        let kernel = |calls, timed_calls, seconds, registers, local_bytes| Totals {
            calls,
            bytes: 0,
            timed_calls,
            seconds,
            resources: Some(Resources { local_bytes, registers }),
        };
        let rows = BTreeMap::from([
            (Activity::Kernel("a"), kernel(3, 2, 0.001, 32, 0)),
            (Activity::Kernel("b"), kernel(4, 4, 0.005, 255, 320)),
            (
                Activity::UPLOAD,
                Totals { calls: 1, bytes: 8_000_000, timed_calls: 1, seconds: 0.002, resources: None },
            ),
        ]);
        let expected = "cuda:0
  kernel              calls     total ms      mean µs  share  registers  local bytes
  b                       4        5.000      1250.00  62.5%        255          320
  a                       3        1.000       500.00  12.5%         32            0  (1 not timed)
  transfer            calls     total ms      mean µs  share           bytes      GB/s
  host to device          1        2.000      2000.00  25.0%         8000000      4.00
";
        assert_eq!(of_device("cuda:0", &rows), expected);
    }
}
