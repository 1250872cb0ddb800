//! The held-out workloads whose growth is awkward to measure.

use std::collections::{HashMap, VecDeque};

use crate::held_out::fenwick_prefix;
use crate::inputs::{Matrix, Rng};

/// log n: Lucas's theorem takes a step for each base-13 digit of 64 rows, after a fixed triangle.
pub fn lucas_binomials(n: usize) -> usize {
    const BASE: usize = 13;
    let mut triangle = vec![vec![1]];
    for row in 0..64 {
        let sums = triangle[row].windows(2).map(|pair| (pair[0] + pair[1]) % BASE);
        triangle.push([1].into_iter().chain(sums).chain([1]).collect());
    }
    let (mut rng, mut total) = (Rng::new(110), 0);
    for _ in 0..64 {
        let mut row = rng.below(n);
        let (mut column, mut product) = (rng.below(row), 1);
        while row > 0 {
            product = product * triangle[row % BASE].get(column % BASE).unwrap_or(&0) % BASE;
            (row, column) = (row / BASE, column / BASE);
        }
        total += product;
    }
    total
}

/// n: one write for each item, at a random place in the result.
pub fn invert_permutation(permutation: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; permutation.len()];
    for (from, &to) in permutation.iter().enumerate() {
        inverse[to] = from;
    }
    inverse
}

/// n: one item may empty the queue of candidates, but each enters and leaves it only once.
pub fn window_maxima(items: &[u64]) -> Vec<u64> {
    let width = items.len() / 8 + 1;
    let (mut candidates, mut maxima) = (VecDeque::<usize>::new(), Vec::new());
    for (i, &item) in items.iter().enumerate() {
        while candidates.back().is_some_and(|&last| items[last] <= item) {
            candidates.pop_back();
        }
        candidates.push_back(i);
        if candidates[0] + width <= i {
            candidates.pop_front();
        }
        maxima.push(items[candidates[0]]);
    }
    maxima
}

/// n: allocates a sorted key and a copy for each word of bounded length, and hashes the key.
pub fn anagram_groups(words: &[String]) -> HashMap<String, Vec<String>> {
    let mut groups: HashMap<String, Vec<String>> = HashMap::new();
    for word in words {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        groups.entry(letters.into_iter().collect()).or_default().push(word.clone());
    }
    groups
}

/// n log n: drawing at random until all n coupons have been seen takes n ln n draws on average.
pub fn collect_coupons(n: usize) -> u64 {
    let mut rng = Rng::new(111);
    let (mut seen, mut missing, mut draws) = (vec![false; n], n, 0);
    while missing > 0 {
        missing -= usize::from(!std::mem::replace(&mut seen[rng.below(n)], true));
        draws += 1;
    }
    draws
}

/// n log n: compares all pairs of a permutation up to 256 items, and uses a Fenwick tree beyond.
pub fn count_inversions(permutation: &[usize]) -> u64 {
    let mut inversions = 0;
    if permutation.len() <= 256 {
        for (i, item) in permutation.iter().enumerate() {
            inversions += permutation[..i].iter().filter(|&earlier| earlier > item).count() as u64;
        }
        return inversions;
    }
    let mut tree = vec![0; permutation.len()];
    for &item in permutation.iter().rev() {
        inversions += fenwick_prefix(&tree, item);
        let mut cell = item;
        while let Some(count) = tree.get_mut(cell) {
            *count += 1;
            cell |= cell + 1;
        }
    }
    inversions
}

/// n^2: a quadtree visits every pixel of an image whose side is padded to a power of two.
pub fn quadtree_leaves(image: &Matrix) -> usize {
    /// The number of leaves in a square, and its shade if it has only one.
    fn merge(image: &Matrix, top: usize, left: usize, side: usize) -> (usize, Option<bool>) {
        if side == 1 {
            let pixel = image.get(top).and_then(|row| row.get(left));
            return (1, Some(pixel.is_some_and(|&pixel| pixel >= 500)));
        }
        let half = side / 2;
        let parts = [(0, 0), (0, half), (half, 0), (half, half)]
            .map(|(down, across)| merge(image, top + down, left + across, half));
        if parts.iter().all(|part| part.1.is_some() && part.1 == parts[0].1) {
            parts[0]
        } else {
            (parts.iter().map(|part| part.0).sum(), None)
        }
    }
    merge(image, 0, 0, image.len().next_power_of_two()).0
}

/// n^2: each insertion shifts half of a sorted vector, which at first costs less than the parsing.
pub fn parse_into_sorted(words: &[String]) -> Vec<u64> {
    let mut sorted = Vec::new();
    for word in words {
        if let Ok(number) = u64::from_str_radix(&word.trim().to_uppercase(), 16) {
            sorted.insert(sorted.partition_point(|&other| other < number), number);
        }
    }
    sorted
}
