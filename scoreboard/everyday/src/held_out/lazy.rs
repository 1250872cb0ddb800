//! Work that only the first call does.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::OnceLock;

/// A text of lines, whose indexes are built on demand.
pub struct Document {
    text: String,
    outline: OnceCell<Vec<usize>>,
    counts: OnceLock<HashMap<String, usize>>,
}

impl Document {
    /// Holds a heading for each topic, and indexes nothing yet.
    pub fn new(topics: &[u32]) -> Self {
        let text = topics.iter().map(|topic| format!("# topic {}\n", topic % 700)).collect();
        Self { text, outline: OnceCell::new(), counts: OnceLock::new() }
    }

    /// The line of the last heading. The first call finds each heading's line by counting from the
    /// top of the text: quadratic.
    pub fn last_heading(&self) -> Option<usize> {
        let outline = self.outline.get_or_init(|| {
            let line = |at: usize| self.text[..at].lines().count(); // guilty: last_heading
            self.text.match_indices('#').map(|(at, _)| line(at)).collect() // guilty: last_heading
        });
        outline.last().copied()
    }

    /// How often a word occurs. The first call counts every word in one pass: linear.
    pub fn word_frequency(&self, word: &str) -> usize {
        let counts = self.counts.get_or_init(|| {
            let mut counts = HashMap::new();
            for word in self.text.split_whitespace() {
                *counts.entry(word.to_lowercase()).or_default() += 1;
            }
            counts
        });
        counts.get(word).copied().unwrap_or(0)
    }
}

thread_local! {
    static TARIFFS: RefCell<HashMap<usize, u64>> = RefCell::default();
}

/// The cheapest way to ship n crates in loads of any size, remembered by n. The first call tries
/// every last load for every smaller shipment: quadratic.
pub fn cheapest_shipment(n: usize) -> u64 {
    let plan = || {
        let fee = |load: usize| 90 + crate::inputs::mix(load as u64) % 50 + 3 * load as u64;
        let mut best = vec![0];
        for crates in 1..=n {
            let cost = |load| best[crates - load] + fee(load); // guilty: cheapest_shipment
            let least = (1..=crates).map(cost).min(); // guilty: cheapest_shipment
            best.push(least.unwrap_or(0));
        }
        best[n]
    };
    TARIFFS.with_borrow_mut(|tariffs| *tariffs.entry(n).or_insert_with(plan))
}
