//! Bencher Metric Format: one benchmark per `ok` rung.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::content::ladder;
use crate::report::{Kind, Report, Rung, Status};
use crate::support::inert;

/// Bencher refuses a longer benchmark name.
const LONGEST_NAME_BYTES: usize = 1024;

#[derive(Serialize)]
struct Measure {
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upper_value: Option<f64>,
}

pub fn report(report: &Report) -> String {
    let mut benchmarks = BTreeMap::new();
    let mut uses = HashMap::<String, u64>::new();
    for ladder in &report.ladders {
        let stem = inert::line(ladder::qualified(&ladder.package, &ladder.name).trim());
        for rung in ladder.rungs.iter().filter(|rung| rung.status == Status::Ok) {
            let measures = measures(rung);
            if measures.is_empty() {
                continue;
            }
            let size = match ladder.kind {
                Kind::Growing => format!("/{}", rung.param),
                Kind::Fixed => String::new(),
            };
            // A size listed twice, or names that differ only past the cut, get a serial number.
            let mut name = fitted(&stem, &size);
            let serial = uses.entry(name.clone()).or_insert(1);
            while name.is_empty() || benchmarks.contains_key(&name) {
                *serial += 1;
                name = fitted(&stem, &format!("{size}#{serial}"));
            }
            benchmarks.insert(name, measures);
        }
    }
    inert::json(&benchmarks)
}

/// As much of `stem` as leaves room for `suffix`, and the suffix.
fn fitted(stem: &str, suffix: &str) -> String {
    [&stem[..stem.floor_char_boundary(LONGEST_NAME_BYTES - suffix.len())], suffix].concat()
}

fn measures(rung: &Rung) -> BTreeMap<&'static str, Measure> {
    let values = [
        ("latency", rung.per_call_nanos, rung.spread_nanos),
        ("steps", rung.steps.map(|steps| steps as f64), None),
        ("heap", rung.peak_heap_bytes.map(|bytes| bytes as f64), None),
    ];
    let measures = values.into_iter().filter_map(|(key, value, spread)| {
        let value = value.filter(|value| value.is_finite())?;
        let [lower_value, upper_value] = spread.map_or([None; 2], |ends| ends.map(Some));
        Some((key, Measure { value, lower_value, upper_value }))
    });
    measures.collect()
}
