//! Costs that grow as n log n.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::inputs::{Graph, digest};
use crate::quadratic::insertion_sort;

/// n log n: log n levels of halving, each of which merges all n items.
pub fn merge_sort(items: &[u64]) -> Vec<u64> {
    if items.len() < 2 {
        return items.to_vec();
    }
    let (left, right) = items.split_at(items.len() / 2);
    merge(&merge_sort(left), &merge_sort(right))
}

fn merge(left: &[u64], right: &[u64]) -> Vec<u64> {
    let mut merged = Vec::with_capacity(left.len() + right.len());
    let (mut i, mut j) = (0, 0);
    while i < left.len() && j < right.len() {
        if left[i] <= right[j] {
            merged.push(left[i]);
            i += 1;
        } else {
            merged.push(right[j]);
            j += 1;
        }
    }
    merged.extend_from_slice(&left[i..]);
    merged.extend_from_slice(&right[j..]);
    merged
}

/// n log n: a comparison sort of distinct numbers in random order.
pub fn unstable_sort(mut items: Vec<u64>) -> Vec<u64> {
    items.sort_unstable();
    items
}

/// n log n: a comparison sort of distinct words of bounded length, in random order.
pub fn sort_words(words: &[String]) -> Vec<&str> {
    let mut sorted: Vec<&str> = words.iter().map(String::as_str).collect();
    sorted.sort();
    sorted
}

/// n log n: each of n pops sifts an item down a binary heap.
pub fn heap_sort(items: Vec<u64>) -> Vec<u64> {
    BinaryHeap::from(items).into_sorted_vec()
}

/// n log n: n random keys each descend a B-tree.
pub fn btree_index(items: &[u64]) -> BTreeMap<u64, usize> {
    let mut index = BTreeMap::new();
    for (position, &item) in items.iter().enumerate() {
        index.insert(item, position);
    }
    index
}

/// n log n: every vertex passes through a heap that, on a random graph, holds a fixed share of them.
pub fn dijkstra(graph: &Graph, source: usize) -> Vec<u64> {
    let mut distances = vec![u64::MAX; graph.len()];
    let mut heap = BinaryHeap::new();
    if let Some(distance) = distances.get_mut(source) {
        *distance = 0;
        heap.push(Reverse((0, source)));
    }
    while let Some(Reverse((distance, vertex))) = heap.pop() {
        if distance > distances[vertex] {
            continue;
        }
        for &(target, weight) in &graph[vertex] {
            if distance + weight < distances[target] {
                distances[target] = distance + weight;
                heap.push(Reverse((distance + weight, target)));
            }
        }
    }
    distances
}

/// n log n: n binary searches in a list of tails that random input grows to 2 sqrt(n).
pub fn increasing_subsequence(items: &[u64]) -> usize {
    let mut tails: Vec<u64> = Vec::new();
    for &item in items {
        let length = tails.partition_point(|&tail| tail < item);
        match tails.get_mut(length) {
            Some(tail) => *tail = item,
            None => tails.push(item),
        }
    }
    tails.len()
}

/// n log n: each d visits its n/d multiples, and those add up to a harmonic series.
pub fn divisor_sieve(n: usize) -> Vec<u32> {
    let mut counts = vec![0; n + 1];
    for divisor in 1..=n {
        (divisor..=n).step_by(divisor).for_each(|multiple| counts[multiple] += 1);
    }
    counts
}

/// n log n: a Walsh-Hadamard transform makes log n passes over the input, padded to a power of two.
pub fn padded_transform(items: &[u64]) -> Vec<u64> {
    let mut values = items.to_vec();
    values.resize((items.len() + 1).next_power_of_two(), 0);
    for level in 0..values.len().ilog2() {
        for block in values.chunks_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (a.wrapping_add(*b), a.wrapping_sub(*b));
            }
        }
    }
    values
}

/// A node of an unbalanced search tree.
pub struct Node {
    key: u64,
    children: [Option<Box<Node>>; 2],
}

/// n log n: random keys land 2 ln n deep on average in an unbalanced tree of boxes.
pub fn random_search_tree(keys: &[u64]) -> Option<Box<Node>> {
    let mut root: Option<Box<Node>> = None;
    for &key in keys {
        let mut slot = &mut root;
        while let Some(node) = slot {
            slot = &mut node.children[usize::from(key > node.key)];
        }
        *slot = Some(Box::new(Node { key, children: [None, None] }));
    }
    root
}

/// n log n: sorts an eighth of the digests, which costs less than the linear work of making them.
pub fn hash_then_rank(words: &[String]) -> Vec<u64> {
    let digests = words.iter().map(|word| digest(word.to_uppercase()));
    let mut sample: Vec<u64> = digests.filter(|digest| digest.is_multiple_of(8)).collect();
    sample.sort_unstable();
    sample
}

/// n log n: merges down to runs of 256, whose insertion sorts are linear in total but heavy.
pub fn hybrid_sort(items: &[u64]) -> Vec<u64> {
    if items.len() <= 256 {
        return insertion_sort(items.to_vec());
    }
    let (left, right) = items.split_at(items.len() / 2);
    merge(&hybrid_sort(left), &hybrid_sort(right))
}
