//! A unit is the Cargo target that a ladder's code is compiled in, and so one harness.

use std::path::{Path, PathBuf};

use cargo_metadata::{Edition, Package, Target};

use super::modules::{self, ModuleEnd};
use super::{Flavour, shadow};
use crate::manifest::Workload;
use crate::support::error::{Error, Result};
use crate::support::{hash, paths};
use crate::workspace;

#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub package: &'a Package,
    /// The library or binary whose source the harness is a copy of. With `None`, the harness is
    /// a crate of its own that uses the library from outside.
    pub inside: Option<&'a Target>,
    /// Whether it is compiled with `cfg(test)`, for a module that exists only then.
    pub is_test: bool,
}

/// A unit has several harnesses, so that a ladder which is built need not be built again when another
/// is selected. Each berth is a pair of bench targets, and Cargo keeps each up to date.
#[derive(Clone, Copy, PartialEq)]
pub struct Berth(u64);

impl Berth {
    /// Expressions from the command line come and go, so they stay out of the declarations' way.
    pub const FOR_TRIALS: Self = Self(4);
    pub const FIRST: Self = Self(0);

    /// The berth for the ladders that this one lacks. With none, this one is rebuilt.
    pub fn next(self) -> Option<Self> {
        (self.0 + 1 < Self::FOR_TRIALS.0).then_some(Self(self.0 + 1))
    }

    pub fn all() -> impl Iterator<Item = (Self, Flavour)> {
        (0..=Self::FOR_TRIALS.0)
            .flat_map(|berth| [Flavour::Timed, Flavour::Counted].map(|f| (Self(berth), f)))
    }
}

/// Where in a unit a ladder's expressions stand.
#[derive(Clone)]
pub struct Placement<'a> {
    pub unit: Unit<'a>,
    /// The module's path, with `::` between segments; empty for the root.
    pub module: String,
    /// Empty for the root.
    pub module_ends: Vec<ModuleEnd>,
}

impl<'a> Unit<'a> {
    /// A number that tells this unit from any other in the workspace.
    pub fn key(&self) -> u64 {
        let (name, kind) =
            self.inside.map_or(("", ""), |t| (&t.name, if t.is_bin() { "bin" } else { "lib" }));
        hash::stable(&[&self.package.name, name, kind, if self.is_test { "test" } else { "" }])
    }

    pub fn library(&self) -> Option<&'a Target> {
        self.package.targets.iter().find(|t| {
            !(t.is_bin() || t.is_example() || t.is_test() || t.is_bench() || t.is_custom_build())
        })
    }

    /// The name by which code knows the crate.
    pub fn crate_name(&self) -> String {
        self.inside.or(self.library()).map_or("", |target| &target.name).replace('-', "_")
    }

    pub fn bench_name(&self, berth: Berth, flavour: Flavour) -> String {
        let flavour = if flavour == Flavour::Timed { "timed" } else { "counted" };
        format!("{}_{:08x}_{flavour}", self.crate_name(), self.key().wrapping_add(berth.0) as u32)
    }

    pub fn required_features(&self) -> Vec<String> {
        self.inside.map(|target| target.required_features.clone()).unwrap_or_default()
    }

    /// Whether the harness's own code is of the 2015 edition.
    pub fn is_2015(&self) -> bool {
        self.inside.is_some_and(|target| target.edition == Edition::E2015)
    }

    /// The crate root that the harness is made from. It exists only for a unit inside a target.
    pub fn root(&self) -> PathBuf {
        match self.inside {
            Some(target) => paths::tidy(target.src_path.as_std_path()),
            None => workspace::folder(self.package).join("harness.rs"),
        }
    }

    /// Each bench has its own, since Cargo warns about a file that two targets share.
    pub fn root_copy(&self, berth: Berth, flavour: Flavour) -> PathBuf {
        shadow::copy_of(&self.root(), self.key().wrapping_add(2 * berth.0 + flavour as u64))
    }
}

/// Decides where `workload` is evaluated.
pub fn place<'a>(package: &'a Package, workload: &Workload) -> Result<Placement<'a>> {
    let outside = Unit { package, inside: None, is_test: false };
    let library = outside.library().filter(|_| workload.bin.is_none());
    if library.is_some() && workload.module.is_none() {
        return Ok(Placement { unit: outside, module: String::new(), module_ends: Vec::new() });
    }
    let typed = workload.module.as_ref().map_or("", |module| &module.text);
    let mut path: Vec<_> = typed
        .split("::")
        .map(|s| s.trim().trim_start_matches("r#"))
        .filter(|s| !s.is_empty())
        .collect();
    if path.first() == Some(&"crate") {
        path.remove(0);
    }
    let targets: Vec<_> = library.into_iter().chain(binaries(package, workload)?).collect();
    // `my_crate::parser` means `parser`, unless there is a module of the crate's own name.
    let unprefixed = path
        .split_first()
        .filter(|(first, _)| **first == outside.crate_name())
        .map(|(_, rest)| rest);
    for path in [&path[..]].into_iter().chain(unprefixed) {
        for &target in &targets {
            let ends = modules::find(Path::new(&target.src_path), path);
            if !ends.is_empty() {
                let is_test = ends.iter().all(|end| end.is_test);
                let module_ends = if path.is_empty() { Vec::new() } else { ends };
                return Ok(Placement {
                    unit: Unit { package, inside: Some(target), is_test },
                    module: path.join("::"),
                    module_ends,
                });
            }
        }
    }
    Err(match &workload.module {
        Some(module) => {
            Error::new(format!("package `{}` has no module `{}`", package.name, path.join("::")))
                .at(&module.span, "")
                .help(
                    "give the path from the crate's root, such as \"parser::lexer\", or \"crate\"",
                )
        }
        None => {
            Error::new(format!("package `{}` has neither a library nor a binary", package.name))
                .at(&workload.run.span, "")
        }
    })
}

/// The binary that `bin` names, or all of them, with the one that `cargo run` would pick first.
fn binaries<'a>(package: &'a Package, workload: &Workload) -> Result<Vec<&'a Target>> {
    let mut binaries: Vec<_> = package.targets.iter().filter(|target| target.is_bin()).collect();
    let Some(bin) = &workload.bin else {
        binaries.sort_by_key(|t| {
            (package.default_run.as_ref() != Some(&t.name), !t.src_path.ends_with("src/main.rs"))
        });
        return Ok(binaries);
    };
    binaries.iter().find(|target| target.name == bin.text).map(|&target| vec![target]).ok_or_else(
        || {
            let names: Vec<_> = binaries.iter().map(|target| target.name.as_str()).collect();
            Error::new(format!("package `{}` has no such binary", package.name))
                .at(&bin.span, "")
                .help(format!("its binaries are: {}", names.join(", ")))
        },
    )
}
