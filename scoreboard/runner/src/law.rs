//! Compares models by how they grow, whatever their spelling.

use cargo_ladder::model::Model;

/// Large enough that the `+ 1` in `log2(n + 1)` has faded, and small enough that rounding in the
/// logarithm of `n!` does not drown a log factor.
const SIZES: [u64; 5] = [1 << 12, 1 << 15, 1 << 18, 1 << 21, 1 << 24];
/// How far an exponent may be off and still name the law.
const POWER_TOLERANCE: f64 = 0.02;
/// How far the base of an exponential may be off, as a fraction.
const BASE_TOLERANCE: f64 = 0.01;
/// Counts of log and factorial factors must match; this only absorbs error in recovering them.
const COUNT_TOLERANCE: f64 = 0.05;

/// Growth as `(n!)^factorials * base^n * n^power * (log n)^logs`.
#[derive(Debug, Clone, Copy)]
pub struct Law {
    factorials: f64,
    base: f64,
    power: f64,
    logs: f64,
}

impl Law {
    /// In log space a law is linear in its four figures and a constant, so five sizes fix them.
    pub fn parse(text: &str) -> Option<Self> {
        let (model, factorial) = (Model::parse(text).ok()?, Model::parse("n!").ok()?);
        let [factorials, ln_base, power, logs, _] = solve(SIZES.map(|size| {
            let n = size as f64;
            [factorial.ln_at(size), n, n.ln(), n.ln().ln(), 1.0, model.ln_at(size)]
        }));
        Some(Self { factorials, base: ln_base.exp(), power, logs })
    }

    /// Whether `text` is a model of this law.
    pub fn is(self, text: &str) -> bool {
        Self::parse(text).is_some_and(|other| self.first_difference(other).is_none())
    }

    pub fn is_any(self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// Whether `text` is a model that grows less than this law.
    pub fn outgrows(self, text: &str) -> bool {
        Self::parse(text).and_then(|other| self.first_difference(other)).is_some_and(|d| d > 0.0)
    }

    pub fn is_polynomial(self) -> bool {
        !self.outgrows("n^100")
    }

    /// The excess over `other` in the weightiest figure on which the two differ.
    fn first_difference(self, other: Self) -> Option<f64> {
        // A figure that is exactly at its tolerance is within it, whichever way it was rounded.
        const SLACK: f64 = 1.01;
        [
            (self.factorials - other.factorials, COUNT_TOLERANCE),
            (1.0 - other.base / self.base, BASE_TOLERANCE),
            (self.power - other.power, POWER_TOLERANCE),
            (self.logs - other.logs, COUNT_TOLERANCE),
        ]
        .into_iter()
        .find_map(|(excess, tolerance)| (excess.abs() > tolerance * SLACK).then_some(excess))
    }
}

/// Solves five linear equations, each ending in its right-hand side, by Gauss-Jordan elimination.
fn solve(mut rows: [[f64; 6]; 5]) -> [f64; 5] {
    for i in 0..5 {
        rows[i..].sort_by(|a, b| b[i].abs().total_cmp(&a[i].abs()));
        let pivot = rows[i].map(|value| value / rows[i][i]);
        rows = rows.map(|row| std::array::from_fn(|j| row[j] - row[i] * pivot[j]));
        rows[i] = pivot;
    }
    rows.map(|row| row[5])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_and_small_errors_do_not_change_a_law() {
        for (truth, suggestion) in [
            ("1", "7"),
            ("log n", "log2(n + 1)"),
            ("sqrt(n)", "n^0.5"),
            ("n log n", "n * log2(n + 1)"),
            ("n^2 log n", "n^2 * log2(n + 1)"),
            ("n^1.585", "n^1.6"),
            ("n^2.71", "n^2.69"),
            ("1.618^n", "1.63^n"),
            ("n * 2^n", "2^n * n"),
            ("n * n!", "(n + 1)!"),
        ] {
            assert!(Law::parse(truth).unwrap().is(suggestion), "{truth} is {suggestion}");
        }
    }

    #[test]
    fn different_laws_are_told_apart_and_ordered() {
        let rising = "1, log(log(n)), log n, sqrt(n), n, n log n, n log^2 n, n^1.585, n^1.61, n^4, \
                      1.618^n, 1.64^n, 2^n / sqrt(n), 2^n, 2^n log n, n * 2^n, 3^n, n!, n * n!";
        let rising: Vec<&str> = rising.split(", ").collect();
        for pair in rising.windows(2) {
            let law = Law::parse(pair[1]).unwrap();
            assert!(law.outgrows(pair[0]) && !law.is(pair[0]), "{pair:?}");
        }
    }
}
