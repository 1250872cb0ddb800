//! Workloads of every growth, written without sight of the tool and scored apart from the rest.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

use crate::inputs::{Graph, Matrix, Rng, digest, numbers};

const PRIME: u64 = 1_000_000_007;

fn bloom_bits(key: u64, words: usize) -> impl Iterator<Item = (usize, u64)> {
    (0..4_u8).map(move |probe| {
        let hash = digest((key, probe));
        ((hash >> 6) as usize % words, 1 << (hash % 64))
    })
}

/// A Bloom filter of `n` keys, with about 16 bits for each.
pub fn bloom_filter(n: usize) -> Vec<u64> {
    let mut filter = vec![0; n / 4 + 1];
    for key in 0..n as u64 {
        bloom_bits(key, filter.len()).for_each(|(word, bit)| filter[word] |= bit);
    }
    filter
}

/// 1: a hundred queries of a Bloom filter, each of at most four probes.
pub fn bloom_queries(filter: &[u64]) -> usize {
    let holds = |key| bloom_bits(key, filter.len()).all(|(word, bit)| filter[word] & bit != 0);
    numbers(100).into_iter().filter(|&key| holds(key)).count()
}

/// 1: reads only the last ten words of a text, whose words have a bounded mean length.
pub fn last_words(text: &str) -> String {
    let mut words: Vec<&str> = text.split_whitespace().rev().take(10).collect();
    words.reverse();
    words.join(" ")
}

/// log n: 200 prefix sums in a Fenwick tree, each reading one cell for each set bit of its end.
pub fn fenwick_queries(tree: &[u64]) -> u64 {
    let mut rng = Rng::new(100);
    (0..200).map(|_| fenwick_prefix(tree, rng.below(tree.len() + 1))).sum()
}

pub(crate) fn fenwick_prefix(tree: &[u64], mut end: usize) -> u64 {
    let mut sum = 0;
    while end > 0 {
        sum += tree[end - 1];
        end &= end - 1;
    }
    sum
}

/// sqrt(n): a discrete logarithm below n takes sqrt(n) baby steps and as many giant ones.
pub fn baby_giant_steps(n: usize) -> Vec<usize> {
    let steps = n.isqrt() + 1;
    let (mut babies, mut power) = (HashMap::with_capacity(steps), 1);
    for baby in 0..steps {
        babies.insert(power * 123_456 % PRIME, baby);
        power = power * 5 % PRIME;
    }
    let (mut logarithms, mut value) = (Vec::new(), 1);
    for giant in 1..=steps {
        value = value * power % PRIME;
        logarithms.extend(babies.get(&value).map(|baby| giant * steps - baby));
    }
    logarithms
}

/// sqrt(n): sums the divisors of all numbers up to n, over the 2 sqrt(n) distinct values of n / d.
pub fn quotient_blocks(n: usize) -> u128 {
    let (mut first, mut total) = (1, 0);
    while first <= n {
        let quotient = n / first;
        let last = n / quotient;
        total += quotient as u128 * (first + last) as u128 * (last - first + 1) as u128 / 2;
        first = last + 1;
    }
    total
}

/// n: each character extends a run or ends one, and a run's length is written once.
pub fn run_length_encode(text: &str) -> String {
    let (mut encoded, mut chars) = (String::new(), text.chars().peekable());
    while let Some(letter) = chars.next() {
        let mut length = 1_usize;
        while chars.next_if_eq(&letter).is_some() {
            length += 1;
        }
        encoded.push(letter);
        if length > 1 {
            encoded.push_str(&length.to_string());
        }
    }
    encoded
}

