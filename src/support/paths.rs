//! Paths, handled by their spelling alone, as Cargo handles them.

use std::path::{Component, Path, PathBuf};

/// `path` without `.` and `..`. Links are not followed.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.pop() => {}
            other => tidy.push(other),
        }
    }
    tidy
}

/// `path` from `base`, with forward slashes, if it lies below it.
pub fn below(path: &Path, base: &Path) -> Option<String> {
    let parts: Vec<_> =
        path.strip_prefix(base).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

/// Whether two paths name one file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| {
        path.canonicalize().or_else(|_| std::path::absolute(path).map(|path| tidy(&path))).ok()
    };
    resolve(a).is_some_and(|a| Some(a) == resolve(b))
}
