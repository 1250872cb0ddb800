//! Reads what the counter wrote. `counter/interface.rs` has the format.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::protocol::RECORDS_FILE;
use crate::evidence::interface::{EDGE, END, FRAME, GAP, KIND, SAMPLE};
use crate::evidence::{Profile, Site};

/// A stack at the moment when a watched site did some work.
#[derive(Debug, Clone)]
pub struct Sample {
    pub site: Site,
    /// Return addresses, innermost first.
    pub returns: Vec<u64>,
}

/// The records of one call.
#[derive(Debug, Clone, Default)]
pub struct Records {
    sites: HashMap<Site, u64>,
    edges: Vec<(u64, Site)>,
    /// By the address of the comparison.
    pub gaps: HashMap<u64, u64>,
    pub samples: Vec<Sample>,
}

/// The program's control flow: the blocks that can run after each, calls by name included.
#[derive(Debug, Default)]
pub struct Flow {
    successors: HashMap<Site, Vec<Site>>,
    /// Every block in rising order, with how many of its successors are not calls. Those come first.
    blocks: Vec<(Site, usize)>,
}

fn pairs(folder: &Path) -> Vec<(u64, u64)> {
    let bytes = std::fs::read(folder.join(RECORDS_FILE)).unwrap_or_default();
    let pairs = bytes.as_chunks().0.as_chunks().0.iter();
    pairs.map(|&[key, value]| (u64::from_ne_bytes(key), u64::from_ne_bytes(value))).collect()
}

impl Flow {
    pub fn read(folder: &Path) -> Self {
        let mut flow = Self::default();
        for (key, value) in pairs(folder) {
            let from = Site(key & !KIND);
            match key & KIND {
                EDGE => flow.successors.entry(from).or_default().push(Site(value)),
                _ => flow.blocks.push((from, value as usize)),
            }
        }
        flow.blocks.sort_unstable();
        flow
    }

    pub fn blocks(&self) -> impl Iterator<Item = Site> {
        self.blocks.iter().map(|&(block, _)| block)
    }

    /// These blocks, and all that they lead to or call by name.
    pub fn closure(&self, from: impl IntoIterator<Item = Site>) -> HashSet<Site> {
        let (mut all, mut open) = (HashSet::new(), Vec::from_iter(from));
        while let Some(block) = open.pop() {
            open.extend(
                self.successors.get(&block).filter(|_| !all.contains(&block)).into_iter().flatten(),
            );
            all.insert(block);
        }
        all
    }

    /// The blocks of the same function that can follow `block`.
    pub fn within_function(&self, block: Site) -> &[Site] {
        let own = self.blocks.binary_search_by_key(&block, |&(other, _)| other).ok();
        let successors = own.zip(self.successors.get(&block));
        successors.and_then(|(own, all)| all.get(..self.blocks[own].1)).unwrap_or_default()
    }

    /// The addresses of a block's machine code, and whether it ends in a plain jump.
    pub fn extent(&self, block: Site) -> (Range<u64>, bool) {
        let after = self.blocks.partition_point(|&(other, _)| other <= block);
        let end = self.blocks.get(after).map_or(block.0 + 1, |(next, _)| next.0);
        (block.0..end, after.checked_sub(1).is_some_and(|own| self.blocks[own].1 == 1))
    }
}

impl Records {
    /// One for each call that ended.
    pub fn read(folder: &Path) -> Vec<Self> {
        let (mut calls, mut call) = (Vec::new(), Self::default());
        for (key, value) in pairs(folder) {
            match key & KIND {
                END => calls.push(std::mem::take(&mut call)),
                EDGE => call.edges.push((key & !KIND, Site(value))),
                GAP => _ = call.gaps.insert(key & !KIND, value),
                SAMPLE => call.samples.push(Sample { site: Site(value), returns: Vec::new() }),
                FRAME => call.samples.last_mut().into_iter().for_each(|s| s.returns.push(value)),
                _ if value == 0 => {}
                _ => *call.sites.entry(Site(key)).or_default() += value,
            }
        }
        calls
    }

    pub fn profile(&self, flow: &Flow, weight: impl Fn(Site) -> u64) -> Profile {
        let mut sites: Vec<_> = self.sites.keys().copied().collect();
        sites.sort_unstable();
        let successors =
            |from| flow.successors.get(&from).into_iter().flatten().map(move |&to| (from, to));
        // A call through a pointer was made by the last block that starts before it.
        let indirect = self.edges.iter().filter_map(|&(address, to)| {
            Some((*sites[..sites.partition_point(|site| site.0 < address)].last()?, to))
        });
        let edges = sites.iter().copied().flat_map(successors).chain(indirect);
        let edges = edges.filter(|(_, to)| self.sites.contains_key(to)).collect();
        let weights = sites.iter().map(|&site| (site, weight(site))).collect();
        Profile { sites: self.sites.clone(), weights, edges }
    }
}
