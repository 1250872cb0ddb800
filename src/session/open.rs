//! Builds a session's harnesses, from today's code or from a revision's.

use std::borrow::Cow;
use std::collections::HashSet;

use cargo_metadata::Package;

use super::Session;
use crate::harness::{self, Shadow, Unbuilt};
use crate::manifest::Ladder;
use crate::revision::{self, Commit, Repository, Slot};
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::support::text;
use crate::workspace::selection::Declared;
use crate::workspace::{Workspace, environment};

/// What is to be built.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub workspace: &'a Workspace,
    pub progress: &'a Progress,
    pub packages: &'a [&'a Package],
    /// All the ladders of the packages.
    pub declared: &'a [Ladder],
    pub selected: &'a [Ladder],
}

impl<'a> Plan<'a> {
    pub fn of(
        workspace: &'a Workspace,
        progress: &'a Progress,
        declared: &'a Declared,
        selected: &'a [Ladder],
    ) -> Self {
        let (packages, declared) = (&declared.packages, &declared.ladders);
        Self { workspace, progress, packages, declared, selected }
    }
}

impl<'a> Session<'a> {
    /// Builds today's code, and prints why any ladder could not be built.
    pub fn open(plan: &Plan<'a>) -> Result<Self> {
        let shadow = Shadow::open(&plan.workspace.target_dir(), plan.progress)?;
        plan.progress.show("building");
        let session = Self::build(plan, Cow::Borrowed(plan.workspace), shadow)?;
        let mut seen = HashSet::new();
        let errors = session.built.iter().filter_map(|built| Some(&built.as_ref().err()?.error));
        for error in errors.filter(|error| seen.insert(error.to_string())) {
            plan.progress.print(&format!("{}\n\n", error.styled()));
        }
        Ok(session)
    }

    /// Builds today's declarations on the code of `commit`, beside the shadow that holds the lock.
    pub fn at(
        plan: &Plan<'a>,
        shadow: &Shadow,
        repository: &Repository,
        commit: &Commit,
        slot: Slot,
    ) -> Result<Result<Self, Unbuilt>> {
        plan.progress.show(&format!("building {}", text::short_hash(&commit.0)));
        let own = shadow.beside(slot.name());
        let origin = revision::lay_out(plan.workspace, repository, commit, slot, &own)?;
        let Some(manifest) = origin.manifest_for(plan.workspace, plan.packages) else {
            return Ok(Err(Unbuilt::no_package()));
        };
        match plan.workspace.at(origin, manifest) {
            Ok(workspace) => Self::build(plan, Cow::Owned(workspace), own).map(Ok),
            Err(error) => Ok(Err(Unbuilt { error, is_in_code: false })),
        }
    }

    fn build(plan: &Plan<'a>, workspace: Cow<'a, Workspace>, shadow: Shadow) -> Result<Self> {
        let Plan { progress, declared, selected, .. } = *plan;
        let packages = plan.packages.iter().filter_map(|package| workspace.member(&package.name));
        let packages: Vec<_> = packages.collect();
        let built = harness::build(&workspace, &shadow, progress, &packages, declared, selected)?;
        let environment = environment::describe(&workspace);
        Ok(Self {
            workspace,
            progress,
            ladders: selected,
            built,
            environment,
            shadow: shadow.into(),
        })
    }
}
