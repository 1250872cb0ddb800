//! Code whose growth changes at a built-in limit.

use std::collections::{HashMap, HashSet, VecDeque};

/// Counts deliveries that repeat a recent one. Each scans at most 4,096 ids: linear.
pub fn redeliveries(ids: &[u64]) -> usize {
    let mut recent = VecDeque::new();
    let mut repeats = 0;
    for id in ids {
        repeats += usize::from(recent.contains(id));
        if recent.len() == 4096 {
            recent.pop_front();
        }
        recent.push_back(*id);
    }
    repeats
}

/// Keeps an undo history, newest first. Each edit shifts at most 18,000 entries: linear.
pub fn undo_history(edits: &[u32]) -> Vec<u32> {
    const DEPTH: usize = 18_000;
    let mut history = Vec::new();
    for &edit in edits {
        history.insert(0, edit);
        if history.len() > DEPTH {
            history.pop();
        }
    }
    history
}

/// Ranks each reading among its neighbours. There are at most 3,000 on each side: linear.
pub fn local_ranks(readings: &[u32]) -> Vec<usize> {
    let radius = 3000;
    let mut ranks = Vec::with_capacity(readings.len());
    for (i, reading) in readings.iter().enumerate() {
        let around = &readings[i.saturating_sub(radius)..(i + radius).min(readings.len())];
        ranks.push(around.iter().filter(|other| *other < reading).count());
    }
    ranks
}

/// Counts samples that set a high for their period. A period holds 10,000 samples, so no scan is
/// longer than that: linear.
pub fn period_highs(samples: &[u32]) -> usize {
    let mut period = Vec::new();
    let mut highs = 0;
    for (tick, &sample) in samples.iter().enumerate() {
        if tick % 10_000 == 0 {
            period.clear();
        }
        highs += usize::from(sample > period.iter().copied().fold(0, u32::max));
        period.push(sample);
    }
    highs
}

/// Counts similar fingerprints within each page. A page of 2,500 has a bounded number of pairs,
/// and there are n / 2,500 pages: linear.
pub fn similar_in_page(fingerprints: &[u64]) -> usize {
    let mut similar = 0;
    for page in fingerprints.chunks(2500) {
        for (i, print) in page.iter().enumerate() {
            similar += page.iter().take(i).filter(|&old| (old ^ print).count_ones() < 20).count();
        }
    }
    similar
}

/// Counts distinct sessions. The first 6,000 go in a set, and each later one scans an overflow
/// list of all the others: quadratic.
pub fn session_overflow(ids: &[u64]) -> usize {
    let mut table = HashSet::new();
    let mut overflow = Vec::new();
    for &id in ids {
        if table.len() < 6000 {
            table.insert(id);
        } else if !table.contains(&id) {
            let known = overflow.contains(&id); // guilty: session_overflow
            if !known {
                overflow.push(id);
            }
        }
    }
    table.len() + overflow.len()
}

/// Fills a cache with distinct keys and a budget of 100,000 entries. Every entry is pinned, so past
/// the budget each insertion sweeps the whole cache and frees nothing: quadratic.
pub fn pinned_cache(keys: &[u64]) -> usize {
    const BUDGET: usize = 100_000;
    let mut pins: HashMap<u64, u32> = HashMap::new();
    for &key in keys {
        *pins.entry(key).or_default() += 1;
        if pins.len() > BUDGET {
            pins.retain(|_, count| *count > 0); // guilty: pinned_cache
        }
    }
    pins.len()
}
