//! The sources of one harness: edited copies of the user's files, and the generated files that
//! those include.
//!
//! Copies are the same whatever is selected, and generated files always look old. So Cargo
//! rebuilds a harness when the user's code changes, and otherwise only when we ask.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use filetime::FileTime;

use super::allocator::Insertions;
use super::generate::{Key, LIBRARY_ALIAS, LadderFile};
use super::modules;
use super::runtime_files::{self, CRATE_NAME};
use super::shadow::{self, Edited, LONG_AGO, Shadow};
use super::unit::{Berth, Placement, Unit};
use super::wrapper::UNIT_CFG;
use crate::manifest::Workload;
use crate::support::error::Result;
use crate::support::hash;

/// As long as `main`, so that columns stay put.
const RENAMED_MAIN: &str = "m41n";

const NO_MAIN: &str = "#![no_main]";

/// One workload in a unit.
pub struct Entry<'a> {
    /// The same for the same code, so that a built harness can say whether it holds this one.
    pub id: u64,
    pub workload: Arc<Workload>,
    pub placement: Placement<'a>,
}

impl<'a> Entry<'a> {
    pub fn new(workload: &Arc<Workload>, placement: Placement<'a>) -> Self {
        let unit = placement.unit.key().to_string();
        let source = workload.source.as_deref().unwrap_or(Path::new("")).to_string_lossy();
        let mut parts = vec![runtime_files::VERSION.as_str(), &unit, &placement.module, &source];
        parts.extend(Key::ALL.map(|key| key.of(workload).map_or("", |code| &code.text)));
        parts.extend(workload.hunted.map(|kind| kind.word()));
        parts.extend(workload.variables.iter().map(|(name, _)| name.as_str()));
        Self { id: hash::stable(&parts), workload: workload.clone(), placement }
    }

    pub fn file(&self, shadow: &Shadow) -> PathBuf {
        generated(shadow, self.id)
    }

    /// A list is a generated file. This one has what a module gets.
    fn module_list(&self) -> u64 {
        list(self.placement.unit, &self.placement.module, Path::new(""))
    }

    /// The list that has this entry: its `source` file's, or else its module's.
    fn own_list(&self) -> u64 {
        list(
            self.placement.unit,
            &self.placement.module,
            self.workload.source.as_deref().unwrap_or(Path::new("")),
        )
    }

    /// Where the `source` file's copy is, as a real path.
    pub fn source_copy(&self) -> Option<PathBuf> {
        self.workload.source.as_ref().map(|source| shadow::copy_of(source, self.own_list()))
    }
}

fn list(unit: Unit, module: &str, source: &Path) -> u64 {
    hash::stable(&[&unit.key().to_string(), module, &source.to_string_lossy()])
}

fn generated(shadow: &Shadow, key: u64) -> PathBuf {
    shadow.scratch("generated").join(format!("{key:016x}.rs"))
}

fn include(shadow: &Shadow, key: u64) -> String {
    format!("include!({:?});", generated(shadow, key).to_string_lossy())
}

/// The copies that `entries` need, by their real paths. Nothing is added on a line before the
/// user's code, so line numbers hold.
pub fn copies(
    shadow: &Shadow,
    units: &[Unit],
    entries: &[Entry],
    allocators: &BTreeMap<PathBuf, Insertions>,
) -> Result<BTreeMap<PathBuf, Edited>> {
    let mut files = BTreeMap::new();
    let mut additions: BTreeMap<&Path, BTreeMap<(Option<usize>, u64), String>> = BTreeMap::new();
    for (file, insertions) in allocators {
        let insertions = insertions.iter().map(|(&at, text)| ((Some(at), 0), text.clone()));
        additions.entry(file).or_default().extend(insertions);
    }
    for entry in entries {
        let cfg = format!("#[cfg({UNIT_CFG} = \"{}\")]", entry.placement.unit.key());
        for end in &entry.placement.module_ends {
            let addition = format!("{cfg} {}", include(shadow, entry.module_list()));
            additions
                .entry(&end.file)
                .or_default()
                .insert((end.offset, entry.module_list()), addition);
        }
    }
    for (file, additions) in additions {
        let mut text = shadow::read(file)?;
        for ((offset, _), addition) in additions.iter().rev() {
            match offset {
                Some(offset) => text.insert_str(*offset, addition),
                None => text += &format!("\n{addition}\n"),
            }
        }
        files.insert(file.to_owned(), Edited::of(file, text));
    }
    let edited = |files: &BTreeMap<_, Edited>, path: &PathBuf| {
        files.get(path).map_or_else(|| shadow::read(path), |edited| Ok(edited.text.clone()))
    };
    for entry in entries {
        let copy = entry.source_copy().filter(|copy| !files.contains_key(copy));
        if let Some((source, copy)) = entry.workload.source.as_ref().zip(copy) {
            let text =
                format!("{}\n{}\n", edited(&files, source)?, include(shadow, entry.own_list()));
            files.insert(copy, Edited::of(source, text));
        }
    }
    for unit in units {
        let root = unit.root();
        let text = match unit.inside {
            None => String::new(),
            Some(_) => as_harness(unit, edited(&files, &root)?),
        };
        let text = format!("{text}\n{}\n", include(shadow, list(*unit, "", Path::new(""))));
        for (berth, flavour) in Berth::all() {
            files.insert(unit.root_copy(berth, flavour), Edited::of(&root, text.clone()));
        }
    }
    Ok(files)
}

