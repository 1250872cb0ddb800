//! Costs that do not grow.

use std::collections::{HashMap, VecDeque};

use crate::inputs::{Rng, small_numbers};

/// The `n + 1` running totals of `n` numbers.
pub fn running_totals(n: usize) -> Vec<u64> {
    let mut totals = vec![0];
    for (i, number) in small_numbers(n).into_iter().enumerate() {
        totals.push(totals[i] + number);
    }
    totals
}

/// 1: a hundred range queries, each the difference of two running totals.
pub fn range_sums(totals: &[u64]) -> u64 {
    let mut rng = Rng::new(10);
    let mut pick = || totals[rng.below(totals.len())];
    (0..100).map(|_| pick().abs_diff(pick())).sum()
}

/// 1: 256 lookups in a hash map, whose load is bounded.
pub fn hash_lookup(map: &HashMap<usize, usize>) -> usize {
    let mut rng = Rng::new(11);
    (0..256).filter_map(|_| map.get(&rng.below(2 * map.len()))).sum()
}

/// 1: moves the front of a ring buffer to its back 500 times, and never has to grow it.
pub fn round_robin(queue: &mut VecDeque<u64>) -> Option<u64> {
    for _ in 0..500 {
        let task = queue.pop_front()?;
        queue.push_back(task.rotate_left(1));
    }
    queue.front().copied()
}

/// 1: always 50,000 dependent reads, though they miss the cache more as the table grows.
pub fn scattered_hops(next: &[usize]) -> Option<usize> {
    (0..50_000).try_fold(0, |at, _| next.get(at).copied())
}

/// 1: sorts everything up to 4,000 items, and only a sample of that many beyond.
pub fn sampled_median(items: &[u64]) -> Option<u64> {
    const SAMPLE: usize = 4000;
    let stride = (items.len() / SAMPLE).max(1);
    let mut sample: Vec<u64> = items.iter().step_by(stride).take(SAMPLE).copied().collect();
    sample.sort_unstable();
    sample.get(sample.len() / 2).copied()
}
