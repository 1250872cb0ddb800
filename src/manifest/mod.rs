//! Reads `[[package.metadata.ladder]]` tables into [`Ladder`]s.
//!
//! The manifest's text is parsed here, because `cargo metadata` loses the places that errors
//! point at.

mod code;
mod declaration;
mod hunted;
pub mod parsers;
mod settings;
#[cfg(test)]
mod tests;
mod value;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

pub use code::Code;
pub use settings::{
    CacheMode, Layer, MetricChoice, RuleFlags, ScheduleChoice, SettingFlags, Settings,
};
use value::{Table, Value};

use crate::model::{Model, Role};
use crate::pattern::Pattern;
use crate::report::{InputKind, Kind};
use crate::support::error::{Error, Result, SourceFile, Span};
use crate::support::text;

pub const LADDERS_KEY: &str = "ladder";
const DEFAULTS_KEY: &str = "ladder-defaults";

/// Shown to someone who has no declaration yet.
pub const EXAMPLE: &str = "\
[[package.metadata.ladder]]
name = \"dedup\"
setup = \"(0..n).collect::<Vec<_>>()\"
run = \"dedup(input)\"
complexity = \"n\"";

/// One thing to climb. A declaration gives one for each of its cases and size variables, and one
/// on which all its variables climb.
#[derive(Debug, Clone)]
pub struct Ladder {
    pub name: String,
    /// The end of the name that its case and variable add: `/case/variable`, or nothing.
    pub suffix: String,
    pub package: String,
    pub workload: Arc<Workload>,
    /// What each size variable does. A fixed problem has none.
    pub roles: Vec<Role>,
    pub complexity: Option<Model>,
    pub space: Option<Model>,
    pub tags: Vec<String>,
    /// Why it is known to be `slower`.
    pub known: Option<String>,
    /// The kind of input that `hunt` tries on it.
    pub hunt: Option<InputKind>,
    /// Whether its declaration's cases are those of `setup-each`.
    pub has_each_cases: bool,
    /// What makes its input, if a hunt found it.
    pub pattern: Option<Arc<Pattern>>,
    pub settings: Settings,
    /// How many calls a fixed problem gets.
    pub repeats: u64,
    /// What the user asked for that has no effect on this ladder.
    pub notes: Vec<String>,
}

/// The code of a ladder, and where it is evaluated.
#[derive(Debug, Clone)]
pub struct Workload {
    pub run: Code,
    pub setup: Option<Code>,
    pub setup_each: Option<Code>,
    pub check: Option<Code>,
    pub source: Option<PathBuf>,
    pub source_as_typed: Option<String>,
    pub module: Option<Code>,
    pub bin: Option<Code>,
    /// The kind of input that the tool makes, in place of a `setup`.
    pub hunted: Option<InputKind>,
    /// The size variables, with their resting values.
    pub variables: Vec<(String, u64)>,
}

impl Workload {
    /// Its declaration is then in no file, and has a name such as `<try>`.
    pub fn is_from_command_line(&self) -> bool {
        self.run.span.file.name.starts_with('<')
    }
}

impl Ladder {
    pub fn kind(&self) -> Kind {
        if self.roles.is_empty() { Kind::Fixed } else { Kind::Growing }
    }

    pub fn declared_name(&self) -> &str {
        &self.name[..self.name.len() - self.suffix.len()]
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, Role)> {
        self.workload.variables.iter().zip(&self.roles).map(|((name, _), role)| (&**name, *role))
    }

    /// The variable whose value is the size.
    pub fn variable(&self) -> Option<&str> {
        self.variables().find(|(_, role)| *role == Role::Climbs).map(|(name, _)| name)
    }

    /// The value of each variable on the rung of size `n`.
    pub fn sizes(&self, n: u64) -> Vec<u64> {
        self.roles.iter().map(|role| role.value_at(n)).collect()
    }
}

/// A parsed Cargo.toml.
pub struct Manifest<'a> {
    file: &'a Arc<SourceFile>,
    root: DeValue<'a>,
}

