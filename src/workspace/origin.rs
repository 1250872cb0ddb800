//! How a revision's workspace stands to today's.

use std::path::{Path, PathBuf};

use cargo_metadata::Package;

use super::Workspace;
use crate::support::paths;

#[derive(Clone)]
pub struct Origin {
    pub commit: String,
    /// The root of the repository's work tree.
    pub repository: PathBuf,
    /// The same folder at the revision.
    pub tree: PathBuf,
    /// Today's, for a revision that has none.
    pub lockfile: PathBuf,
    /// Cargo's `--config` values.
    pub config: Vec<String>,
}

impl Origin {
    pub fn moved(&self, path: &Path) -> PathBuf {
        let path = paths::tidy(path);
        path.strip_prefix(&self.repository).map_or(path.clone(), |below| self.tree.join(below))
    }

    /// A manifest of the revision from which Cargo would find the `packages`, if they were there.
    pub fn manifest_for(&self, today: &Workspace, packages: &[&Package]) -> Option<PathBuf> {
        let own = packages.iter().map(|package| package.manifest_path.clone().into());
        let mut manifests = [today.manifest()]
            .into_iter()
            .chain(own)
            .chain([today.root().join("Cargo.toml")])
            .map(|at| self.moved(&at));
        manifests.find(|manifest| manifest.is_file())
    }
}
