//! Fills a shadow with links to the real files. Where a link cannot be made, as to any file on
//! Windows, what a build may need is copied instead.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use filetime::FileTime;
use toml::Value;

use super::shadow::{Edited, LONG_AGO, below};
use crate::process;
use crate::support::error::{Error, Result};
use crate::support::paths;
use crate::workspace::{self, Workspace};

pub struct Links<'a> {
    mirror: &'a Path,
    target: &'a Path,
    workspace: &'a Workspace,
    packages: OnceCell<BTreeSet<PathBuf>>,
}

impl<'a> Links<'a> {
    pub fn new(mirror: &'a Path, target: &'a Path, workspace: &'a Workspace) -> Self {
        Self { mirror, target, workspace, packages: OnceCell::new() }
    }

    /// Fills the folders that lead down to the `own` paths with all else that they hold.
    pub fn around(&self, own: BTreeSet<&Path>) -> Result<()> {
        let folders: BTreeSet<&Path> =
            own.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        for &folder in &folders {
            for real in entries(folder) {
                if real == self.target && !folders.contains(&*real) {
                    self.packages_in_target()?;
                } else if !folders.contains(&*real) && !own.contains(&*real) {
                    self.as_needed(&real)?;
                }
            }
            keep_time(folder, &below(self.mirror, folder));
        }
        Ok(())
    }

    /// Tools such as cargo-patch keep path dependencies there. The builds are left out.
    fn packages_in_target(&self) -> Result<()> {
        let is_package = |folder: PathBuf| folder.join("Cargo.toml").is_file();
        let mut folders =
            entries(self.target).filter(|real| entries(real).chain([real.clone()]).any(is_package));
        folders.try_for_each(|real| self.whole(&real, &below(self.mirror, &real)))
    }

    /// Outside the repository, only packages are ever copied: a neighbour may be a whole disk.
    fn as_needed(&self, real: &Path) -> Result<()> {
        let to = below(self.mirror, real);
        if link(real, &to) {
            return Ok(());
        }
        let packages = self.packages.get_or_init(|| packages(self.workspace));
        let is_in = |folder: &Path| real.starts_with(folder);
        if packages.iter().any(|folder| is_in(folder))
            || real.is_file() && is_in(self.workspace.repository())
        {
            self.whole(real, &to)
        } else if packages.iter().any(|folder| folder.starts_with(real)) {
            entries(real).try_for_each(|inner| self.as_needed(&inner))
        } else {
            Ok(())
        }
    }

    /// Makes all of `real` appear at `to`.
    pub fn whole(&self, real: &Path, to: &Path) -> Result<()> {
        let failed = |cause| Error::file("copy", real, cause);
        fs::create_dir_all(to.parent().unwrap_or(to)).map_err(failed)?;
        let is_build = real == self.target || real.join("CACHEDIR.TAG").exists();
        if link(real, to) || is_build || real.ends_with(".git") {
            return Ok(());
        } else if real.is_file() {
            fs::copy(real, to).map_err(failed)?;
        } else if real.is_dir() && !real.is_symlink() {
            fs::create_dir_all(to).map_err(failed)?;
            entries(real).try_for_each(|inner| {
                self.whole(&inner, &to.join(inner.file_name().unwrap_or_default()))
            })?;
        }
        keep_time(real, to);
        Ok(())
    }
}

/// A folder on the way down may be one that we can pass through but not list.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn link(real: &Path, to: &Path) -> bool {
    let is_made = process::link(real, to).is_ok();
    if is_made {
        let _ = filetime::set_symlink_file_times(to, LONG_AGO, LONG_AGO);
    }
    is_made
}

/// Cargo goes by the times of files, and a build script that watches a folder by those of folders too.
fn keep_time(real: &Path, copy: &Path) {
    let modified: FileTime = Edited::of(real, String::new()).modified;
    let _ = filetime::set_file_mtime(copy, modified);
}

/// The workspace's folder, and every one that a `path` leads to from its manifests or configuration.
fn packages(workspace: &Workspace) -> BTreeSet<PathBuf> {
    fn paths_in(value: &Value, base: &Path, found: &mut Vec<PathBuf>) {
        for (key, value) in value.as_table().into_iter().flatten() {
            match value.as_str().filter(|_| key == "path") {
                Some(path) => found.push(paths::tidy(&base.join(path))),
                None => paths_in(value, base, found),
            }
        }
    }
    let members = workspace.members().iter().map(workspace::folder);
    let mut open: Vec<_> = members.chain([workspace.root()]).map(Path::to_owned).collect();
    for file in &workspace.config.files {
        file.table
            .get("patch")
            .into_iter()
            .for_each(|patch| paths_in(patch, &file.base, &mut open));
    }
    let mut all = BTreeSet::new();
    while let Some(folder) = open.pop() {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok();
        if let Some(manifest) = manifest.filter(|_| all.insert(folder.clone())) {
            paths_in(&Value::Table(manifest.parse().unwrap_or_default()), &folder, &mut open);
            // A package may inherit from a workspace above it.
            if manifest.contains("workspace") && !folder.starts_with(workspace.root()) {
                let mut above = folder.ancestors().skip(1).map(Path::to_owned);
                open.extend(above.find(|folder| folder.join("Cargo.toml").is_file()));
            }
        }
    }
    all
}
