//! Scores `cargo ladder hunt` on the real bugs in `bugs.toml`, with no samples.

use std::fs;

use anyhow::{Context, Result};
use cargo_ladder::report::LadderReport;
use serde::{Deserialize, Serialize};
use toml::{Table, toml};

use crate::package::{Package, repository};
use crate::tool::Tool;

#[derive(Deserialize)]
struct Bugs {
    bug: Vec<Bug>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Bug {
    pub name: String,
    #[serde(default)]
    held_out: bool,
    pub input: String,
    pub run: String,
    guilty: Vec<String>,
    pub dependencies: Table,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub held_out: bool,
    /// How far into the search the reported bug was met; null if it was not found.
    pub found_after: Option<f64>,
    pub findings: usize,
    pub candidates: u64,
    pub search_seconds: f64,
    /// With the ladders that confirm, and without the build.
    pub seconds: f64,
}

impl Bug {
    fn is_cause_of(&self, finding: &LadderReport) -> bool {
        let mut frames = finding.blame.iter().flat_map(|blame| &blame.frames);
        match &self.guilty[..] {
            [] => finding.law.as_ref().is_some_and(|law| law.contains("^n")),
            guilty => frames.any(|frame| guilty.contains(&frame.function)),
        }
    }

    fn package(&self) -> Result<Package> {
        let (run, input, dependencies) = (&*self.run, &*self.input, self.dependencies.clone());
        let manifest = toml! {
            dependencies = dependencies
            [[package.metadata.ladder]]
            name = "reported"
            hunt = input
            run = run
        };
        Package::generate(&format!("hunt-{}", self.name), manifest, "lib.rs", "")
    }
}

pub fn bugs(selects: impl Fn(&str, &[&str]) -> bool) -> Result<Vec<Bug>> {
    let Bugs { bug: mut bugs } =
        toml::from_str(&fs::read_to_string(repository("scoreboard/bugs.toml"))?)?;
    bugs.retain(|bug| selects(&bug.name, if bug.held_out { &["held-out"] } else { &[] }));
    Ok(bugs)
}

pub fn score(tool: &Tool, bugs: &[Bug]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for bug in bugs {
        eprintln!("[hunt] {}", bug.name);
        let report = tool.hunt(&bug.package()?)?;
        let hunt = report.hunts.first().context("no hunt ran")?;
        let reported = report.ladders.iter().filter(|finding| bug.is_cause_of(finding));
        rows.push(Row {
            name: bug.name.clone(),
            held_out: bug.held_out,
            found_after: reported
                .filter_map(|one| Some(one.found.as_ref()?.after_seconds))
                .reduce(f64::min),
            findings: report.ladders.len(),
            candidates: hunt.candidates,
            search_seconds: hunt.search_seconds,
            seconds: hunt.search_seconds + hunt.confirm_seconds,
        });
    }
    Ok(rows)
}
