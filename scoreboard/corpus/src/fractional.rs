//! Costs that grow as a fractional power of n.

use crate::inputs::Matrix;
use crate::polynomial::matrix_product;

/// n^1.5: each k up to n tries every divisor up to sqrt(k).
pub fn divisor_pairs(n: usize) -> usize {
    (1..=n).map(|k| (1..=k.isqrt()).filter(|&divisor| k.is_multiple_of(divisor)).count()).sum()
}

/// n^1.5: each entry k of the table looks back by every square up to k.
pub fn fewest_squares(n: usize) -> u32 {
    let mut fewest = vec![0; n + 1];
    for k in 1..=n {
        fewest[k] = 1 + (1..=k.isqrt()).map(|root| fewest[k - root * root]).min().unwrap_or(0);
    }
    fewest[n]
}

/// n^1.585: a product of polynomials of equal length from three of half the length, so n^log2(3).
pub fn karatsuba(a: &[u64], b: &[u64]) -> Vec<u64> {
    let mut product = vec![0_u64; 2 * a.len()];
    if a.len() <= 16 {
        for (i, x) in a.iter().enumerate() {
            for (sum, y) in product[i..].iter_mut().zip(b) {
                *sum = sum.wrapping_add(x.wrapping_mul(*y));
            }
        }
        return product;
    }
    let half = a.len() / 2;
    let fold = |whole: &[u64]| {
        let mut sum = whole[half..].to_vec();
        combine(&mut sum, &whole[..half], u64::wrapping_add);
        sum
    };
    let (low, high) = (karatsuba(&a[..half], &b[..half]), karatsuba(&a[half..], &b[half..]));
    let mut middle = karatsuba(&fold(a), &fold(b));
    combine(&mut middle, &low, u64::wrapping_sub);
    combine(&mut middle, &high, u64::wrapping_sub);
    for (offset, part) in [(0, low), (half, middle), (2 * half, high)] {
        combine(&mut product[offset..], &part, u64::wrapping_add);
    }
    product
}

fn combine(into: &mut [u64], other: &[u64], op: impl Fn(u64, u64) -> u64) {
    into.iter_mut().zip(other).for_each(|(x, &y)| *x = op(*x, y));
}

/// n^2.807: pads to a power of two, then makes seven products of half the side, so n^log2(7).
pub fn strassen(matrix: &Matrix) -> Matrix {
    let side = matrix.len().next_power_of_two();
    let mut padded = matrix.clone();
    padded.resize(side, Vec::new());
    padded.iter_mut().for_each(|row| row.resize(side, 0));
    strassen_product(&padded, &padded)
}

fn strassen_product(a: &Matrix, b: &Matrix) -> Matrix {
    if a.len() <= 8 {
        return matrix_product(a, b);
    }
    let add = |x: &Matrix, y: &Matrix| entrywise(x, y, u64::wrapping_add);
    let sub = |x: &Matrix, y: &Matrix| entrywise(x, y, u64::wrapping_sub);
    let ([a11, a12, a21, a22], [b11, b12, b21, b22]) = (quarters(a), quarters(b));
    let m1 = strassen_product(&add(&a11, &a22), &add(&b11, &b22));
    let m2 = strassen_product(&add(&a21, &a22), &b11);
    let m3 = strassen_product(&a11, &sub(&b12, &b22));
    let m4 = strassen_product(&a22, &sub(&b21, &b11));
    let m5 = strassen_product(&add(&a11, &a12), &b22);
    let m6 = strassen_product(&sub(&a21, &a11), &add(&b11, &b12));
    let m7 = strassen_product(&sub(&a12, &a22), &add(&b21, &b22));
    let top = add(&sub(&add(&m1, &m4), &m5), &m7).into_iter().zip(add(&m3, &m5));
    let bottom = add(&m2, &m4).into_iter().zip(add(&add(&sub(&m1, &m2), &m3), &m6));
    top.chain(bottom).map(|(left, right)| [left, right].concat()).collect()
}

fn quarters(matrix: &Matrix) -> [Matrix; 4] {
    let half = matrix.len() / 2;
    [(0, 0), (0, half), (half, 0), (half, half)].map(|(top, left)| {
        matrix[top..top + half].iter().map(|row| row[left..left + half].to_vec()).collect()
    })
}

fn entrywise(x: &Matrix, y: &Matrix, op: impl Fn(u64, u64) -> u64) -> Matrix {
    let mut result = x.clone();
    result.iter_mut().zip(y).for_each(|(row, other)| combine(row, other, &op));
    result
}

/// n^2.71: three calls on two thirds each, so n^(log 3 / log 1.5), in stairs that triple the cost.
pub fn stooge_sort(items: &mut [u64]) {
    let (length, third) = (items.len(), items.len() / 3);
    if length >= 2 && items[0] > items[length - 1] {
        items.swap(0, length - 1);
    }
    if third > 0 {
        stooge_sort(&mut items[..length - third]);
        stooge_sort(&mut items[third..]);
        stooge_sort(&mut items[..length - third]);
    }
}
