//! Seeded inputs, and the few helpers that several workloads share.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

/// For each vertex, its edges as (target, weight).
pub type Graph = Vec<Vec<(usize, u64)>>;
pub type Matrix = Vec<Vec<u64>>;

/// The SplitMix64 generator.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// A number in `0..bound`, or 0 if that range is empty.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }
}

/// `n` distinct numbers in random order.
pub fn numbers(n: usize) -> Vec<u64> {
    let mut rng = Rng::new(1);
    (0..n).map(|_| rng.next_u64()).collect()
}

/// `n` numbers below 1000.
pub fn small_numbers(n: usize) -> Vec<u64> {
    numbers(n).into_iter().map(|number| number % 1000).collect()
}

/// The first `n` even numbers, so that half of the keys below `2 * n` are present.
pub fn evens(n: usize) -> Vec<usize> {
    (0..n).map(|i| 2 * i).collect()
}

pub fn even_set(n: usize) -> BTreeSet<usize> {
    evens(n).into_iter().collect()
}

pub fn even_map(n: usize) -> HashMap<usize, usize> {
    evens(n).into_iter().zip(0..).collect()
}

/// `n` characters drawn from `alphabet`.
pub fn text(n: usize, alphabet: &str) -> String {
    let letters: Vec<char> = alphabet.chars().collect();
    let mut rng = Rng::new(2);
    (0..n).map(|_| letters[rng.below(letters.len())]).collect()
}

/// `n` characters of lower-case words and spaces.
pub fn prose(n: usize) -> String {
    text(n, "aabcdeeefghiilmnooprssttu     ")
}

/// `n` distinct words of up to 16 letters.
pub fn words(n: usize) -> Vec<String> {
    numbers(n).iter().map(|number| format!("{number:x}")).collect()
}

/// A random permutation that is one cycle, by Sattolo's shuffle.
pub fn cycle(n: usize) -> Vec<usize> {
    let mut rng = Rng::new(3);
    let mut next: Vec<usize> = (0..n).collect();
    for i in (1..n).rev() {
        next.swap(i, rng.below(i));
    }
    next
}

/// A ring of `n` vertices, each with three more edges to random ones.
pub fn sparse_graph(n: usize) -> Graph {
    let mut rng = Rng::new(4);
    (0..n)
        .map(|vertex| {
            let targets = [(vertex + 1) % n, rng.below(n), rng.below(n), rng.below(n)];
            targets.map(|target| (target, 1 + rng.next_u64() % 1_000_000)).to_vec()
        })
        .collect()
}

/// `n` by `n` numbers below 1000.
pub fn matrix(n: usize) -> Matrix {
    let mut rng = Rng::new(5);
    (0..n).map(|_| (0..n).map(|_| rng.next_u64() % 1000).collect()).collect()
}

/// For each number below `limit`, whether it is prime.
pub fn sieve(limit: usize) -> Vec<bool> {
    let mut is_prime: Vec<bool> = (0..limit).map(|i| i >= 2).collect();
    for i in 2..=limit.isqrt() {
        if is_prime[i] {
            (i * i..limit).step_by(i).for_each(|multiple| is_prime[multiple] = false);
        }
    }
    is_prime
}

/// The standard library's hash, with fixed keys.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
