//! Real numbers held as a sign and a logarithm, so that `2^n` and `n!` do not overflow.

use std::f64::consts::TAU;

#[derive(Debug, Clone, Copy)]
pub struct Magnitude {
    negative: bool,
    /// The natural logarithm of the absolute value: minus infinity for zero.
    ln: f64,
}

impl From<f64> for Magnitude {
    fn from(value: f64) -> Self {
        Self { negative: value < 0.0, ln: value.abs().ln() }
    }
}

impl Magnitude {
    /// The natural logarithm, if the number is positive and finite.
    pub fn ln(self) -> Option<f64> {
        (!self.negative && self.ln.is_finite()).then_some(self.ln)
    }

    pub fn is_negative(self) -> bool {
        self.negative
    }

    /// The plain number. Whole numbers come back whole, despite the trip through a logarithm.
    fn plain(self) -> f64 {
        let size = self.ln.exp();
        let size = if (size - size.round()).abs() < size * 1e-14 { size.round() } else { size };
        if self.negative { -size } else { size }
    }

    pub fn negate(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    pub fn add(self, other: Self) -> Self {
        let (large, small) = if self.ln >= other.ln { (self, other) } else { (other, self) };
        if small.ln == f64::NEG_INFINITY {
            return large;
        }
        let ratio = (small.ln - large.ln).exp();
        let change = if large.negative == small.negative { ratio } else { -ratio };
        // What is left when near-equal numbers cancel is rounding error, not a tiny cost.
        let change = if change < 1e-13 - 1.0 { -1.0 } else { change };
        Self { ln: large.ln + change.ln_1p(), ..large }
    }

    pub fn multiply(self, other: Self) -> Self {
        Self { negative: self.negative != other.negative, ln: self.ln + other.ln }
    }

    pub fn power(self, exponent: Self) -> Self {
        let exponent = exponent.plain();
        if exponent == 0.0 {
            return Self::from(1.0);
        }
        Self { negative: self.negative && exponent % 2.0 != 0.0, ln: self.ln * exponent }
    }

    /// The real-valued logarithm. Numbers below 2 count as 2, which keeps `log n` and
    /// `log log n` positive at the smallest sizes.
    pub fn log(self, base: f64) -> Self {
        let ln = self.ln().unwrap_or(0.0).max(2f64.ln());
        Self::from(ln / base.ln())
    }

    /// By Stirling's series, shifted up to where it is exact to rounding.
    pub fn factorial(self) -> Self {
        let (mut x, mut ln_shift) = (self.plain().max(0.0), 0.0);
        while x < 32.0 {
            x += 1.0;
            ln_shift += x.ln();
        }
        let correction = 1.0 / (12.0 * x) - 1.0 / (360.0 * x.powi(3)) + 1.0 / (1260.0 * x.powi(5));
        let ln = x * x.ln() - x + (TAU * x).ln() / 2.0 + correction - ln_shift;
        Self { negative: false, ln }
    }
}
