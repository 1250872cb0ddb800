//! Costs that grow as n.

use std::collections::{HashMap, HashSet, LinkedList, VecDeque};

use crate::inputs::{Graph, Rng, sieve, sparse_graph};

/// n: one multiplication for each byte.
pub fn checksum(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// n: splits the text once, and hashes each word once.
pub fn word_count(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

/// n: one hash-set insertion for each item.
pub fn hash_dedup(items: &[u64]) -> Vec<u64> {
    let mut seen = HashSet::new();
    items.iter().copied().filter(|&item| seen.insert(item)).collect()
}

/// n: the Knuth-Morris-Pratt border falls no more often than it has risen, once for each byte.
pub fn prefix_function(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let mut borders = vec![0; bytes.len()];
    for i in 1..bytes.len() {
        let mut border = borders[i - 1];
        while border > 0 && bytes[i] != bytes[border] {
            border = borders[border - 1];
        }
        borders[i] = border + usize::from(bytes[i] == bytes[border]);
    }
    borders
}

/// n: one push or one pop for each character.
pub fn unmatched_brackets(text: &str) -> Vec<char> {
    let mut stack = Vec::new();
    for bracket in text.chars() {
        match (stack.last(), bracket) {
            (Some('('), ')') | (Some('['), ']') => _ = stack.pop(),
            _ => stack.push(bracket),
        }
    }
    stack
}

/// n: each character is decoded, mapped and encoded once.
pub fn upper_case(text: &str) -> String {
    text.to_uppercase()
}

/// n: each entry of the table is the sum of three earlier ones.
pub fn staircase_ways(n: usize) -> u64 {
    let mut ways = vec![0, 0, 1];
    for step in 0..n {
        ways.push((ways[step] + ways[step + 1] + ways[step + 2]) % 1_000_000_007);
    }
    ways[n + 2]
}

/// A binary tree; `None` is the empty one.
pub struct Tree(Option<Box<(Tree, Tree)>>);

pub fn balanced_tree(n: usize) -> Tree {
    Tree((n > 0).then(|| Box::new((balanced_tree(n / 2), balanced_tree(n - 1 - n / 2)))))
}

/// n: the recursion visits each node once.
pub fn tree_height(tree: &Tree) -> usize {
    tree.0.as_deref().map_or(0, |(left, right)| 1 + tree_height(left).max(tree_height(right)))
}

/// A sparse graph with only the edges that lead to a later vertex.
pub fn acyclic_graph(n: usize) -> Graph {
    let mut graph = sparse_graph(n);
    for (vertex, edges) in graph.iter_mut().enumerate() {
        edges.retain(|&(target, _)| target > vertex);
    }
    graph
}

/// n: Kahn's algorithm passes twice over at most 4n edges.
pub fn topological_order(graph: &Graph) -> Vec<usize> {
    let mut waiting = vec![0_u32; graph.len()];
    graph.iter().flatten().for_each(|&(target, _)| waiting[target] += 1);
    let mut ready: Vec<usize> = (0..graph.len()).filter(|&vertex| waiting[vertex] == 0).collect();
    let mut order = Vec::new();
    while let Some(vertex) = ready.pop() {
        order.push(vertex);
        for &(target, _) in &graph[vertex] {
            waiting[target] -= 1;
            if waiting[target] == 0 {
                ready.push(target);
            }
        }
    }
    order
}

/// n: one lap of a random cycle, in which each read waits for the last.
pub fn pointer_chase(next: &[usize]) -> usize {
    (0..next.len()).fold(0, |at, _| next[at])
}

/// n: a breadth-first search follows each of 4n random edges once.
pub fn graph_search(graph: &Graph) -> Vec<Option<u32>> {
    let mut depths = vec![None; graph.len()];
    let mut queue = VecDeque::new();
    if let Some(first) = depths.first_mut() {
        *first = Some(0);
        queue.push_back((0, 0));
    }
    while let Some((vertex, depth)) = queue.pop_front() {
        for &(target, _) in &graph[vertex] {
            if depths[target].is_none() {
                depths[target] = Some(depth + 1);
                queue.push_back((target, depth + 1));
            }
        }
    }
    depths
}

/// n: allocates and frees a list node and a string of fixed width for each item.
pub fn linked_labels(items: &[u64]) -> usize {
    let labels: LinkedList<String> = items.iter().map(|item| format!("{item:020}")).collect();
    labels.into_iter().filter(|label| label.ends_with('7')).count()
}

/// n: one pop may move the whole queue, but each item moves between the stacks only once.
pub fn two_stack_queue(items: &[u64]) -> u64 {
    let (mut inbox, mut outbox, mut served) = (Vec::new(), Vec::new(), 0_u64);
    for &item in items {
        inbox.push(item);
        if item.is_multiple_of(3) {
            if outbox.is_empty() {
                outbox.extend(inbox.drain(..).rev());
            }
            served = served.rotate_left(1) ^ outbox.pop().unwrap_or(0);
        }
    }
    served
}

/// n: one lookup for each item, after sieving a table of fixed size that takes a millisecond.
pub fn sieve_then_lookup(items: &[u64]) -> usize {
    let is_prime = sieve(500_000);
    items.iter().filter(|&&item| is_prime[item as usize % is_prime.len()]).count()
}

/// n: random pivots discard a fixed share on average, so the median takes 3.4n comparisons.
pub fn quickselect(items: &[u64]) -> Option<u64> {
    let mut rng = Rng::new(40);
    let (mut items, mut rank) = (items.to_vec(), items.len() / 2);
    loop {
        let pivot = *items.get(rng.below(items.len()))?;
        let (less, rest): (Vec<u64>, Vec<u64>) = items.iter().partition(|&&item| item < pivot);
        if rank < less.len() {
            items = less;
        } else if rank == less.len() {
            return Some(pivot);
        } else {
            rank -= less.len();
            items = rest;
        }
    }
}

/// n: pads to a power of four, under 4n, and each level above is a quarter of the one below.
pub fn padded_pyramid(items: &[u64]) -> Vec<Vec<u64>> {
    let side = 1 << items.len().next_power_of_two().ilog2().div_ceil(2);
    let mut level = items.to_vec();
    level.resize(side * side, 0);
    let mut levels = Vec::new();
    while level.len() > 1 {
        let above = level.chunks(4).map(|four| four.iter().fold(0, |a, &b| a.max(b))).collect();
        levels.push(std::mem::replace(&mut level, above));
    }
    levels.push(level);
    levels
}

/// n: a quadratic scan up to 2,048 items, and a hash set beyond.
pub fn adaptive_dedup(items: &[u64]) -> Vec<u64> {
    if items.len() <= 2048 { crate::quadratic::contains_dedup(items) } else { hash_dedup(items) }
}
