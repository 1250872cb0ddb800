//! Spares the build the dev-dependencies that no ladder names.
//!
//! They cannot be left out, since they may turn on features of the code that is measured. So Cargo
//! still plans them, and the wrapper compiles an empty file in place of each. Removing that file
//! makes Cargo build the real package.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// For `cargo tree`. A package's path may follow its version, so the library's name comes first.
pub const FORMAT: &str = "{lib} {p}";

/// `name-version`.
type Package = String;

/// What Cargo would build for the chosen packages' benches.
#[derive(Default)]
pub struct Graph {
    roots: Vec<Package>,
    needs: HashMap<Package, Vec<Package>>,
    /// The roots' dev-dependencies, each with a name by which code may know it.
    for_tests: Vec<(String, Package)>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spared {
    pub packages: BTreeSet<Package>,
    /// The names by which a harness would know some of them.
    pub names: BTreeSet<String>,
}

impl Graph {
    /// Reads `cargo tree`'s ASCII drawing. `renames` has the new name of any renamed package.
    pub fn read(tree: &str, renames: &[(&str, &str)]) -> Self {
        const INDENT: usize = 4;
        let (mut graph, mut path, mut is_for_tests) = (Self::default(), Vec::new(), false);
        for line in tree.lines() {
            let text = line.trim_start_matches(['|', '`', '-', ' ']);
            let depth = (line.len() - text.len()) / INDENT;
            let words: Vec<_> = text.split(' ').collect();
            let is_version = |word: &&str| word.starts_with('v') && word.contains('.');
            let Some(at @ 1..) = words.iter().position(is_version) else {
                is_for_tests = if depth == 0 { text == "[dev-dependencies]" } else { is_for_tests };
                continue;
            };
            let package = format!("{}-{}", words[at - 1], &words[at][1..]);
            path.truncate(depth);
            match path.last() {
                None => graph.roots.push(package.clone()),
                Some(_) if depth == 1 && is_for_tests => {
                    let renamed = renames.iter().filter(|(old, _)| *old == words[at - 1]);
                    let names = renamed.map(|(_, new)| *new).chain([words[0]]);
                    graph
                        .for_tests
                        .extend(names.map(|name| (name.replace('-', "_"), package.clone())));
                }
                Some(parent) => {
                    graph.needs.entry(Package::clone(parent)).or_default().push(package.clone())
                }
            }
            path.push(package);
        }
        graph
    }

    pub fn spared(&self, is_named: impl Fn(&str) -> bool) -> Spared {
        let named = self.for_tests.iter().filter(|(name, _)| is_named(name));
        let needed = self.closure(named.map(|(_, package)| package).chain(&self.roots));
        let mut packages = self.closure(self.for_tests.iter().map(|(_, package)| package));
        packages.retain(|package| !needed.contains(package));
        let names = self.for_tests.iter().filter(|(_, package)| packages.contains(package));
        Spared { names: names.map(|(name, _)| name.clone()).collect(), packages }
    }

    /// Whether `file` stands in for a package that may have to be built. An empty graph rules none out.
    pub fn may_need(&self, file: &Path, spared: &Spared) -> bool {
        let package = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut all = self
            .needs
            .values()
            .flatten()
            .chain(&self.roots)
            .chain(self.for_tests.iter().map(|(_, p)| p));
        !spared.packages.contains(&*package)
            && (self.roots.is_empty() || all.any(|other| *other == package))
    }

    fn closure<'a>(&'a self, from: impl Iterator<Item = &'a Package>) -> BTreeSet<Package> {
        let (mut all, mut open) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(package) = open.pop() {
            if all.insert(package.clone()) {
                open.extend(self.needs.get(package).into_iter().flatten());
            }
        }
        all
    }
}

/// The file that is compiled in place of a package.
pub fn stand_in(folder: &Path, package: &str) -> PathBuf {
    folder.join(format!("{package}.rs"))
}

pub fn words(text: &str) -> HashSet<String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
}

#[cfg(test)]
#[test]
fn only_what_unnamed_dev_dependencies_alone_need_is_spared() {
    let tree = " app v1.0.0 (/a v2.0)\n|-- both both v1.0.0\n|   [build-dependencies]\n|   `-- cc cc v1.2.0\n\
                [dev-dependencies]\n|-- both both v1.0.0 (*)\n|-- md5 md-5 v0.1.0\n|   |-- both both v1.0.0 (*)\n\
                |   `-- deep deep v3.0.0 (proc-macro)\n`-- rand rand v0.9.0\n";
    let graph = Graph::read(tree, &[("rand", "my-dice")]);
    let spared = |name: &str| Vec::from_iter(graph.spared(|other| other == name).packages);
    assert_eq!(spared(""), ["deep-3.0.0", "md-5-0.1.0", "rand-0.9.0"]);
    assert_eq!(spared("md5"), ["rand-0.9.0"]);
    assert_eq!(spared("my_dice"), ["deep-3.0.0", "md-5-0.1.0"]);
}
