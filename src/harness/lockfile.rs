//! The shadow's lockfile: always a copy, since Cargo would write through a link.

use std::fs;
use std::path::PathBuf;

use super::shadow::{self, Edited, LONG_AGO, Shadow};
use crate::output::destination::Destination;
use crate::support::error::Result;
use crate::support::hash;
use crate::workspace::Workspace;

pub struct Lockfile {
    pub real: PathBuf,
    /// What the shadow starts from; empty if nothing has been resolved yet.
    text: String,
    /// Where Cargo's resolution of a missing or stale lockfile is kept, so that it is made once
    /// and versions do not drift from run to run.
    resolved: PathBuf,
    /// Whether this is today's, on loan to a revision, whose changes to it are not kept.
    is_borrowed: bool,
}

impl Lockfile {
    /// The usual one, and any that the configuration names. Which is used depends on Cargo's version.
    pub fn all(workspace: &Workspace, shadow: &Shadow) -> Vec<Self> {
        let usual = workspace.root().join("Cargo.lock");
        let named = workspace.config.lockfile().map(|path| workspace.own(&path));
        let paths = named.filter(|named| *named != usual).into_iter().chain([usual]);
        paths.map(|real| Self::find(real, workspace, shadow)).collect()
    }

    fn find(real: PathBuf, workspace: &Workspace, shadow: &Shadow) -> Self {
        let today = workspace.origin.as_ref().map(|origin| &origin.lockfile);
        let source = today.filter(|_| !real.exists()).unwrap_or(&real);
        let own = fs::read_to_string(source).unwrap_or_default();
        let key = hash::stable(&[&source.to_string_lossy(), &own]);
        let resolved = shadow.kept.join(format!("resolved-{key:016x}.lock"));
        let locked = workspace.flags.locked || workspace.flags.frozen;
        let text = fs::read_to_string(&resolved).ok().filter(|_| !locked).unwrap_or(own);
        Self { is_borrowed: *source != real, real, text, resolved }
    }

    /// Where there is no lockfile yet, another file beside it keeps its folder from being a link.
    pub fn copy(&self) -> (PathBuf, Edited) {
        let exists = self.real.exists() || !self.text.is_empty();
        let path = if exists { self.real.clone() } else { shadow::copy_of(&self.real, 0) };
        (path, Edited { text: self.text.clone(), modified: LONG_AGO })
    }

    /// Keeps whatever Cargo has changed.
    pub fn keep(&self, shadow: &Shadow) -> Result<()> {
        match fs::read_to_string(shadow.path(&self.real)) {
            Ok(now) if now != self.text && !self.is_borrowed => {
                Destination::open(&self.resolved)?.write(&now)
            }
            _ => Ok(()),
        }
    }
}
