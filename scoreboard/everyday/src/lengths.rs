//! Code that behaves differently when the length is not a power of two.

use crate::inputs::mix;

/// Pairs players for a round. An odd field gives a bye to the most typical player, who is found by
/// comparing every pair: quadratic at odd lengths.
pub fn pair_players(ratings: &[u32]) -> Vec<(u32, u32)> {
    let mut field = ratings.to_vec();
    if field.len() % 2 == 1 {
        let gap = |a: u32, b: u32| u64::from(a.abs_diff(b));
        let spread = |a| field.iter().map(|&b| gap(a, b)).sum::<u64>(); // guilty: pair_players
        let bye = (0..field.len()).min_by_key(|&i| spread(field[i])); // guilty: pair_players
        field.swap_remove(bye.unwrap_or(0));
    }
    field.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

/// Fills a linearly probed table whose size is the next power of two above n. Just below a power
/// of two it ends full, and filling such a table with random keys takes n^1.5 probes.
pub fn symbol_table(hashes: &[u64]) -> Vec<Option<u64>> {
    let mut slots = vec![None; (hashes.len() + 1).next_power_of_two()];
    let mask = slots.len() - 1;
    for &hash in hashes {
        let mut at = hash as usize & mask;
        let taken = |at: usize| slots[at].is_some(); // guilty: symbol_table
        let skip = (0..mask).take_while(|i| taken((at + i) & mask)).count(); // guilty: symbol_table
        at = (at + skip) & mask;
        slots[at] = Some(hash);
    }
    slots
}

/// Spreads n keys over n shards. A mask serves a power of two, and any other count takes a rehash
/// and a division, which is slower by a constant factor: linear.
pub fn shard_loads(keys: &[u64]) -> Vec<u32> {
    let shards = keys.len() as u64;
    let mut loads = vec![0; keys.len()];
    for &key in keys {
        let shard = if shards.is_power_of_two() { key & (shards - 1) } else { mix(key) % shards };
        loads[shard as usize] += 1;
    }
    loads
}

/// The root of a complete hash tree. The levels halve, so it takes n - 1 hashes: linear.
/// Panics unless the length is a power of two.
pub fn merkle_root(leaves: &[u64]) -> u64 {
    assert!(leaves.len().is_power_of_two(), "the leaf count must be a power of two");
    let mut level = leaves.to_vec();
    while level.len() > 1 {
        level = level.chunks_exact(2).map(|pair| mix(pair[0].rotate_left(17) ^ pair[1])).collect();
    }
    level[0]
}
