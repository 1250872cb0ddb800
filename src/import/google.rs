//! Google Benchmark's JSON.

use std::collections::HashSet;

use serde::Deserialize;

use super::number::{self, Time};
use super::sweep::{self, Run, Sweep};
use super::{Imported, series};
use crate::support::error::Result;
use crate::support::input::{Input, quoted};

/// Parts of a name that say how it was timed, and are no argument.
const SETTINGS: [&str; 4] = ["min_time", "min_warmup_time", "iterations", "repeats"];

/// Part of a name that tells series apart, and is never the size.
const THREADS: &str = "threads";

#[derive(Deserialize)]
pub struct Row {
    name: String,
    /// The name without an aggregate's suffix.
    run_name: Option<String>,
    aggregate_name: Option<String>,
    real_time: Option<Time>,
    time_unit: Option<String>,
    #[serde(default)]
    error_occurred: bool,
    #[serde(default)]
    skipped: bool,
}

impl Row {
    fn label(&self) -> &str {
        self.run_name.as_ref().unwrap_or(&self.name)
    }

    /// Lower is better; `None` for a row that is no time, such as a deviation or a fitted law.
    fn preference(&self) -> Option<u8> {
        match self.aggregate_name.as_deref() {
            None => Some(0),
            Some("median") => Some(1),
            Some("mean") => Some(2),
            Some(_) => None,
        }
    }

    fn nanos(&self, input: &Input) -> Result<f64> {
        let unit = number::unit_nanos(self.time_unit.as_deref().unwrap_or("ns"));
        let fault = match (self.real_time, unit) {
            (Some(time), Some(unit)) => return Ok(time.0 * unit),
            (None, _) => "has no finite `real_time`",
            (_, None) => "has an unknown `time_unit`",
        };
        let cause = format!("{} {fault}", quoted(&self.name));
        let error = match input.text.find(&format!("\"{}\"", self.name)) {
            Some(offset) => input.error_at(offset, cause),
            None => input.error(cause),
        };
        Err(error.help("run that benchmark again, or remove its entry"))
    }
}

/// Replaces the bare words that Google Benchmark writes for counters that are not finite.
pub fn make_valid_json(text: &mut String) {
    for word in ["\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"] {
        if text.contains(word) {
            *text = text.replace(word, "\": null");
        }
    }
}

pub fn read(input: &Input, rows: &[Row]) -> Result<Vec<Imported>> {
    let (mut runs, mut failed) = (Vec::new(), Vec::new());
    let times = rows.iter().filter(|row| row.preference().is_some());
    for (label, mut rows) in sweep::group(times.map(|row| (row.label(), row))) {
        rows.retain(|row| !row.error_occurred && !row.skipped);
        let Some(best) = rows.iter().map(|row| row.preference()).min() else {
            failed.push(label);
            continue;
        };
        for row in rows.into_iter().filter(|row| row.preference() == best) {
            let parameters = label.split('/').filter_map(argument).collect();
            runs.push((outline(label), Run { label, parameters, nanos: row.nanos(input)? }));
        }
    }
    let (mut found, mut sizeless) = (Vec::new(), Vec::new());
    for runs in sweep::group(runs).values() {
        let sweeps = sweep::split(runs);
        if sweeps.is_empty() {
            sizeless.push(runs[0].label);
        }
        found.extend(sweeps.iter().map(|sweep| sweep.measured(name(sweep))));
    }
    if found.is_empty() {
        return Err(input
            .error("no benchmark that succeeded has a size in its name, as `BM_Sort/1024` has")
            .help("register the sizes with `->Range(…)` or `->Arg(…)`"));
    }
    series::make_names_unique(&mut found);
    series::note_left_out(&mut found, "for having no size", &sizeless);
    series::note_left_out(&mut found, "for having failed or been skipped", &failed);
    Ok(found)
}

/// The name and the value in `1024` or `size:1024`.
fn argument(part: &str) -> Option<(&str, &str)> {
    let (name, value) = part.rsplit_once(':').unwrap_or(("", part));
    let is_argument = name != THREADS && !is_setting(part) && value.parse::<i64>().is_ok();
    is_argument.then_some((name, value))
}

fn is_setting(part: &str) -> bool {
    part.split_once(':').is_some_and(|(name, _)| SETTINGS.contains(&name))
}

fn parts(label: &str) -> impl Iterator<Item = &str> {
    label.split('/').filter(|part| !is_setting(part))
}

/// What the runs of one benchmark share: the parts of the name, less the arguments' values.
fn outline(label: &str) -> Vec<(&str, bool)> {
    parts(label).map(|part| argument(part).map_or((part, false), |arg| (arg.0, true))).collect()
}

/// `BM_Sort` if the size is the only argument; otherwise `BM_Grid/rows:{n}/cols:8`.
fn name(sweep: &Sweep) -> String {
    let run = sweep.runs[0];
    let varies = |place: usize| {
        sweep.runs.iter().map(|run| run.parameters[place].1).collect::<HashSet<_>>().len() > 1
    };
    let mut places = 0..;
    let shown = parts(run.label).filter_map(|part| {
        let Some((_, value)) = argument(part) else { return Some(part.to_owned()) };
        let prefix = &part[..part.len() - value.len()];
        match places.next()? {
            _ if run.parameters.len() == 1 => None,
            place if place == sweep.size => Some(format!("{prefix}{{n}}")),
            place if varies(place) => Some(format!("{prefix}*")),
            _ => Some(part.to_owned()),
        }
    });
    shown.collect::<Vec<_>>().join("/")
}
