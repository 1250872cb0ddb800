//! Work that only the first call does.

use std::cell::{OnceCell, RefCell};
use std::sync::OnceLock;

use crate::inputs::{mix, stretch};

thread_local! {
    static TREE_COUNTS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// The number of join trees with n joins, modulo 2^64. Each new entry of the memo table is a sum
/// over all the earlier ones, so the first call is quadratic.
pub fn join_trees(n: usize) -> u64 {
    let add = |sum: u64, (left, right): (&u64, &u64)| sum.wrapping_add(left.wrapping_mul(*right));
    TREE_COUNTS.with_borrow_mut(|memo| {
        if memo.is_empty() {
            memo.push(1);
        }
        while memo.len() <= n {
            let count = memo.iter().zip(memo.iter().rev()).fold(0, add); // guilty: join_trees
            memo.push(count);
        }
        memo[n]
    })
}

/// Scores, with values derived from them on first use.
pub struct Standings {
    scores: Vec<u32>,
    places: OnceCell<Vec<usize>>,
    etag: OnceCell<u64>,
}

impl Standings {
    /// Holds the scores, and derives nothing yet.
    pub fn new(scores: Vec<u32>) -> Self {
        Self { scores, places: OnceCell::new(), etag: OnceCell::new() }
    }

    /// Counts the players in the top ten places. The first call places each player by counting all
    /// the better scores: quadratic.
    pub fn top_ten(&self) -> usize {
        let places = self.places.get_or_init(|| {
            let place = |own| self.scores.iter().filter(|&s| s > own).count(); // guilty: top_ten
            self.scores.iter().map(place).collect() // guilty: top_ten
        });
        places.iter().filter(|&&place| place < 10).count()
    }

    /// A tag that changes with the scores. The first call builds a static table of constant size,
    /// and hashes each score once through it: linear.
    pub fn etag(&self) -> u64 {
        static TABLE: OnceLock<Vec<u64>> = OnceLock::new();
        let table = TABLE.get_or_init(|| (0..65_536).map(|i| stretch(i, 40)).collect());
        *self.etag.get_or_init(|| {
            self.scores.iter().fold(0, |tag, &score| mix(tag ^ table[score as usize % 65_536]))
        })
    }
}