/// n: eight passes of counting sort, one for each byte of the keys.
pub fn radix_sort(mut items: Vec<u64>) -> Vec<u64> {
    let mut spare = vec![0; items.len()];
    for shift in (0..64).step_by(8) {
        let digit = |item: u64| usize::from((item >> shift) as u8);
        let mut starts = [0; 257];
        items.iter().for_each(|&item| starts[digit(item) + 1] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        for &item in &items {
            spare[starts[digit(item)]] = item;
            starts[digit(item)] += 1;
        }
        std::mem::swap(&mut items, &mut spare);
    }
    items
}

/// n log n: Huffman's algorithm makes n - 1 merges, each popping the two lightest from a heap.
pub fn huffman_cost(weights: &[u64]) -> u128 {
    let mut heap: BinaryHeap<_> = weights.iter().map(|&w| Reverse(u128::from(w))).collect();
    let mut cost = 0;
    while let (Some(Reverse(a)), Some(Reverse(b))) = (heap.pop(), heap.pop()) {
        cost += a + b;
        heap.push(Reverse(a + b));
    }
    cost
}

/// n log n: Kruskal's algorithm sorts 4n distinct edges, which outgrows its union-find.
pub fn kruskal(graph: &Graph) -> u64 {
    fn root(parents: &mut [usize], mut vertex: usize) -> usize {
        while parents[vertex] != vertex {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        vertex
    }
    let mut edges = Vec::new();
    for (from, targets) in graph.iter().enumerate() {
        edges.extend(targets.iter().map(|&(to, weight)| (weight, from, to)));
    }
    edges.sort_unstable();
    let (mut parents, mut total): (Vec<usize>, _) = ((0..graph.len()).collect(), 0);
    for (weight, from, to) in edges {
        let (a, b) = (root(&mut parents, from), root(&mut parents, to));
        if a != b {
            parents[a] = b;
            total += weight;
        }
    }
    total
}

/// n^1.5: Euler's recurrence for partitions looks back by the 1.6 sqrt(k) pentagonal numbers up to k.
pub fn partition_count(n: usize) -> u64 {
    let mut counts = vec![1];
    for k in 1..=n {
        let pentagonals = (1..).flat_map(|j| [j * (3 * j - 1) / 2, j * (3 * j + 1) / 2]);
        let mut sum = 0;
        for (term, back) in pentagonals.take_while(|&back| back <= k).enumerate() {
            sum += if term % 4 < 2 { counts[k - back] } else { PRIME - counts[k - back] };
        }
        counts.push(sum % PRIME);
    }
    counts[n]
}

/// n^1.5: Mo's ordering of n random ranges moves each end of a window sqrt(n) places on average.
pub fn distinct_in_ranges(items: &[u64]) -> usize {
    let (mut rng, n) = (Rng::new(101), items.len());
    let ends = (0..n).map(|_| (rng.below(n), rng.below(n)));
    let mut ranges: Vec<_> = ends.map(|(a, b)| (a.min(b), a.max(b) + 1)).collect();
    let block = n.isqrt();
    ranges.sort_unstable_by_key(|&(start, end)| (start / block, end));
    let (mut counts, mut distinct, mut total) = ([0_u32; 1000], 0, 0);
    let (mut low, mut high) = (0, 0);
    for (start, end) in ranges {
        for i in (start..low).chain(high..end) {
            let count = &mut counts[items[i] as usize];
            distinct += usize::from(*count == 0);
            *count += 1;
        }
        for i in (low..start).chain(end..high) {
            let count = &mut counts[items[i] as usize];
            *count -= 1;
            distinct -= usize::from(*count == 0);
        }
        (low, high) = (start, end);
        total += distinct;
    }
    total
}

/// n^2: each of n items, of weight at most 16, updates a table for a capacity of 4n.
pub fn knapsack(values: &[u64]) -> u64 {
    let capacity = 4 * values.len();
    let mut best = vec![0; capacity + 1];
    for &value in values {
        let weight = 1 + value as usize % 16;
        for room in (weight..=capacity).rev() {
            best[room] = best[room].max(best[room - weight] + value);
        }
    }
    best[capacity]
}

/// n^2 log n: each of n points puts its distances to all the others, nearly all distinct, in a B-tree.
pub fn distinct_distances(points: &[u64]) -> usize {
    let coordinates = |point: u64| (u128::from(point >> 32), u128::from(point as u32));
    let mut total = 0;
    for (x, y) in points.iter().copied().map(coordinates) {
        let mut seen = BTreeSet::new();
        for (u, v) in points.iter().copied().map(coordinates) {
            seen.insert(x.abs_diff(u).pow(2) + y.abs_diff(v).pow(2));
        }
        total += seen.len();
    }
    total
}

/// n^3: Gaussian elimination modulo a prime rewrites the square below each of n pivots.
pub fn matrix_rank(mut rows: Matrix) -> usize {
    let mut rank = 0;
    for column in 0..rows.len() {
        let Some(found) = (rank..rows.len()).find(|&row| rows[row][column] != 0) else {
            continue;
        };
        rows.swap(rank, found);
        let (above, below) = rows.split_at_mut(rank + 1);
        let pivot = &above[rank][column..];
        for row in below {
            let factor = PRIME - row[column];
            for (entry, other) in row[column..].iter_mut().zip(pivot) {
                *entry = (*entry * pivot[0] + factor * other) % PRIME;
            }
        }
        rank += 1;
    }
    rank
}

/// 2^n: a Gray code visits every split into two teams, moving one player at each step.
pub fn fairest_split(skills: &[u64]) -> u64 {
    let mut signed: Vec<i64> = skills.iter().map(|&skill| skill as i64).collect();
    let mut gap: i64 = signed.iter().sum();
    let mut fairest = gap.unsigned_abs();
    let splits = 2_u128.saturating_pow(skills.len() as u32);
    for step in 1..splits {
        let moved = &mut signed[step.trailing_zeros() as usize];
        *moved = -*moved;
        gap += 2 * *moved;
        fairest = fairest.min(gap.unsigned_abs());
    }
    fairest
}

/// 2.414^n: walks of n steps north, east or west that never turn back grow as 1 + sqrt(2).
pub fn directed_walks(n: usize) -> u64 {
    fn centred(steps: usize, x: i64, last: i64) -> u64 {
        if steps == 0 {
            return u64::from(x == 0);
        }
        let moves = [-1, 0, 1].into_iter().filter(|&dx| dx == 0 || dx != -last);
        moves.map(|dx| centred(steps - 1, x + dx, dx)).sum()
    }
    centred(n, 0, 0)
}

/// n!: Laplace's expansion makes n!/k! minors of side k, and the sum of k^3/k! converges.
pub fn cofactor_determinant(matrix: &[Vec<u64>]) -> u64 {
    let Some((top, rest)) = matrix.split_first() else {
        return 1;
    };
    let mut determinant = 0_u64;
    for (column, entry) in top.iter().enumerate() {
        let minor: Matrix =
            rest.iter().map(|row| [&row[..column], &row[column + 1..]].concat()).collect();
        let term = entry.wrapping_mul(cofactor_determinant(&minor));
        let signed = if column.is_multiple_of(2) { term } else { term.wrapping_neg() };
        determinant = determinant.wrapping_add(signed);
    }
    determinant
}
