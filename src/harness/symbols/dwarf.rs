//! Debug information on Linux and macOS.

use std::ops::Range;
use std::path::Path;

use addr2line::Loader;

use super::{Lines, Place, short_name};

pub struct Dwarf {
    loader: Loader,
    /// What the counter's addresses are counted from.
    base: u64,
}

impl Dwarf {
    pub fn of(executable: &Path) -> Option<Self> {
        let loader = Loader::new(executable).ok()?;
        Some(Self { base: loader.relative_address_base(), loader })
    }
}

impl Lines for Dwarf {
    fn has_columns(&self) -> bool {
        true
    }

    fn places(&self, address: u64) -> Option<Vec<Place>> {
        let (loader, address) = (&self.loader, self.base + address);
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

    fn operations(&self, code: Range<u64>) -> Option<Vec<u64>> {
        let rows = self.loader.find_location_range(self.base + code.start, self.base + code.end);
        let rows = rows.ok()?.filter(|(_, _, at)| at.line.is_some());
        let mut rows: Vec<_> =
            rows.map(|(start, _, at)| (start, (at.line, at.column, at.file))).collect();
        rows.dedup_by_key(|(_, place)| *place);
        Some(rows.into_iter().map(|(start, _)| (start - self.base).max(code.start)).collect())
    }
}
