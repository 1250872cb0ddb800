//! From addresses in the counted executable to places in source code.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use addr2line::Loader;

pub const CLOSURE: &str = "{closure}";

/// A position in a function, as the debug information has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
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

pub struct Symbols {
    /// Without readable debug information, no address has a place.
    loader: Option<Loader>,
    known: RefCell<HashMap<u64, Vec<Place>>>,
}

impl Symbols {
    pub fn load(executable: &Path) -> Self {
        Self { loader: Loader::new(executable).ok(), known: RefCell::default() }
    }

    /// The call that returns to `address`, then the inlined calls that led to it.
    pub fn returning_to(&self, address: u64) -> Vec<Place> {
        self.known
            .borrow_mut()
            .entry(address)
            .or_insert_with(|| self.look_up(address - 1).unwrap_or_default())
            .clone()
    }

    fn look_up(&self, address: u64) -> Option<Vec<Place>> {
        let loader = self.loader.as_ref()?;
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
