//! Checks cost far more than scouting does, so they wait their turn.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::pattern::Pattern;

/// Patterns that wait for a check, while those have had their part of the effort.
pub struct Backlog {
    /// The shortest first, and of those the latest.
    waiting: BTreeMap<(usize, Reverse<u64>), Pattern>,
    part: f64,
    pub spent: u64,
}

impl Backlog {
    pub fn new(part: f64) -> Self {
        Self { waiting: BTreeMap::new(), part, spent: 0 }
    }

    pub fn push(&mut self, pattern: Pattern, serial: u64) {
        self.waiting.insert((pattern.length(), Reverse(serial)), pattern);
    }

    pub fn pop(&mut self, all_spent: u64) -> Option<Pattern> {
        let is_due = self.spent as f64 <= self.part * all_spent as f64;
        is_due.then(|| self.waiting.pop_first()).flatten().map(|(_, pattern)| pattern)
    }
}
