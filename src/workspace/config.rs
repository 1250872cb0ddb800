//! The tables of Cargo's configuration that a harness needs and that Cargo does not pass on.
//! `cargo_config2` does not follow `include`, so the files are walked here.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use indexmap::IndexMap;
use toml::{Table, Value};

/// Cargo refuses a circle of includes, so this only keeps one from hanging us first.
const DEEPEST_INCLUDE: usize = 16;

pub struct File {
    /// What its relative paths start from.
    pub base: PathBuf,
    pub table: Table,
}

/// Every file that applies in `folder`, the one that wins first. Cargo reports any that is broken.
pub fn files(folder: &Path) -> Vec<File> {
    cargo_config2::Walk::new(folder)
        .flat_map(|path| with_includes(&path, DEEPEST_INCLUDE))
        .collect()
}

fn with_includes(path: &Path, depth: usize) -> Vec<File> {
    let table: Table = fs::read_to_string(path).unwrap_or_default().parse().unwrap_or_default();
    let listed = table.get("include").and_then(Value::as_array).filter(|_| depth > 0);
    let names = listed
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
    let paths =
        names.rev().map(|name| crate::support::paths::tidy(&path.with_file_name("").join(name)));
    let included: Vec<_> = paths.flat_map(|path| with_includes(&path, depth - 1)).collect();
    let base = path.ancestors().nth(2).unwrap_or(path).to_owned();
    [File { base, table }].into_iter().chain(included).collect()
}

/// What `[env]` sets for the programs that Cargo runs.
pub fn variables(folder: &Path) -> Vec<(OsString, OsString)> {
    let mut all = IndexMap::new();
    for File { base, table } in files(folder) {
        for (name, entry) in table.get("env").and_then(Value::as_table).into_iter().flatten() {
            let is = |flag| entry.get(flag).and_then(Value::as_bool) == Some(true);
            let value = entry.get("value").unwrap_or(entry).as_str().unwrap_or_default();
            let value =
                if is("relative") { base.join(value).into() } else { OsString::from(value) };
            let applies = is("force") || env::var_os(name).is_none();
            all.entry(OsString::from(name)).or_insert(applies.then_some(value));
        }
    }
    all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
