//! The shadow's manifests, and the `--config` arguments that go with them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cargo_metadata::Package;
use toml::{Table, Value};

use super::shadow::{self, Edited, Shadow};
use super::unit::{Berth, Unit};
use crate::manifest::LADDERS_KEY;
use crate::support::error::{Error, Result};
use crate::workspace::{Workspace, config};

/// A feature that no package has. Cargo builds a package's binaries before its benches, which
/// would be wasted work, unless they need a feature that is off. They cannot just be removed,
/// since Cargo refuses a build script that names a target which is not there.
const NEVER: &str = "not-built-by-cargo-ladder";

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
        let repointed = repoint(&mut manifest, &|path| shadow.path(&workspace.own(path)));
        if let Some(unit) = own.first() {
            replace_targets(&mut manifest, unit.package, &own, shadow);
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
fn repoint(table: &mut Table, in_shadow: &dyn Fn(&Path) -> PathBuf) -> bool {
    let mut changed = false;
    for (key, value) in table.iter_mut() {
        match value {
            Value::String(path) if key == "path" && Path::new(path).is_absolute() => {
                *path = in_shadow(Path::new(path)).to_string_lossy().into_owned();
                changed = true;
            }
            Value::Table(inner) => changed |= repoint(inner, in_shadow),
            _ => {}
        }
    }
    changed
}

fn replace_targets(manifest: &mut Table, package: &Package, units: &[&Unit], shadow: &Shadow) {
    if let Some(Value::Table(table)) = manifest.get_mut("package") {
        table.extend(["autobins", "autobenches"].map(|key| (key.to_owned(), false.into())));
        // Cargo need not parse the declarations. Other metadata stays: build scripts read it.
        if let Some(Value::Table(metadata)) = table.get_mut("metadata") {
            metadata.remove(LADDERS_KEY);
        }
    }
    if let Some(Value::Table(library)) = manifest.get_mut("lib") {
        let is_macro =
            |types: &Value| types.as_array().is_some_and(|t| t.contains(&"proc-macro".into()));
        // A `cdylib` or `staticlib` cannot be linked into the harness; the default can.
        library
            .retain(|key, types| !["crate-type", "crate_type"].contains(&key) || is_macro(types));
    }
    let target = |name: &str, path: &Path, features: Vec<String>| {
        let fields = [
            ("name", name.into()),
            ("path", shadow.path(path).to_string_lossy().as_ref().into()),
            ("harness", false.into()),
            ("required-features", features.into()),
        ];
        Value::Table(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    };
    let binaries = package.targets.iter().filter(|target| target.is_bin());
    let binaries = binaries.map(|bin| target(&bin.name, bin.src_path.as_ref(), vec![NEVER.into()]));
    let benches = units.iter().flat_map(|unit| {
        Berth::all().map(|(berth, f)| {
            target(&unit.bench_name(berth, f), &unit.root_copy(berth, f), unit.required_features())
        })
    });
    manifest.insert("bin".to_owned(), Value::Array(binaries.collect()));
    manifest.insert("bench".to_owned(), Value::Array(benches.collect()));
}

/// `--config` values that make the paths in Cargo's configuration lead into the shadow.
pub fn repointed_config(workspace: &Workspace, shadow: &Shadow) -> Vec<String> {
    let mut values = Vec::new();
    for config::File { base, table: config } in &workspace.config.files {
        for (source, patches) in config.get("patch").and_then(Value::as_table).into_iter().flatten()
        {
            for (name, patch) in patches.as_table().into_iter().flatten() {
                if let Some(path) = patch.get("path").and_then(Value::as_str) {
                    let path = shadow.path(&workspace.own(&base.join(path)));
                    let [source, name, path] =
                        [source, name, &*path.to_string_lossy()].map(Value::from);
                    values.push(format!("patch.{source}.{name}.path={path}"));
                }
            }
        }
    }
    // The nearest file wins, and so does the last argument.
    values.reverse();
    values.extend(workspace.config.lockfile().map(|path| {
        let path = shadow.path(&workspace.own(&path));
        format!("resolver.lockfile-path={}", Value::from(&*path.to_string_lossy()))
    }));
    values
}
