//! `hyperfine --export-json`.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;

use super::number::{NANOS_PER_SECOND, Time};
use super::sweep::{self, Run, Sweep};
use super::{Imported, series};
use crate::support::error::Result;
use crate::support::input::{Input, listed};

/// One command at one setting of the parameters.
#[derive(Deserialize)]
pub struct Timing {
    /// With the parameters filled in, or as given to `--command-name`.
    command: String,
    mean: Time,
    median: Option<Time>,
    #[serde(default)]
    exit_codes: Vec<Option<i64>>,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
}

pub fn read(input: &Input, timings: &[Timing]) -> Result<Vec<Imported>> {
    let failed = |timing: &&Timing| timing.exit_codes.iter().any(|&code| code != Some(0));
    let failures: HashSet<_> = timings.iter().filter(failed).map(|t| t.command.as_str()).collect();
    let (mut found, mut sizeless) = (Vec::new(), Vec::new());
    for runs in commands(timings) {
        let sweeps = sweep::split(&runs);
        if sweeps.is_empty() {
            sizeless.push(runs[0].label);
        }
        for sweep in sweeps {
            let mut measured = sweep.measured(name(&sweep));
            let labels = sweep.runs.iter().map(|run| run.label);
            let failing: Vec<_> = labels.filter(|label| failures.contains(label)).collect();
            if !failing.is_empty() {
                measured.notes.push(format!("timed, but did not exit 0: {}", listed(&failing)));
            }
            found.push(measured);
        }
    }
    if found.is_empty() {
        return Err(input
            .error("no command has a whole-number parameter to use as its size")
            .help("give hyperfine the sizes, as in `-L n 1000,2000,4000 'command {n}'`"));
    }
    series::make_names_unique(&mut found);
    series::note_left_out(&mut found, "for having no size", &sizeless);
    Ok(found)
}

/// The runs of each command, which the file does not group: its text changes with the size.
fn commands(timings: &[Timing]) -> Vec<Vec<Run<'_>>> {
    let outline = |timing: &Timing| timing.command.replace(|c: char| c.is_ascii_digit(), "");
    // `--command-name` can give every run a name of its own, which says nothing of its command.
    let all_differ = timings.iter().map(outline).collect::<HashSet<_>>().len() == timings.len();
    // hyperfine runs the commands in the same order at each setting, which tells apart those that
    // differ only in digits.
    let mut turns = HashMap::<_, usize>::new();
    let keyed = timings.iter().map(|timing| {
        let outline = if all_differ { String::new() } else { outline(timing) };
        let turn = turns.entry((outline.clone(), &timing.parameters)).or_default();
        *turn += 1;
        let run = Run {
            label: &timing.command,
            parameters: timing.parameters.iter().map(|(k, v)| (k.as_str(), v.as_str())).collect(),
            nanos: timing.median.unwrap_or(timing.mean).0 * NANOS_PER_SECOND,
        };
        ((outline, *turn, timing.parameters.keys().collect::<Vec<_>>()), run)
    });
    sweep::group(keyed).into_values().collect()
}

/// The command with `{n}` for its size, then the parameters that are held still.
fn name(sweep: &Sweep) -> String {
    // The size's digits can turn up elsewhere in a command, but hardly at every size.
    let appearances = |run: &&&Run| run.label.matches(run.parameters[sweep.size].1).count();
    let run = sweep.runs.iter().min_by_key(appearances).unwrap_or(&sweep.runs[0]);
    let (variable, size) = run.parameters[sweep.size];
    let mut name = run.label.replace(size, &format!("{{{variable}}}"));
    for (parameter, value) in sweep.held.iter().map(|&place| run.parameters[place]) {
        name += &format!(" ({parameter}={value})");
    }
    name
}
