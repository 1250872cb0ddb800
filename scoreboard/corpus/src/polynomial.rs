//! Polynomial costs beyond n^2.

use crate::inputs::{Graph, Matrix, digest};
use crate::linearithmic::dijkstra;

/// n^2 log n: a comparison sort of n^2/2 distinct sums.
pub fn sorted_pair_sums(items: &[u64]) -> Vec<u64> {
    let mut sums = Vec::new();
    for (i, a) in items.iter().enumerate() {
        sums.extend(items[..i].iter().map(|b| a.wrapping_add(*b)));
    }
    sums.sort_unstable();
    sums
}

/// n^2 log n: Dijkstra's algorithm from each vertex of a sparse random graph.
pub fn graph_diameter(graph: &Graph) -> Option<u64> {
    (0..graph.len()).flat_map(|source| dijkstra(graph, source)).max()
}

/// n^3: n^2 entries, each a sum of n products.
pub fn matrix_product(a: &Matrix, b: &Matrix) -> Matrix {
    let mut product = vec![vec![0_u64; a.len()]; a.len()];
    for (sums, row) in product.iter_mut().zip(a) {
        for (x, other) in row.iter().zip(b) {
            for (sum, y) in sums.iter_mut().zip(other) {
                *sum = sum.wrapping_add(x.wrapping_mul(*y));
            }
        }
    }
    product
}

/// n^3: each vertex is tried as a stop between each pair.
pub fn floyd_warshall(mut distances: Matrix) -> Matrix {
    for via in 0..distances.len() {
        let onward = distances[via].clone();
        for row in &mut distances {
            let first_leg = row[via];
            for (direct, second_leg) in row.iter_mut().zip(&onward) {
                *direct = (*direct).min(first_leg + second_leg);
            }
        }
    }
    distances
}

/// n^3: each of n^2/2 intervals tries every place to split.
pub fn matrix_chain(sides: &[u64]) -> Option<u64> {
    let n = sides.len();
    let mut cost = vec![vec![0; n]; n];
    for span in 2..n {
        for start in 0..n - span {
            let end = start + span;
            cost[start][end] = (start + 1..end)
                .map(|cut| {
                    cost[start][cut] + cost[cut][end] + sides[start] * sides[cut] * sides[end]
                })
                .min()?;
        }
    }
    cost.first()?.last().copied()
}

/// n^3: shortest paths among every 16th vertex, which hashing all n^2 entries outweighs for long.
pub fn hidden_triples(matrix: &Matrix) -> (u64, Matrix) {
    let fingerprint = matrix.iter().flatten().fold(0, |all, entry| digest((all, entry)));
    let hubs = matrix.iter().step_by(16).map(|row| row.iter().step_by(16).copied().collect());
    (fingerprint, floyd_warshall(hubs.collect()))
}

/// n^4: looks at the corners of every rectangle, that is, each pair of rows and pair of columns.
pub fn monge_violations(matrix: &Matrix) -> usize {
    let mut violations = 0;
    for (i, lower) in matrix.iter().enumerate() {
        for upper in &matrix[..i] {
            for right in 0..matrix.len() {
                violations += (0..right)
                    .filter(|&left| upper[left] + lower[right] > upper[right] + lower[left])
                    .count();
            }
        }
    }
    violations
}
