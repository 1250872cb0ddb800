//! The code of a git revision, laid out under the target directory as a workspace to build.

mod git;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use git::Entry;
pub use git::{Commit, Repository};

use crate::harness::Shadow;
use crate::support::error::{Error, Result};
use crate::support::{hash, paths};
use crate::workspace::{self, Origin, Workspace};

/// Two revisions can be built at once. Each slot has its own files and its own artifacts.
#[derive(Debug, Clone, Copy)]
pub enum Slot {
    /// The revision that others are held to.
    Standard,
    /// The one that `bisect` is trying.
    Suspect,
}

impl Slot {
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Suspect => "suspect",
        }
    }

    /// Cargo names a package's artifacts by its path within the workspace and by its profile, so a
    /// revision's would overwrite today's. These settings tell them apart and change no code: the
    /// wrapper replaces the first, and the second does nothing to a library.
    fn marks(self) -> [&'static str; 2] {
        let strip = match self {
            Self::Standard => "strip=\"debuginfo\"",
            Self::Suspect => "strip=\"symbols\"",
        };
        ["debug=\"line-directives-only\"", strip]
    }
}

/// A repository or one of its submodules, at one commit.
struct Part {
    repository: Repository,
    commit: Commit,
    /// From the top repository's root.
    path: PathBuf,
    manifests: Vec<PathBuf>,
}

/// Lays `commit` out in a slot, whose `shadow` this is, and says how it stands to today's code.
pub fn lay_out(
    today: &Workspace,
    repository: &Repository,
    commit: &Commit,
    slot: Slot,
    shadow: &Shadow,
) -> Result<Origin> {
    let parts = parts(repository, commit, Path::new(""))?;
    let tree = export(&parts, &shadow.kept.join("revisions").join(slot.name()))?;
    let manifests = parts.iter().flat_map(|part| &part.manifests);
    let names = manifests.filter_map(|path| workspace::package_in(tree.join(path).parent()?));
    // A template's manifest may hold a name that Cargo would refuse.
    let is_valid = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let names: BTreeSet<_> = names.filter(|name| !name.is_empty()).filter(is_valid).collect();
    let profile = today.flags.profile();
    let marks = names.iter().flat_map(|name| {
        slot.marks().map(|mark| format!("profile.{profile}.package.\"{name}\".{mark}"))
    });
    Ok(Origin {
        commit: commit.0.clone(),
        repository: repository.root.clone(),
        tree: shadow.graft(&repository.root, &tree, today)?,
        lockfile: today.root().join("Cargo.lock"),
        config: marks.collect(),
    })
}

fn parts(repository: &Repository, commit: &Commit, path: &Path) -> Result<Vec<Part>> {
    let (mut manifests, mut below) = (Vec::new(), Vec::new());
    for entry in repository.entries(commit)? {
        match entry {
            Entry::File(file) if file.ends_with("Cargo.toml") => manifests.push(path.join(file)),
            Entry::File(_) => {}
            Entry::Submodule(folder, commit) => {
                // One that was never cloned is empty today too.
                let Some(submodule) = repository.submodule(&folder) else { continue };
                below.extend(parts(
                    &submodule,
                    &submodule.resolve(&commit.0)?,
                    &path.join(folder),
                )?);
            }
        }
    }
    let (repository, commit, path) = (repository.clone(), commit.clone(), path.to_owned());
    Ok([Part { repository, commit, path, manifests }].into_iter().chain(below).collect())
}

/// Brings the tree in `folder` up to date, and returns its path.
fn export(parts: &[Part], folder: &Path) -> Result<PathBuf> {
    let key = |path: &Path| format!("{:016x}", hash::stable(&[&path.to_string_lossy()]));
    let failed = |cause| Error::file("write to", folder, cause);
    // Only a tree that was finished, and has the same submodules, can be changed in place.
    let layout: String = parts.iter().map(|part| key(&part.repository.root)).collect();
    let (tree, finished) = (folder.join("tree"), folder.join("finished"));
    match fs::read_to_string(&finished) {
        Ok(earlier) if earlier == layout => fs::remove_file(&finished).map_err(failed)?,
        _ if folder.exists() => fs::remove_dir_all(folder).map_err(failed)?,
        _ => {}
    }
    for Part { repository, commit, path, .. } in parts {
        let own = paths::tidy(&tree.join(path));
        fs::create_dir_all(&own).map_err(failed)?;
        repository.export(commit, &own, &folder.join(key(path)))?;
    }
    fs::write(&finished, layout).map_err(failed)?;
    Ok(tree)
}
