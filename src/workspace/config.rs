//! The little of Cargo's configuration that a harness needs and that Cargo does not pass on.
//! `cargo_config2` knows neither `include` nor `--config`, so the files are walked here too.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use indexmap::IndexMap;
use toml::{Table, Value};

use crate::support::error::{Error, Result};
use crate::support::paths;

/// Cargo refuses a circle of includes, so this only keeps one from hanging us first.
const DEEPEST_INCLUDE: usize = 16;

#[derive(Clone)]
pub struct File {
    /// What its relative paths start from.
    pub base: PathBuf,
    pub table: Table,
}

#[derive(Clone)]
pub struct Config {
    /// Every table that applies, the one that wins first. Cargo reports any that is broken.
    pub files: Vec<File>,
    /// How many of those were given with `--config`, and so win over the environment too.
    given: usize,
    /// The environment and the files themselves, without what they include.
    usual: cargo_config2::Config,
    folder: PathBuf,
}

impl Config {
    pub fn load(folder: &Path, arguments: &[String]) -> Result<Self> {
        let argument = |text: &String| match paths::tidy(&folder.join(text)) {
            path if path.is_file() => with_includes(&path, DEEPEST_INCLUDE),
            _ => vec![File { base: folder.to_owned(), table: text.parse().unwrap_or_default() }],
        };
        let mut files: Vec<_> = arguments.iter().rev().flat_map(argument).collect();
        let given = files.len();
        files.extend(
            cargo_config2::Walk::new(folder).flat_map(|path| with_includes(&path, DEEPEST_INCLUDE)),
        );
        let usual = cargo_config2::Config::load_with_cwd(folder)
            .map_err(|e| Error::new(format!("cannot read Cargo's configuration: {e}")))?;
        Ok(Self { files, given, usual, folder: folder.to_owned() })
    }

    /// The value of `key`, where `usual` is what it would be without `--config` and `include`.
    fn get<T>(
        &self,
        key: &[&str],
        usual: Option<T>,
        read: impl Fn(&Path, Vec<&str>) -> Option<T>,
    ) -> Option<T> {
        let in_file = |file: &File| {
            let value =
                key[1..].iter().try_fold(file.table.get(key[0])?, |value, part| value.get(part))?;
            let list = value.as_array().map(|list| list.iter().filter_map(Value::as_str).collect());
            read(&file.base, list.or_else(|| Some(vec![value.as_str()?]))?)
        };
        let (given, others) = self.files.split_at(self.given);
        given.iter().find_map(in_file).or(usual).or_else(|| others.iter().find_map(in_file))
    }

    pub fn rustc(&self) -> PathBuf {
        let read = |base: &Path, words: Vec<&str>| Some(program(base, words.first()?));
        self.get(&["build", "rustc"], self.usual.build.rustc.clone(), read)
            .unwrap_or("rustc".into())
    }

    /// An empty name switches the wrapper off.
    pub fn wrapper(&self) -> Option<PathBuf> {
        let read = |base: &Path, words: Vec<&str>| Some(program(base, words.first()?));
        let usual = self.usual.build.rustc_wrapper.clone();
        let usual = usual.or_else(|| env::var_os("RUSTC_WRAPPER").map(PathBuf::from));
        self.get(&["build", "rustc-wrapper"], usual, read).filter(|path| path != Path::new(""))
    }

    pub fn target(&self) -> Option<String> {
        let usual = self.usual.build.target.iter().flatten().next();
        let usual = usual.map(|target| target.triple().to_owned());
        self.get(&["build", "target"], usual, |_, words| Some(words.first()?.to_string()))
    }

    /// The program and arguments that run the executables of `target`.
    pub fn runner(&self, target: &str) -> Vec<OsString> {
        let usual = self.usual.runner(target).ok().flatten();
        let usual =
            usual.map(|runner| [runner.path.into()].into_iter().chain(runner.args).collect());
        let read = |base: &Path, words: Vec<&str>| {
            let words =
                if let [line] = words[..] { line.split_whitespace().collect() } else { words };
            let (first, rest) = words.split_first()?;
            Some(
                [program(base, first).into()]
                    .into_iter()
                    .chain(rest.iter().map(Into::into))
                    .collect(),
            )
        };
        self.get(&["target", target, "runner"], usual, read).unwrap_or_default()
    }

    pub fn lockfile(&self) -> Option<PathBuf> {
        let usual = env::var_os("CARGO_RESOLVER_LOCKFILE_PATH").map(|path| self.folder.join(path));
        let read = |base: &Path, words: Vec<&str>| Some(base.join(words.first()?));
        self.get(&["resolver", "lockfile-path"], usual, read).map(|path| paths::tidy(&path))
    }

    pub fn cargo_home(&self) -> Option<&Path> {
        self.usual.cargo_home()
    }

    /// What `[env]` sets for the programs that Cargo runs.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        let mut all = IndexMap::new();
        for File { base, table } in &self.files {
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
}

/// A bare name is looked for on the path.
fn program(base: &Path, name: &str) -> PathBuf {
    if name.contains(std::path::is_separator) { base.join(name) } else { name.into() }
}

fn with_includes(path: &Path, depth: usize) -> Vec<File> {
    let table: Table = fs::read_to_string(path).unwrap_or_default().parse().unwrap_or_default();
    let listed = table.get("include").and_then(Value::as_array).filter(|_| depth > 0);
    let names = listed
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
    let paths = names.rev().map(|name| paths::tidy(&path.with_file_name("").join(name)));
    let included: Vec<_> = paths.flat_map(|path| with_includes(&path, depth - 1)).collect();
    let base = path.ancestors().nth(2).unwrap_or(path).to_owned();
    [File { base, table }].into_iter().chain(included).collect()
}
