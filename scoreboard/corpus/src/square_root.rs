//! Costs that grow as the square root of n.

use std::collections::HashSet;

use crate::inputs::{Rng, small_numbers};

pub fn next_prime(n: usize) -> usize {
    (n..).find(|&candidate| trial_division(candidate)).expect("primes never run out")
}

/// sqrt(n): on a prime, no divisor up to the square root ends the search early.
pub fn trial_division(number: usize) -> bool {
    number >= 2 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

/// sqrt(n): two pointers, at 0 and at the square root, step towards each other until they cross.
pub fn two_squares(n: usize) -> usize {
    let (mut low, mut high, mut ways) = (0, n.isqrt(), 0);
    while low <= high {
        let sum = low * low + high * high;
        ways += usize::from(sum == n);
        if sum <= n {
            low += 1;
        } else {
            high -= 1;
        }
    }
    ways
}

/// Numbers, with the sum of each block of about sqrt(n) of them.
pub struct Blocks {
    items: Vec<u64>,
    width: usize,
    sums: Vec<u64>,
}

pub fn blocks(n: usize) -> Blocks {
    let (items, width) = (small_numbers(n), n.isqrt().max(1));
    let sums = items.chunks(width).map(|block| block.iter().sum()).collect();
    Blocks { items, width, sums }
}

/// sqrt(n): 64 prefix sums, each over up to sqrt(n) whole blocks and part of one more.
pub fn block_sums(blocks: &Blocks) -> u64 {
    let mut rng = Rng::new(30);
    let mut total = 0;
    for _ in 0..64 {
        let end = rng.below(blocks.items.len());
        let whole = end / blocks.width;
        total += blocks.sums[..whole].iter().sum::<u64>();
        total += blocks.items[whole * blocks.width..end].iter().sum::<u64>();
    }
    total
}

/// sqrt(n): by the birthday bound, draws from `0..n` first repeat after 1.25 sqrt(n); six trials.
pub fn first_repeat(n: usize) -> usize {
    let mut rng = Rng::new(31);
    let mut draws = 0;
    for _ in 0..6 {
        let mut seen = HashSet::new();
        while seen.insert(rng.below(n)) {}
        draws += seen.len();
    }
    draws
}
