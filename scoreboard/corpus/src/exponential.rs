//! Exponential and factorial costs.

use crate::inputs::{Matrix, sieve};

/// 1.618^n: the number of calls obeys Fibonacci's own recurrence.
pub fn naive_fibonacci(n: usize) -> u64 {
    if n < 2 { n as u64 } else { naive_fibonacci(n - 1).wrapping_add(naive_fibonacci(n - 2)) }
}

/// 1.839^n: calls on n - 1, n - 2 and n - 3 grow as the root of x^3 = x^2 + x + 1.
pub fn naive_tribonacci(n: usize) -> u64 {
    if n < 3 {
        return 1;
    }
    naive_tribonacci(n - 1)
        .wrapping_add(naive_tribonacci(n - 2))
        .wrapping_add(naive_tribonacci(n - 3))
}

/// 2^n: moves n discs between stacks in 2^n - 1 moves.
pub fn hanoi(n: usize) -> [Vec<usize>; 3] {
    fn shift(pegs: &mut [Vec<usize>; 3], discs: usize, from: usize, to: usize) {
        if discs > 0 {
            let spare = 3 - from - to;
            shift(pegs, discs - 1, from, spare);
            let disc = pegs[from].pop();
            pegs[to].extend(disc);
            shift(pegs, discs - 1, spare, to);
        }
    }
    let mut pegs = [(0..n).rev().collect(), Vec::new(), Vec::new()];
    shift(&mut pegs, n, 0, 2);
    pegs
}

/// n * 2^n: counts through all subsets, and adds up each one afresh from all n flags.
pub fn subset_sums(items: &[u64], target: u64) -> usize {
    let (mut chosen, mut hits) = (vec![false; items.len()], 0);
    while let Some(carry) = chosen.iter().position(|&flag| !flag) {
        chosen[..carry].fill(false);
        chosen[carry] = true;
        let sum: u64 = items.iter().zip(&chosen).filter(|pair| *pair.1).map(|pair| pair.0).sum();
        hits += usize::from(sum == target);
    }
    hits
}

/// 3^n: each weight goes on the left pan, on the right pan or on neither, with no pruning.
pub fn balance_scale(weights: &[u64], tilt: i64) -> u64 {
    let Some((&weight, rest)) = weights.split_first() else {
        return u64::from(tilt == 0);
    };
    let weight = weight as i64;
    balance_scale(rest, tilt - weight)
        + balance_scale(rest, tilt)
        + balance_scale(rest, tilt + weight)
}

/// Heap's algorithm: visits each order of the first `count` items, in constant time on average.
fn permute(items: &mut [usize], count: usize, visit: &mut impl FnMut(&[usize])) {
    if count <= 1 {
        return visit(items);
    }
    for i in 0..count - 1 {
        permute(items, count - 1, visit);
        items.swap(if count.is_multiple_of(2) { i } else { 0 }, count - 1);
    }
    permute(items, count - 1, visit);
}

/// n!: visits every permutation, and looks only at its two ends.
pub fn permutations(n: usize) -> usize {
    let (mut items, mut rising): (Vec<usize>, _) = ((0..n).collect(), 0);
    permute(&mut items, n, &mut |order| rising += usize::from(order.first() < order.last()));
    rising
}

/// n * n!: visits every order of the cities, and adds up all the legs of each.
pub fn shortest_route(distances: &Matrix) -> u64 {
    let (mut cities, mut best): (Vec<usize>, _) = ((0..distances.len()).collect(), u64::MAX);
    permute(&mut cities, distances.len(), &mut |route| {
        best = best.min(route.windows(2).map(|leg| distances[leg[0]][leg[1]]).sum());
    });
    best
}

/// n * 2^n: allocates every subset, and each holds copies of n/2 strings on average.
pub fn power_set(words: &[String]) -> Vec<Vec<String>> {
    let mut subsets = vec![Vec::new()];
    for word in words {
        for i in 0..subsets.len() {
            let mut larger = subsets[i].clone();
            larger.push(word.clone());
            subsets.push(larger);
        }
    }
    subsets
}

/// 1.325^n: calls on n - 2 and n - 3 grow as the root of x^3 = x + 1, after a costly fixed sieve.
pub fn sieve_then_padovan(n: usize) -> bool {
    fn padovan(n: usize) -> usize {
        if n < 3 { 1 } else { padovan(n - 2).wrapping_add(padovan(n - 3)) }
    }
    let is_prime = sieve(200_000);
    is_prime[padovan(n) % is_prime.len()]
}