/// Whether a binary's `main` cannot be renamed, because it is imported or a macro makes it, or is
/// not the entry point. The harness then starts without Rust's own start-up code.
fn needs_c_main(unit: &Unit, root: &str) -> bool {
    unit.inside.is_some_and(|target| target.is_bin())
        && (root.lines().any(|line| line.starts_with(NO_MAIN))
            || modules::top_level_names(root, &["fn"], "main").is_empty())
}

/// Makes room for the harness's `main`, and lets the crate's name stand for the crate itself.
fn as_harness(unit: &Unit, mut text: String) -> String {
    let needs_c_main = needs_c_main(unit, &text);
    for at in modules::top_level_names(&text, &["fn"], "main") {
        text.replace_range(at..at + RENAMED_MAIN.len(), RENAMED_MAIN);
    }
    if needs_c_main {
        text = format!("{NO_MAIN} {}", text.trim_start_matches('\u{feff}'));
    }
    if unit.inside.is_some_and(|target| target.is_proc_macro()) {
        text = without_macro_exports(text);
    }
    let name = unit.crate_name();
    if let Some(library) = unit.library().filter(|_| unit.inside.is_some_and(|t| t.is_bin())) {
        let library = library.name.replace('-', "_");
        let alias = format!("\nextern crate {library} as {LIBRARY_ALIAS};");
        return if unit.is_2015() { text + &alias } else { text };
    }
    let is_taken = unit
        .package
        .dependencies
        .iter()
        .any(|d| d.rename.as_ref().unwrap_or(&d.name).replace('-', "_") == name)
        || !modules::top_level_names(&text, &["mod", "as", "crate"], &name).is_empty();
    if !is_taken {
        text += &format!("\nextern crate self as {name};");
    }
    text
}

/// Turns a procedural macro crate's macros into plain functions, which an executable may hold.
fn without_macro_exports(mut text: String) -> String {
    for bytes in modules::top_level_attributes(&text, "proc_macro") {
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        let blanks: String = text[bytes.clone()].bytes().map(blank).collect();
        text.replace_range(bytes, &blanks);
    }
    if modules::top_level_names(&text, &["crate"], "proc_macro").is_empty() {
        text += "\nextern crate proc_macro;";
    }
    text
}

/// Gives every declared entry the files that a harness built earlier may have been made from.
/// Cargo would rebuild that harness if one were missing.
pub fn write_placeholders(shadow: &Shadow, entries: &[Entry]) -> Result<()> {
    let keys: HashSet<_> =
        entries.iter().flat_map(|e| [e.id, e.module_list(), e.own_list()]).collect();
    keys.into_iter().try_for_each(|key| shadow::write(&generated(shadow, key), "", LONG_AGO))
}

/// Writes the files of a harness that holds `held`, out of the unit's `declared` entries. With
/// `force`, Cargo will find it out of date.
pub fn write_selection(
    shadow: &Shadow,
    unit: Unit,
    declared: &[&Entry],
    held: &[(&Entry, &LadderFile)],
    force: bool,
) -> Result<()> {
    let keys = declared.iter().flat_map(|entry| [entry.module_list(), entry.own_list()]);
    let mut lists: BTreeMap<u64, String> = keys.map(|key| (key, String::new())).collect();
    for (entry, file) in held {
        shadow::write(&entry.file(shadow), &file.text, LONG_AGO)?;
        let own = lists.entry(entry.own_list()).or_default();
        let is_first = own.is_empty();
        *own += &(include(shadow, entry.id) + "\n");
        if let Some(copy) = entry.source_copy().filter(|_| is_first) {
            let module = format!(
                "#[path = {:?}] mod source_{:x};\n",
                shadow.path(&copy).to_string_lossy(),
                entry.own_list()
            );
            *lists.entry(entry.module_list()).or_default() += &module;
        }
    }
    let ids: Vec<_> = held.iter().map(|(entry, _)| entry.id.to_string()).collect();
    let root = list(unit, "", Path::new(""));
    let is_c = shadow::read(&unit.root()).is_ok_and(|text| needs_c_main(&unit, &text));
    let entry = if is_c { "c" } else { "rust" };
    *lists.entry(root).or_default() +=
        &format!("{CRATE_NAME}::main!({entry} {});\n", ids.join(" "));
    for (key, text) in lists {
        let modified = if force && key == root { FileTime::now() } else { LONG_AGO };
        shadow::write(&generated(shadow, key), &text, modified)?;
    }
    Ok(())
}
