//! criterion's output folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::number::{self, Time};
use super::{Imported, series, sweep};
use crate::support::error::{Error, Result};
use crate::support::input::Input;

/// The folder of a benchmark's latest run. Its siblings are saved baselines.
const LATEST: &str = "new";
const IDENTITY_FILE: &str = "benchmark.json";
const ESTIMATES_FILE: &str = "estimates.json";

/// Reaches `target/criterion/group/function/value` from a package's root.
const MAX_DEPTH: usize = 5;

#[derive(Deserialize)]
struct Identity {
    group_id: String,
    function_id: Option<String>,
    value_str: Option<String>,
    throughput: Option<Throughput>,
}

#[derive(Clone, Copy, Deserialize)]
enum Throughput {
    Bits(u64),
    Bytes(u64),
    BytesDecimal(u64),
    Elements(u64),
    ElementsAndBytes { elements: u64 },
}

#[derive(Deserialize)]
struct Estimates {
    mean: Estimate,
    /// The time per iteration by regression; null with flat sampling.
    slope: Option<Estimate>,
}

#[derive(Deserialize)]
struct Estimate {
    point_estimate: Time,
}

struct Benchmark {
    id: String,
    /// The number in its id.
    labelled: Option<u64>,
    throughput: Option<u64>,
    nanos: f64,
}

pub fn read(root: &Path) -> Result<Vec<Imported>> {
    let mut folders = Vec::new();
    find_runs(root, MAX_DEPTH, &mut folders)?;
    if folders.is_empty() {
        return Err(Error::file("read", root, "this folder holds no criterion results")
            .help("run `cargo bench`, then give `target/criterion` or a group's folder in it"));
    }
    let benchmarks = folders.iter().map(|folder| benchmark(folder)).collect::<Result<Vec<_>>>()?;
    let (mut found, mut sizeless) = (Vec::new(), Vec::new());
    for (name, benchmarks) in sweep::group(benchmarks) {
        match measured(name, &benchmarks) {
            Some(measured) => found.push(measured),
            None => sizeless.extend(benchmarks.into_iter().map(|benchmark| benchmark.id)),
        }
    }
    if found.is_empty() {
        return Err(Error::file("read", root, "no benchmark in this folder has a size")
            .help("name the benchmarks with `BenchmarkId::new(\"function\", size)`"));
    }
    series::note_left_out(&mut found, "for having no size", &sizeless);
    Ok(found)
}

fn find_runs(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let latest = folder.join(LATEST);
    if latest.join(IDENTITY_FILE).is_file() {
        found.push(latest);
    }
    if depth > 0 {
        for child in subfolders(folder).map_err(|cause| Error::file("read", folder, cause))? {
            find_runs(&child, depth - 1, found)?;
        }
    }
    Ok(())
}

fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            folders.push(entry.path());
        }
    }
    folders.sort();
    Ok(folders)
}

/// The benchmark in `folder`, and the name of its series.
fn benchmark(folder: &Path) -> Result<(String, Benchmark)> {
    let identity: Identity = load(&folder.join(IDENTITY_FILE))?;
    let estimates: Estimates = load(&folder.join(ESTIMATES_FILE))?;
    let has_value = identity.value_str.is_some();
    let parts = [Some(identity.group_id), identity.function_id, identity.value_str];
    let mut parts: Vec<_> = parts.into_iter().flatten().collect();
    let id = parts.join("/");
    let throughput = identity.throughput.map(|throughput| match throughput {
        Throughput::Bits(size)
        | Throughput::Bytes(size)
        | Throughput::BytesDecimal(size)
        | Throughput::Elements(size)
        | Throughput::ElementsAndBytes { elements: size } => size,
    });
    let labelled = if has_value && throughput.is_some() {
        // A value with no size, such as `small`, names a point. Whatever precedes a size names a series.
        let mut value = parts.pop().unwrap_or_default();
        take_size(&mut value).inspect(|_| parts.push(value))
    } else {
        parts.iter_mut().rev().find_map(take_size)
    };
    parts.retain(|part| !part.is_empty());
    let name = if parts.is_empty() { "criterion".to_owned() } else { parts.join("/") };
    let nanos = estimates.slope.unwrap_or(estimates.mean).point_estimate.0;
    Ok((name, Benchmark { id, labelled, throughput, nanos }))
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let loaded = Input::read(path).and_then(|input| input.json());
    loaded.map_err(|error| error.help("run that benchmark again, or delete its folder"))
}

/// Removes the size from `1024`, `n=1024` or `sort 1024`, but finds none in `sha256`.
fn take_size(part: &mut String) -> Option<u64> {
    let before = part.trim_end_matches(|c: char| c.is_ascii_digit() || "_,.".contains(c));
    let digits = part[before.len()..].trim_start_matches('_');
    let label = &part[..part.len() - digits.len()];
    let name = label.trim_end_matches([' ', '_', '-', '/', ':', '=']);
    let size = number::size(digits).filter(|_| label.is_empty() || name != label)?;
    part.truncate(name.len());
    Some(size)
}

/// Sizes are throughputs, as in criterion's own plots, unless those fail to tell the benchmarks
/// apart.
fn measured(name: String, benchmarks: &[Benchmark]) -> Option<Imported> {
    let sizes = |of: fn(&Benchmark) -> Option<u64>| benchmarks.iter().map(of).collect();
    let labels: Option<Vec<u64>> = sizes(|benchmark| benchmark.labelled);
    let throughputs = sizes(|benchmark| benchmark.throughput)
        .filter(|sizes| sizes.iter().collect::<HashSet<_>>().len() == sizes.len())
        .filter(|sizes| sizes.len() > 1);
    let note = (throughputs.is_some() && throughputs != labels)
        .then(|| "the size is each benchmark's throughput".to_owned());
    let costs = benchmarks.iter().map(|benchmark| benchmark.nanos);
    let samples = throughputs.or(labels)?.into_iter().zip(costs).collect();
    Some(Imported::new(name, samples, Vec::from_iter(note)))
}
