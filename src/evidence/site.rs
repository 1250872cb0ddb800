//! Places in the counted executable, and what each did in one call.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::interface::{BLOCK, BYTES, CALLS, CLOCK, HEAP, KIND};
use crate::report::Metric;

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

    /// What the site's count is a part of: steps, the peak heap, or neither.
    pub fn metric(self) -> Option<Metric> {
        match self.0 & KIND {
            BLOCK | BYTES => Some(Metric::Steps),
            HEAP => Some(Metric::Space),
            _ => None,
        }
    }

    /// For the bytes of a C routine, the address to which its calls return.
    pub fn caller(self) -> Option<u64> {
        (self.0 & KIND == BYTES).then_some(self.0 & !KIND)
    }

    /// For the bytes of a C routine, the site that counts the calls to it.
    pub fn calls(self) -> Option<Self> {
        self.caller().map(|address| Self(address | CALLS))
    }
}

/// The sites that were active in one call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The hits of each or, for one that allocates, the most bytes that it held.
    pub sites: HashMap<Site, u64>,
    /// The steps that one hit is worth, where that is not 1.
    pub weights: HashMap<Site, u64>,
    /// The flow among them: an edge from each block to those that can run next, calls included.
    pub edges: Vec<(Site, Site)>,
}

impl Profile {
    pub fn count_at(&self, site: Site) -> u64 {
        self.sites.get(&site).map_or(0, |hits| hits * self.weights.get(&site).unwrap_or(&1))
    }

    pub fn steps(&self) -> u64 {
        let working = self.sites.keys().filter(|site| site.metric() == Some(Metric::Steps));
        working.map(|&site| self.count_at(site)).sum()
    }
}

/// A size past which a comparison outside std goes the other way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Limit {
    pub size: u64,
    /// Where the comparison is in the executable.
    pub address: u64,
}