/// What the declarations of one package are read against.
pub struct Context<'a> {
    pub package: &'a str,
    /// The folder that `source` paths are relative to.
    pub folder: &'a Path,
    pub flags: &'a SettingFlags,
    /// The defaults tables, by falling priority.
    pub defaults: &'a [Layer],
}

impl<'a> Manifest<'a> {
    pub fn parse(file: &'a Arc<SourceFile>) -> Result<Self> {
        let root = DeTable::parse(&file.text).map_err(|error| {
            let span = Span { file: file.clone(), bytes: error.span().unwrap_or_default() };
            Error::new(error.message()).at(&span, "")
        })?;
        Ok(Self { file, root: DeValue::Table(root.into_inner()) })
    }

    /// The `ladder-defaults` table under `section`, which is `package` or `workspace`.
    pub fn defaults(&self, section: &str) -> Result<Layer> {
        let Some(metadata) = self.metadata(section)? else { return Ok(Layer::default()) };
        if let ("workspace", Some(ladders)) = (section, metadata.get(LADDERS_KEY)) {
            return Err(Error::new("a workspace cannot declare ladders")
                .at(&ladders.key_span, "")
                .help("move it to a member's manifest, as `[[package.metadata.ladder]]`"));
        }
        let Some(defaults) = metadata.get(DEFAULTS_KEY) else { return Ok(Layer::default()) };
        let table = defaults.table()?;
        table.only(&settings::KEYS)?;
        Layer::read(&table)
    }

    /// The package's ladders, in the order of their declarations.
    pub fn ladders(&self, context: &Context) -> Result<Vec<Ladder>> {
        let metadata = self.metadata("package")?;
        let Some(declarations) = metadata.as_ref().and_then(|table| table.get(LADDERS_KEY)) else {
            return Ok(Vec::new());
        };
        if declarations.is_table() {
            return Err(Error::new("`ladder` must be an array of tables")
                .at(&declarations.key_span, "this is a single table")
                .help("use double brackets: `[[package.metadata.ladder]]`"));
        }
        let mut ladders = Vec::new();
        let mut names: HashMap<String, Span> = HashMap::new();
        for declaration in declarations.array()? {
            let (name, span, expanded) = declaration::read(&declaration.table()?, context)?;
            let longer = expanded.iter().map(|ladder| &ladder.name).filter(|n| **n != name);
            for name in longer.chain([&name]) {
                if let Some(first) = names.insert(name.clone(), span.clone()) {
                    return Err(Error::new(format!(
                        "two ladders are named `{}`",
                        text::printable(name)
                    ))
                    .at(&span, "duplicate name")
                    .at(&first, "first used here")
                    .help("give each a `name` of its own"));
                }
            }
            ladders.extend(expanded);
        }
        Ok(ladders)
    }

    /// Cargo accepts any key under `metadata`, so a misspelt one of ours would go unnoticed.
    fn metadata(&self, section: &str) -> Result<Option<Table<'_>>> {
        let root = Value::root(self.file, &self.root).table()?;
        let Some(section) = root.get(section).map(Value::table).transpose()? else {
            return Ok(None);
        };
        let Some(metadata) = section.get("metadata").filter(|m| m.is_table()) else {
            return Ok(None);
        };
        let metadata = metadata.table()?;
        for entry in metadata.entries() {
            let ours = [LADDERS_KEY, DEFAULTS_KEY];
            let unprefixed = entry.key.strip_prefix("cargo-").unwrap_or(entry.key);
            let meant = text::closest(unprefixed, ours).filter(|_| !ours.contains(&entry.key));
            // `loader` is some other tool's table, unless it holds what a declaration would.
            let first = entry.array().ok().and_then(|tables| tables.first()?.table().ok());
            let declares = first.is_some_and(|table| table.get("run").is_some());
            if let Some(meant) =
                meant.filter(|_| declares || unprefixed.to_lowercase().starts_with("lad"))
            {
                return Err(Error::new(format!("unknown table `{}`", entry.key))
                    .at(&entry.key_span, "")
                    .help(format!("did you mean `{meant}`?")));
            }
        }
        Ok(Some(metadata))
    }
}
