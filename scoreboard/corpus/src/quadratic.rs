//! Costs that grow as n^2.

use crate::inputs::{Graph, Matrix, digest};

/// n^2: one swap for each inversion, and random input has n^2/4 of them.
pub fn insertion_sort(mut items: Vec<u64>) -> Vec<u64> {
    for end in 1..items.len() {
        let mut i = end;
        while i > 0 && items[i - 1] > items[i] {
            items.swap(i - 1, i);
            i -= 1;
        }
    }
    items
}

/// n^2: one cell for each pair of a byte of the text and a byte of its reverse.
pub fn edit_distance(text: &str) -> usize {
    let mut row: Vec<usize> = (0..=text.len()).collect();
    for a in text.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (j, b) in text.bytes().rev().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[text.len()]
}

/// n^2: the items are distinct, so each is compared with all that came before.
pub fn contains_dedup(items: &[u64]) -> Vec<u64> {
    let mut unique = Vec::new();
    for item in items {
        if !unique.contains(item) {
            unique.push(*item);
        }
    }
    unique
}

/// n^2: each removal from the front moves all that is left.
pub fn remove_from_front(mut queue: Vec<u64>) -> u64 {
    let mut served = 0_u64;
    while !queue.is_empty() {
        served = served.rotate_left(1) ^ queue.remove(0);
    }
    served
}

/// n^2: finding the i-th character of a UTF-8 string passes over all those before it.
pub fn chars_by_index(text: &str) -> usize {
    (0..text.chars().count()).filter(|&i| text.chars().nth(i) == Some('é')).count()
}

/// n^2: n rounds over 4n edges, with no early exit.
pub fn bellman_ford(graph: &Graph) -> Vec<u64> {
    let mut distances: Vec<u64> =
        (0..graph.len()).map(|vertex| if vertex == 0 { 0 } else { u64::MAX }).collect();
    for _ in 0..graph.len() {
        for (vertex, edges) in graph.iter().enumerate() {
            for &(target, weight) in edges {
                distances[target] = distances[target].min(distances[vertex].saturating_add(weight));
            }
        }
    }
    distances
}

/// n^2: reads each entry once, but down the columns, so that no two in a row share a cache line.
pub fn column_sums(matrix: &Matrix) -> Vec<u64> {
    (0..matrix.len()).map(|column| matrix.iter().map(|row| row[column]).sum()).collect()
}

/// n^2: each word is appended by copying everything so far into a new string.
pub fn format_append(words: &[String]) -> String {
    words.iter().fold(String::new(), |line, word| format!("{line} {word}"))
}

/// n^2: compares all pairs among every 512th digest, which hashing outweighs up to millions.
pub fn hidden_pairs(items: &[u64]) -> usize {
    let digests: Vec<u64> = items.iter().map(digest).collect();
    let samples: Vec<u64> = digests.iter().step_by(512).copied().collect();
    let mut close = 0;
    for (i, sample) in samples.iter().enumerate() {
        close += samples[..i].iter().filter(|other| other.abs_diff(*sample) < 1 << 48).count();
    }
    close
}
