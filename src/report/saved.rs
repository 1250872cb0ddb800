//! Reports saved as JSON: reading them back, merging shards, and their schema.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer};

use crate::report::{BaselineReport, ChangeStatus, FORMAT_VERSION, LadderReport, Report};
use crate::support::error::{Error, Result};
use crate::support::input::{Input, quoted};

const SAVE_AGAIN: &str = "write the report again with `--format json` or `--save-baseline`";

/// What every report has, of any version.
#[derive(Deserialize)]
struct Envelope {
    format_version: Option<u64>,
    ladders: Option<IgnoredAny>,
}

/// What `Report` leaves optional, and no report can do without.
#[derive(Deserialize)]
struct Required {
    #[serde(rename = "ladders")]
    _ladders: Vec<Named>,
}

#[derive(Deserialize)]
#[serde(expecting = "a ladder")]
struct Named {
    #[serde(rename = "name", deserialize_with = "not_empty")]
    _name: (),
}

fn not_empty<'de, D: Deserializer<'de>>(name: D) -> Result<(), D::Error> {
    if String::deserialize(name)?.is_empty() {
        return Err(de::Error::custom("a ladder's name is empty"));
    }
    Ok(())
}

/// The report saved at `path` by this release or an earlier one. `-` is standard input.
pub fn load(path: &Path) -> Result<Report> {
    let input = Input::read(path)?;
    let start = input.text.len() - input.text.trim_start().len();
    let foreign = |why: &str| {
        input.error_at(start, format!("this is not a cargo ladder report: {why}")).help(
            "give a file written by `--format json` or `--save-baseline`; \
             `cargo ladder fit` reads other tools' measurements",
        )
    };
    match input.text[start..].chars().next() {
        None => return Err(input.error("the file is empty").help(SAVE_AGAIN)),
        Some('{') => {}
        Some(_) => return Err(foreign("it is not a JSON object")),
    }
    let malformed = |error: Error| error.help(SAVE_AGAIN);
    match input.json().map_err(malformed)? {
        Envelope { format_version: Some(version), .. } if version > FORMAT_VERSION.into() => {
            let offset = input.text.find("\"format_version\"").unwrap_or(start);
            let cause = format!(
                "its `format_version` is {version}, and this release reads up to {FORMAT_VERSION}"
            );
            Err(input.error_at(offset, cause).help("update with `cargo install cargo-ladder`"))
        }
        Envelope { format_version: None, .. } => Err(foreign("it has no `format_version`")),
        Envelope { format_version: Some(0), .. } => Err(foreign("its `format_version` is 0")),
        Envelope { ladders: None, .. } => Err(foreign("it has no `ladders`")),
        _ => input.json::<Required>().and_then(|_| input.json()).map_err(malformed),
    }
}

/// One report that holds all of `reports`. A single report stays as it is. Several are sorted by
/// package and name, so that the order of the files does not matter.
pub fn merge(mut reports: Vec<(PathBuf, Report)>) -> Result<Report> {
    if reports.len() == 1 {
        return Ok(reports.remove(0).1);
    }
    let mut merged = Report::new(Vec::new());
    let mut ladders = BTreeMap::<_, (PathBuf, LadderReport)>::new();
    let (mut baseline_files, mut changes) = (BTreeSet::new(), Vec::new());
    let mut commits = BTreeSet::new();
    for (path, report) in reports {
        for ladder in report.ladders {
            let key = (ladder.package.clone(), ladder.name.clone());
            match ladders.get(&key) {
                None => drop(ladders.insert(key, (path.clone(), ladder))),
                Some((_, earlier)) if *earlier == ladder => {}
                // Hunts with different seeds meet the same cause. The shortest input stands for it.
                Some((_, earlier)) if earlier.found.is_some() && ladder.found.is_some() => {
                    let rank = |of: &LadderReport| {
                        (
                            of.found.as_ref().map(|found| found.setup.len()),
                            format!("{:?}", of.found),
                        )
                    };
                    if rank(&ladder) < rank(earlier) {
                        ladders.insert(key, (path.clone(), ladder));
                    }
                }
                Some((earlier, _)) => return Err(conflict(&ladder, earlier, &path)),
            }
        }
        merged.comparisons.extend(report.comparisons);
        merged.hunts.extend(report.hunts);
        merged.interrupted |= report.interrupted;
        if let Some(baseline) = report.baseline {
            baseline_files.insert(baseline.file);
            commits.insert(baseline.commit);
            changes.extend(baseline.changes);
        }
    }
    // Sorting on the whole value puts equal ones side by side, and leaves no tie to file order.
    merged.comparisons.sort_by_cached_key(|comparison| format!("{comparison:?}"));
    merged.comparisons.dedup();
    merged.hunts.sort_by_cached_key(|hunt| format!("{hunt:?}"));
    merged.hunts.dedup();
    changes.retain(|change| {
        change.status != ChangeStatus::Gone
            || !ladders.contains_key(&(change.package.clone(), change.name.clone()))
    });
    changes.sort_by_cached_key(|c| (c.package.clone(), c.name.clone(), format!("{c:?}")));
    changes.dedup();
    if !baseline_files.is_empty() {
        let file = Vec::from_iter(baseline_files).join(", ");
        let commit = commits.pop_first().flatten().filter(|_| commits.is_empty());
        merged.baseline = Some(BaselineReport { file, commit, changes });
    }
    merged.ladders = ladders.into_values().map(|(_, ladder)| ladder).collect();
    Ok(merged)
}

fn conflict(ladder: &LadderReport, first: &Path, second: &Path) -> Error {
    let name = match ladder.package.as_str() {
        "" => quoted(&ladder.name),
        package => quoted(&format!("{package}::{}", ladder.name)),
    };
    let (first, second) = (first.display(), second.display());
    Error::new(format!("`{first}` and `{second}` hold different results for {name}"))
        .help("merge the shards of one run; to set two runs side by side, use `--baseline`")
}

/// The JSON schema of a report, ending in a line break.
pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Report).as_value())
}
