//! From addresses in the counted executable to places in source code.

mod dwarf;
mod pdb;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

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
        let file = self.file.replace('\\', "/");
        ["/rustc/", "/rust/deps/", "library/"].iter().any(|start| file.starts_with(start))
            || file.contains("/rustlib/src/")
    }
}

/// The debug information is read when it is first needed, and once for all ladders.
pub struct Symbols {
    executable: PathBuf,
    read: Mutex<Option<Read>>,
}

/// One format of debug information. See [`Symbols::at`] and [`Symbols::operations`].
trait Lines: Send {
    fn places(&self, address: u64) -> Option<Vec<Place>>;
    fn operations(&self, code: Range<u64>) -> Option<Vec<u64>>;
    fn has_columns(&self) -> bool;
}

struct Read {
    /// Without readable debug information, no address has a place.
    lines: Option<Box<dyn Lines>>,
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
            lines: match pdb::Pdb::beside(&self.executable) {
                Some(pdb) => Some(Box::new(pdb)),
                None => dwarf::Dwarf::of(&self.executable).map(|dwarf| Box::new(dwarf) as _),
            },
            known: HashMap::new(),
            operations: HashMap::new(),
        }))
    }

    pub fn has_columns(&self) -> bool {
        self.with(|read| read.lines.as_ref().is_some_and(|lines| lines.has_columns()))
    }

    /// The code at `address`, then the inlined calls that led to it.
    pub fn at(&self, address: u64) -> Vec<Place> {
        self.with(|Read { lines, known, .. }| {
            let look_up = || lines.as_ref()?.places(address);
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
        self.with(|Read { lines, operations, .. }| {
            let read = || lines.as_ref()?.operations(code.clone()).map(Arc::from);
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
    if last.starts_with('{') || last.starts_with("closure$") {
        CLOSURE.to_owned()
    } else {
        last.to_owned()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_lose_their_paths_and_generics() {
        let names = ["<a::Vec<T> as b::Stack>::push<fn() -> u8>", "demo::dedup", "{closure#0}<u8>"];
        assert_eq!(names.map(super::short_name), ["push", "dedup", "{closure}"]);
    }
}
