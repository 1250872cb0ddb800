//! From addresses in the counted executable to places in source code.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use addr2line::Loader;

use crate::evidence::Site;

pub const CLOSURE: &str = "{closure}";

/// A position in a function, as the debug information has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub function: String,
    pub file: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Place {
    /// Whether this is in the standard library or a crate that it is built from.
    pub fn is_std(&self) -> bool {
        ["/rustc/", "/rust/deps/", "library/"].iter().any(|start| self.file.starts_with(start))
            || self.file.contains("/rustlib/src/")
    }
}

/// The debug information is read when it is first needed, and once for all ladders.
pub struct Symbols {
    executable: PathBuf,
    read: Mutex<Option<Read>>,
}

struct Read {
    /// Without readable debug information, no address has a place.
    loader: Option<Loader>,
    known: HashMap<u64, Vec<Place>>,
    operations: HashMap<u64, Arc<[u64]>>,
}

impl Symbols {
    pub fn of(executable: &Path) -> Self {
        Self { executable: executable.to_owned(), read: Mutex::default() }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Read) -> T) -> T {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        work(read.get_or_insert_with(|| Read {
            loader: Loader::new(&self.executable).ok(),
            known: HashMap::new(),
            operations: HashMap::new(),
        }))
    }

    /// The code at `address`, then the inlined calls that led to it.
    pub fn at(&self, address: u64) -> Vec<Place> {
        self.with(|Read { loader, known, .. }| {
            let look_up = || Self::look_up(loader.as_ref()?, address);
            known.entry(address).or_insert_with(|| look_up().unwrap_or_default()).clone()
        })
    }

    /// The call that returns to `address`, then the inlined calls that led to it.
    pub fn returning_to(&self, address: u64) -> Vec<Place> {
        self.at(address - 1)
    }

    /// The address of each operation in a stretch of code. An operation is a run of instructions
    /// that come from one place in the source. The length of the machine code would not do: it is
    /// mostly spills and callbacks, whose size depends on the rest of the function.
    pub fn operations(&self, code: Range<u64>) -> Arc<[u64]> {
        self.with(|Read { loader, operations, .. }| {
            let read = || {
                let rows = loader.as_ref()?.find_location_range(code.start, code.end).ok()?;
                let rows = rows.filter(|(_, _, at)| at.line.is_some());
                let mut rows: Vec<_> =
                    rows.map(|(start, _, at)| (start, (at.line, at.column, at.file))).collect();
                rows.dedup_by_key(|(_, place)| *place);
                Some(rows.into_iter().map(|(start, _)| start.max(code.start)).collect())
            };
            operations.entry(code.start).or_insert_with(|| read().unwrap_or_default()).clone()
        })
    }

    /// Where a basic block begins. Its first instructions are the counter's, and may have no line.
    pub fn of_block(&self, block: Site) -> Vec<Place> {
        const CALLBACK_BYTES: u64 = 16;
        [1, CALLBACK_BYTES]
            .into_iter()
            .flat_map(|offset| self.returning_to(block.0 + offset))
            .collect()
    }

    fn look_up(loader: &Loader, address: u64) -> Option<Vec<Place>> {
        let mut frames = loader.find_frames(address).ok()?;
        let mut places = Vec::new();
        while let Some(frame) = frames.next().ok()? {
            // Line tables leave out the name of a function into which nothing was inlined.
            let symbol =
                || Some(addr2line::demangle_auto(loader.find_symbol(address)?.into(), None));
            let name = frame
                .function
                .as_ref()
                .and_then(|function| function.demangle().ok())
                .or_else(symbol);
            let location = frame.location.as_ref();
            places.push(Place {
                function: short_name(name.as_deref().unwrap_or_default()),
                file: location.and_then(|at| at.file).unwrap_or_default().to_owned(),
                line: location.and_then(|at| at.line),
                column: location.and_then(|at| at.column).filter(|&column| column > 0),
            });
        }
        Some(places)
    }
}

/// `push` from `<Vec<T> as Stack>::push<u8>`.
fn short_name(name: &str) -> String {
    let mut depth = 0usize;
    let outside_brackets = |c: &char| {
        let was = depth;
        depth = if *c == '<' {
            depth + 1
        } else if *c == '>' {
            depth.saturating_sub(1)
        } else {
            depth
        };
        was == 0 && depth == 0
    };
    let plain: String = name.replace("->", "").chars().filter(outside_brackets).collect();
    let last = plain.rsplit("::").find(|segment| !segment.is_empty()).unwrap_or_default();
    if last.starts_with('{') { CLOSURE.to_owned() } else { last.to_owned() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_lose_their_paths_and_generics() {
        let names = ["<a::Vec<T> as b::Stack>::push<fn() -> u8>", "demo::dedup", "{closure#0}<u8>"];
        assert_eq!(names.map(super::short_name), ["push", "dedup", "{closure}"]);
    }
}
