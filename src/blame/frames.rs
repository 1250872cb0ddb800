//! From a place in the debug information to a frame that a person can open.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::symbols::Place;
use crate::harness::{Built, Shadow};
use crate::manifest::Ladder;
use crate::report::Frame;
use crate::support::error::Span;
use crate::support::paths;
use crate::workspace::{Workspace, package_in};

/// The runtime's function that calls a bare path, and so stands for the declaration.
pub(super) const CLIMB: &str = "climb";

/// What a frame in the declaration calls its function.
pub(super) const RUN: &str = "run";

pub struct Locator<'a> {
    workspace: &'a Workspace,
    shadow: &'a Shadow,
    repository: &'a Path,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace, shadow: &'a Shadow) -> Self {
        let repository = workspace.origin.as_ref().map(|origin| &*origin.repository);
        Self { workspace, shadow, repository: repository.unwrap_or(workspace.repository()) }
    }

    fn real_path(&self, place: &Place) -> PathBuf {
        paths::tidy(Path::new(&self.shadow.real_paths(&place.file)))
    }

    /// Whether the place is in the harness's own code. What build scripts generate is not.
    pub fn is_generated(&self, place: &Place) -> bool {
        let path = self.real_path(place);
        path.starts_with(&self.shadow.kept)
            && !path.starts_with(self.shadow.kept.join("build"))
            && !path.starts_with(self.shadow.graft_root())
    }

    /// Whether the place is a line of someone's code: not of std's, nor of the harness's own.
    pub(super) fn is_shown(&self, place: &Place, built: &Built) -> bool {
        place.line.is_some()
            && !place.is_std()
            && (Path::new(&place.file) == built.file
                || !self.is_generated(place)
                || place.function == CLIMB)
    }

    /// Whether the place is in the user's own repository, the declaration included.
    pub(super) fn is_own(&self, place: &Place) -> bool {
        self.is_generated(place) || self.in_repository(&self.real_path(place)).is_some()
    }

    pub fn frame(&self, place: &Place, ladder: &Ladder, built: &Built) -> Frame {
        let line = place.line.unwrap_or(1);
        if Path::new(&place.file) == built.file {
            return self.declaration(
                ladder,
                &built.declared_at(&ladder.workload, line, place.column.unwrap_or(1)),
            );
        }
        if self.is_generated(place) {
            return self.declaration(ladder, &ladder.workload.run.span);
        }
        let path = self.real_path(place);
        let (package, file) = path
            .ancestors()
            .skip(1)
            .find_map(|folder| Some((package_in(folder)?, paths::below(&path, folder)?)))
            .unwrap_or_else(|| (String::new(), self.workspace.shown(&path)));
        let text = fs::read_to_string(&path).unwrap_or_default();
        let lines: Vec<_> = text.lines().take(line as usize).collect();
        let opening = opening_line(&lines).filter(|_| lines.len() == line as usize);
        let line = opening.unwrap_or(line);
        // A revision's copy of a file is shown under the name that it has in the work tree.
        let repository_file = self.in_repository(&path);
        let own = repository_file.as_ref().filter(|_| self.workspace.origin.is_some());
        let shown = own.map_or(path, |file| paths::tidy(&self.repository.join(file)));
        Frame {
            function: place.function.clone(),
            package,
            file,
            line,
            column: place.column.filter(|_| opening.is_none()),
            repository_file,
            path: Some(self.workspace.shown(&shown)),
            source: lines.get((line as usize).wrapping_sub(1)).map(|&source| source.to_owned()),
        }
    }

    /// A place in the ladder's declaration.
    pub fn declaration(&self, ladder: &Ladder, span: &Span) -> Frame {
        let path = self.workspace.current_dir().join(&span.file.name);
        let is_file = path.is_file();
        let (before, _) = span.file.text.split_at(span.bytes.start);
        let line = span.line();
        Frame {
            function: RUN.to_owned(),
            package: ladder.package.clone(),
            file: if is_file { "Cargo.toml".to_owned() } else { span.file.name.clone() },
            line,
            column: Some(before.chars().rev().take_while(|&c| c != '\n').count() as u32 + 1),
            repository_file: self.in_repository(&path).filter(|_| is_file),
            path: Some(span.file.name.clone()),
            source: span.file.text.lines().nth(line as usize - 1).map(str::to_owned),
        }
    }

    fn in_repository(&self, path: &Path) -> Option<String> {
        if let Some(file) =
            self.workspace.origin.as_ref().and_then(|at| paths::below(path, &at.tree))
        {
            return Some(file);
        }
        let is_fetched =
            self.workspace.config.cargo_home().is_some_and(|home| path.starts_with(home));
        paths::below(path, self.repository)
            .filter(|_| !is_fetched && !path.starts_with(&self.shadow.kept))
    }
}

/// Values are dropped at a closing brace, which nobody would change. If the last of `lines` is one,
/// this is the number of the line that opens its block, going by the indentation.
pub(super) fn opening_line(lines: &[&str]) -> Option<u32> {
    let is_filler = |line: &str| line.trim().chars().all(|c| "{}()];,".contains(c));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (last, before) =
        lines.split_last().filter(|(last, _)| last.contains('}') && is_filler(last))?;
    let opens = |line: &&str| {
        indent(line) <= indent(last)
            && !is_filler(line)
            && !line.trim().starts_with([')', '#'])
            && line.trim() != "where"
    };
    before.iter().rposition(opens).map(|index| index as u32 + 1)
}
