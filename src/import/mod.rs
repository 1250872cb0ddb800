//! Measurements made by other tools, read for `cargo ladder fit`. `docs/fit.md` has the rules.

mod criterion;
mod google;
mod hyperfine;
mod number;
mod series;
mod sweep;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde::Deserialize;

use crate::support::error::Result;
use crate::support::input::{self, Input};

const SOURCES: &str = "`fit` reads CSV, criterion's output folder, `hyperfine --export-json` and \
                       Google Benchmark's `--benchmark_out`";

/// One series of costs by size.
#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    /// Unique among the series of one source.
    pub name: String,
    /// Sizes, rising and distinct, with their costs: nanoseconds if the source has a time unit.
    /// Never empty.
    pub points: Vec<(u64, f64)>,
    /// What was assumed or left out, one sentence each.
    pub notes: Vec<String>,
}

/// Every series in a file or in a criterion folder; at least one. `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<Imported>> {
    if path != Path::new(input::STDIN) && path.is_dir() {
        return criterion::read(path);
    }
    parse(Input::read(path)?)
}

fn parse(mut input: Input) -> Result<Vec<Imported>> {
    #[derive(Deserialize)]
    struct Export {
        results: Option<Vec<hyperfine::Timing>>,
        benchmarks: Option<Vec<google::Row>>,
    }

    let start = input.text.trim_start();
    if start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '['])) {
        return Err(input.error("this JSON is a bare list").help(SOURCES));
    }
    if !start.starts_with('{') {
        return table::read(&input);
    }
    google::make_valid_json(&mut input.text);
    match input.json().map_err(|error| error.help(SOURCES))? {
        Export { results: Some(timings), .. } => hyperfine::read(&input, &timings),
        Export { benchmarks: Some(rows), .. } => google::read(&input, &rows),
        _ => Err(input.error("this JSON has neither `results` nor `benchmarks`").help(SOURCES)),
    }
}
