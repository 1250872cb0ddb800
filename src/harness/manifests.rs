//! The shadow's manifests, and the `--config` arguments that go with them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::Flavour;
use super::shadow::{self, Edited, Shadow};
use super::unit::Unit;
use crate::error::{Error, Result};
use crate::workspace::Workspace;

/// Each kind of target that is left out, with the key that would discover it again. Cargo builds
/// a package's binaries before its benches, which would be wasted work.
const OTHER_TARGETS: [(&str, &str); 4] = [
    ("bin", "autobins"),
    ("example", "autoexamples"),
    ("test", "autotests"),
    ("bench", "autobenches"),
];

/// The manifests that differ in the shadow, by their real paths.
pub fn edited(
    workspace: &Workspace,
    shadow: &Shadow,
    units: &[Unit],
) -> Result<BTreeMap<PathBuf, Edited>> {
    let root = workspace.root().join("Cargo.toml");
    let members = workspace.members().iter().map(|package| package.manifest_path.clone().into());
    let mut files = BTreeMap::new();
    for path in members.chain([root.clone()]).collect::<BTreeSet<PathBuf>>() {
        let mut manifest = parse(&path)?;
        let own: Vec<_> = units.iter().filter(|unit| unit.package.manifest_path == path).collect();
        let repointed = repoint(&mut manifest, shadow);
        if !own.is_empty() {
            replace_targets(&mut manifest, &own, shadow);
        }
        // The root is always copied, which makes its folder a real one for the lockfile.
        if repointed || !own.is_empty() || path == root {
            let edited = Edited::of(&path, manifest.to_string());
            files.insert(path, edited);
        }
    }
    Ok(files)
}

fn parse(path: &Path) -> Result<Table> {
    shadow::read(path)?.parse().map_err(|e| Error::file("parse", path, e))
}

/// Makes absolute dependency paths lead into the shadow, where a package would otherwise be
/// found twice. Says whether there were any.
fn repoint(table: &mut Table, shadow: &Shadow) -> bool {
    let mut changed = false;
    for (key, value) in table.iter_mut() {
        match value {
            Value::String(path) if key == "path" && Path::new(path).is_absolute() => {
                *path = shadow.path(Path::new(path)).to_string_lossy().into_owned();
                changed = true;
            }
            Value::Table(inner) => changed |= repoint(inner, shadow),
            _ => {}
        }
    }
    changed
}

fn replace_targets(manifest: &mut Table, units: &[&Unit], shadow: &Shadow) {
    if let Some(Value::Table(package)) = manifest.get_mut("package") {
        package.remove("default-run");
        package.remove("metadata");
        package.extend(OTHER_TARGETS.map(|(_, discover)| (discover.to_owned(), false.into())));
    }
    manifest.retain(|key, _| OTHER_TARGETS.iter().all(|(kind, _)| *kind != key));
    if let Some(Value::Table(library)) = manifest.get_mut("lib") {
        let is_macro =
            |types: &Value| types.as_array().is_some_and(|t| t.contains(&"proc-macro".into()));
        // A `cdylib` or `staticlib` cannot be linked into the harness; the default can.
        library
            .retain(|key, types| !["crate-type", "crate_type"].contains(&key) || is_macro(types));
    }
    let bench = |unit: &Unit, flavour| {
        let path = shadow.path(&unit.root_copy(flavour)).to_string_lossy().into_owned();
        let fields = [
            ("name", unit.bench_name(flavour).into()),
            ("path", path.into()),
            ("harness", false.into()),
            ("required-features", unit.required_features().into()),
        ];
        Value::Table(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    };
    let benches =
        units.iter().flat_map(|unit| [Flavour::Timed, Flavour::Counted].map(|f| bench(unit, f)));
    manifest.insert("bench".to_owned(), Value::Array(benches.collect()));
}

/// `--config` values that make the path patches of Cargo's configuration lead into the shadow.
pub fn repointed_patches(workspace: &Workspace, shadow: &Shadow) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for file in cargo_config2::Walk::new(workspace.current_dir()) {
        let base = file.ancestors().nth(2).unwrap_or(&file);
        let config = parse(&file)?;
        for (source, patches) in config.get("patch").and_then(Value::as_table).into_iter().flatten()
        {
            for (name, patch) in patches.as_table().into_iter().flatten() {
                if let Some(path) = patch.get("path").and_then(Value::as_str) {
                    let path = shadow.path(&base.join(path));
                    let [source, name, path] =
                        [source, name, &*path.to_string_lossy()].map(Value::from);
                    values.push(format!("patch.{source}.{name}.path={path}"));
                }
            }
        }
    }
    // The nearest file wins, and so does the last argument.
    values.reverse();
    Ok(values)
}
