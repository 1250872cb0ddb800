//! Costs that grow as log n.

use std::collections::{BTreeSet, BinaryHeap};

use crate::inputs::Rng;

/// log n: 256 searches, each halving a sorted slice until one item is left.
pub fn binary_search(sorted: &[usize]) -> usize {
    let mut rng = Rng::new(20);
    (0..256).filter(|_| sorted.binary_search(&rng.below(2 * sorted.len())).is_ok()).count()
}

/// log n: 256 descents of a B-tree.
pub fn btree_lookup(set: &BTreeSet<usize>) -> usize {
    let mut rng = Rng::new(21);
    (0..256).filter(|_| set.contains(&rng.below(2 * set.len()))).count()
}

/// log n: one new key, which descends a B-tree and splits at most one node on each level.
pub fn btree_insert(set: &mut BTreeSet<usize>) -> bool {
    set.insert(set.len() | 1)
}

/// log n: one pop, which sifts an item from the root of a binary heap to a leaf.
pub fn heap_pop(heap: &mut BinaryHeap<u64>) -> Option<u64> {
    heap.pop()
}

/// log n: one squaring for each bit of the exponent.
pub fn modular_power(mut exponent: usize) -> u64 {
    const MODULUS: u64 = 1_000_000_007;
    let (mut base, mut result) = (5, 1);
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = result * base % MODULUS;
        }
        base = base * base % MODULUS;
        exponent /= 2;
    }
    result
}

/// log n: Euclid's algorithm on eight random pairs up to n takes 0.84 ln n divisions on average.
pub fn euclid_gcd(n: usize) -> usize {
    let mut rng = Rng::new(22);
    let mut total = 0;
    for _ in 0..8 {
        let (mut a, mut b) = (1 + rng.below(n), 1 + rng.below(n));
        while b != 0 {
            (a, b) = (b, a % b);
        }
        total += a;
    }
    total
}

/// log n: bisects `0..n`, after filling a table of fixed size that costs far more.
pub fn table_then_bisect(n: usize) -> u64 {
    let mut rng = Rng::new(n as u64);
    let table: Vec<u64> = (0..1024).map(|_| rng.next_u64()).collect();
    let (mut low, mut high, mut trail) = (0, n, 0);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        trail ^= table[middle % table.len()];
        if middle.saturating_mul(middle) <= n {
            low = middle;
        } else {
            high = middle;
        }
    }
    trail
}
