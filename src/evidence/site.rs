//! Places in the counted executable, and what each did in one call.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::interface::{BLOCK, BYTES, CALLS, CLOCK, HEAP, KIND};

/// A basic block, a call to a C routine, or a place that allocates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site(pub u64);

impl Site {
    /// These two can be sampled like a site.
    pub const WHOLE_HEAP: Self = Self(HEAP);
    pub const CLOCK: Self = Self(CLOCK);

    pub fn is_block(self) -> bool {
        self.0 & KIND == BLOCK
    }

    /// Whether the site's count is one of steps.
    pub fn is_work(self) -> bool {
        matches!(self.0 & KIND, BLOCK | BYTES)
    }

    /// Whether the site's count is the most bytes that it held.
    pub fn is_heap(self) -> bool {
        self.0 & KIND == HEAP
    }

    /// For the bytes of a C routine, the site that counts the calls to it.
    pub fn calls(self) -> Option<Self> {
        (self.0 & KIND == BYTES).then_some(Self(self.0 & !KIND | CALLS))
    }
}

/// The sites that were active in one call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub sites: HashMap<Site, u64>,
    /// The flow among them: an edge from each block to those that can run next, calls included.
    pub edges: Vec<(Site, Site)>,
}

/// A size at which a comparison outside std will first go the other way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Limit {
    pub size: u64,
    /// Where the comparison is in the executable.
    pub address: u64,
}
