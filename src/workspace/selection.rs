//! Which ladders a command is about.

use std::collections::HashSet;
use std::str::FromStr;

use cargo_metadata::Package;
use clap::Args;

use crate::manifest::{self, Ladder, SettingFlags};
use crate::report::LadderReport;
use crate::support::error::{Error, Result};
use crate::support::text;
use crate::workspace::Workspace;

#[derive(Debug, Clone, Default, Args)]
pub struct SelectionFlags {
    /// Ladders, as NAME, NAME/CASE or PACKAGE::NAME [default: all]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Only ladders with any of these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Only ladders whose name contains this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
}

/// The ladders of the packages that a command looks at.
pub struct Declared<'a> {
    workspace: &'a Workspace,
    /// The packages that Cargo's flags choose, then those that only `package::name` brings in.
    pub packages: Vec<&'a Package>,
    chosen: usize,
    pub ladders: Vec<Ladder>,
}

impl<'a> Declared<'a> {
    pub fn read(workspace: &'a Workspace, names: &[String], flags: &SettingFlags) -> Result<Self> {
        let mut packages = workspace.chosen()?;
        let chosen = packages.len();
        for named in names.iter().filter_map(|name| workspace.member(name.split_once("::")?.0)) {
            if !packages.iter().any(|package| package.id == named.id) {
                packages.push(named);
            }
        }
        let mut ladders = Vec::new();
        for package in &packages {
            ladders.extend(workspace.ladders(package, flags, None)?);
        }
        Ok(Self { workspace, packages, chosen, ladders })
    }

    /// The selected ladders that can be run. A declaration that is only hunted is passed over.
    pub fn select(&self, flags: &SelectionFlags) -> Result<Vec<Ladder>> {
        Ok(self.select_all(flags)?.into_iter().filter(Ladder::has_input).collect())
    }

    /// In the order of the names given, or else of the declarations. Never empty.
    pub fn select_all(&self, flags: &SelectionFlags) -> Result<Vec<Ladder>> {
        if self.ladders.is_empty() {
            return Err(self.none_declared());
        }
        let mut selected: Vec<&Ladder> = Vec::new();
        if flags.names.is_empty() {
            selected.extend(&self.ladders);
        }
        for name in &flags.names {
            selected.extend(self.named(name)?);
        }
        let mut seen = HashSet::new();
        selected.retain(|ladder| {
            seen.insert((&ladder.package, &ladder.name))
                && (flags.tag.is_empty()
                    || flags.tag.iter().any(|tag| ladder.tags.iter().any(|t| t == tag.trim())))
                && flags.filter.as_ref().is_none_or(|text| ladder.name.contains(text))
        });
        if selected.is_empty() {
            let tags = self.ladders.iter().flat_map(|ladder| &ladder.tags).map(String::as_str);
            return Err(Error::new("no ladder matches the selection")
                .suggest(
                    flags.tag.first().map_or("", String::as_str),
                    tags.filter(|t| !flags.tag.iter().any(|f| f == t)),
                )
                .help("`cargo ladder list` shows the ladders and their tags"));
        }
        Ok(selected.into_iter().cloned().collect())
    }

    fn named(&self, typed: &str) -> Result<Vec<&Ladder>> {
        let covers = |name: &str, ladder: &Ladder| {
            ladder
                .name
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_meant = |ladder: &&Ladder| match typed.split_once("::") {
            Some((package, name)) if package == ladder.package && covers(name, ladder) => true,
            _ => {
                covers(typed, ladder)
                    && self.packages[..self.chosen].iter().any(|p| p.name == ladder.package)
            }
        };
        let found: Vec<_> = self.ladders.iter().filter(is_meant).collect();
        if found.is_empty() {
            if let Some(other) = self.others().find(|ladder| covers(typed, ladder)) {
                return Err(Error::new(format!("`{typed}` is a ladder of another package")).help(
                    format!("name it as `{}::{typed}`, or add `--workspace`", other.package),
                ));
            }
            let names = self.ladders.iter().flat_map(|l| [l.name.as_str(), l.declared_name()]);
            return Err(Error::new(format!("no ladder is named `{}`", text::printable(typed)))
                .suggest(typed.rsplit("::").next().unwrap_or(typed), names)
                .help("`cargo ladder list` shows the ladders"));
        }
        Ok(found)
    }

    /// The ladders of the members that Cargo's flags do not choose, as far as they can be read.
    fn others(&self) -> impl Iterator<Item = Ladder> {
        let members = self.workspace.members().iter();
        let others = members.filter(|member| !self.packages[..self.chosen].contains(member));
        others
            .flat_map(|other| self.workspace.ladders(other, &SettingFlags::default(), None))
            .flatten()
    }

    fn none_declared(&self) -> Error {
        let names: Vec<_> = self.packages.iter().map(|package| package.name.as_str()).collect();
        let error = Error::new(format!("no ladders are declared in `{}`", names.join("`, `")))
            .help(format!("add one to Cargo.toml, such as:\n\n{}\n ", manifest::EXAMPLE))
            .help("or measure an expression first: `cargo ladder try 'my_function(n)'`");
        if self.packages.len() < self.workspace.members().len() {
            return error.help("`--workspace` looks in the other packages too");
        }
        error
    }

    pub fn roster(&self) -> Roster {
        let unread = self.workspace.members().iter().filter(|p| !self.packages.contains(p));
        Roster {
            ladders: self.ladders.iter().map(|l| (l.package.clone(), l.name.clone())).collect(),
            unread_packages: unread.map(|package| package.name.to_string()).collect(),
        }
    }
}

/// The names that are declared, selected or not.
pub struct Roster {
    ladders: HashSet<(String, String)>,
    unread_packages: HashSet<String>,
}

impl Roster {
    /// Whether a saved ladder still exists. One in a package that was not read may.
    pub fn holds(&self, saved: &LadderReport) -> bool {
        self.unread_packages.contains(&saved.package)
            || self.ladders.contains(&(saved.package.clone(), saved.name.clone()))
    }
}

/// One of several equal parts of a selection, for a CI matrix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
        match parts {
            Some((k, count)) if (1..=count).contains(&k) => Ok(Self { index: k - 1, count }),
            _ => Err("expected K/N with K from 1 to N, such as 2/4"),
        }
    }
}

impl Shard {
    /// A ladder's shard follows from its package and name alone, so that adding or moving other
    /// declarations leaves it, and any baseline kept per shard, in place.
    pub fn holds(self, ladder: &Ladder) -> bool {
        let hash = crate::support::hash::stable(&[&ladder.package, &ladder.name]);
        hash % self.count as u64 == self.index as u64
    }
}
