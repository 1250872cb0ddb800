//! Growth models such as `n log n`: parsed as people type them, and evaluated in log space.

mod law;
mod magnitude;
mod parse;
mod spelling;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use law::{Explosion, Law};
use magnitude::Magnitude;
pub use spelling::Spelling;

/// The size variable of a declaration without `params`.
pub const DEFAULT_VARIABLE: &str = "n";

/// A cost as a function of one size. Any other variable rests, or climbs beside it.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    text: String,
    expr: Expr,
}

/// What a size variable does while a ladder climbs.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Role {
    Climbs,
    Rests(u64),
    /// It climbs too, at this part of the size.
    Beside(f64),
}

impl Role {
    pub fn value_at(self, size: u64) -> u64 {
        match self {
            Self::Climbs => size,
            Self::Rests(value) => value,
            Self::Beside(part) => beside(size as f64, part) as u64,
        }
    }
}

fn beside(size: f64, part: f64) -> f64 {
    (size * part).ceil()
}

/// Why a text is not a model.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelError {
    pub message: String,
    pub help: String,
    /// The offending part of the text.
    pub bytes: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
enum Expr {
    Number(f64),
    Size,
    /// A variable that climbs beside the size, at this part of it.
    Beside(f64),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unary {
    Negate,
    Log { base: f64 },
    Sqrt,
    Factorial,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

impl Model {
    /// Parses a model of `n`.
    pub fn parse(text: &str) -> Result<Self, ModelError> {
        Self::parse_in(text, &[(DEFAULT_VARIABLE, Role::Climbs)])
    }

    /// Parses a model of these variables.
    pub fn parse_in(text: &str, variables: &[(&str, Role)]) -> Result<Self, ModelError> {
        let expr = parse::parse(text, variables)?;
        // A cost must be a positive number once the sizes are large, where verdicts are made.
        if [1 << 20, 1 << 30].iter().any(|&n| expr.value(n as f64).ln().is_none()) {
            return Err(ModelError {
                message: "this model is not a positive, finite number at large sizes".to_owned(),
                help: "write the cost's growth, such as `n^2`, or `1` for a constant".to_owned(),
                bytes: 0..text.len(),
            });
        }
        Ok(Self { text: text.trim().to_owned(), expr })
    }

    /// The model as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The model with every sum cut down to its fastest-growing term, if it has any sum.
    pub fn leading_term(&self) -> Option<Self> {
        let expr = self.expr.leading_term();
        (expr != self.expr).then(|| Self { text: self.text.clone(), expr })
    }

    /// The natural logarithm of the model at `n`. Where the model is not positive (`n - 2` at
    /// small sizes) it counts as 1, so that a cost can always be divided by it.
    pub fn ln_at(&self, n: u64) -> f64 {
        self.expr.value(n as f64).ln().unwrap_or(0.0)
    }

    /// The natural logarithm of `model(to) / model(from)`.
    pub fn ln_growth(&self, from: u64, to: u64) -> f64 {
        self.ln_at(to) - self.ln_at(from)
    }
}

impl Expr {
    /// Sums inside a logarithm, an exponent or a factorial stay: no constant can hide in them.
    fn leading_term(&self) -> Self {
        /// Beyond any constant or resting value.
        const HUGE: f64 = 1e100;
        let leading = |part: &Self| Box::new(part.leading_term());
        match self {
            Self::Binary(Binary::Add | Binary::Max, left, right) => {
                if left.value(HUGE).ln() >= right.value(HUGE).ln() {
                    left.leading_term()
                } else {
                    right.leading_term()
                }
            }
            Self::Binary(Binary::Multiply, left, right) => {
                Self::Binary(Binary::Multiply, leading(left), leading(right))
            }
            Self::Binary(op @ (Binary::Divide | Binary::Power), left, right) => {
                Self::Binary(*op, leading(left), right.clone())
            }
            Self::Unary(Unary::Sqrt, operand) => Self::Unary(Unary::Sqrt, leading(operand)),
            other => other.clone(),
        }
    }

    fn value(&self, n: f64) -> Magnitude {
        match self {
            Self::Number(value) => Magnitude::from(*value),
            Self::Size => Magnitude::from(n),
            Self::Beside(part) => Magnitude::from(beside(n, *part)),
            Self::Unary(op, operand) => {
                let operand = operand.value(n);
                match op {
                    Unary::Negate => operand.negate(),
                    Unary::Log { base } => operand.log(*base),
                    Unary::Sqrt => operand.power(Magnitude::from(0.5)),
                    Unary::Factorial => operand.factorial(),
                }
            }
            Self::Binary(op, left, right) => {
                let (left, right) = (left.value(n), right.value(n));
                let left_is_less = || left.add(right.negate()).is_negative();
                match op {
                    Binary::Add => left.add(right),
                    Binary::Subtract => left.add(right.negate()),
                    Binary::Multiply => left.multiply(right),
                    Binary::Divide => left.multiply(right.power(Magnitude::from(-1.0))),
                    Binary::Power => left.power(right),
                    Binary::Min if left_is_less() => left,
                    Binary::Max if !left_is_less() => left,
                    Binary::Min | Binary::Max => right,
                }
            }
        }
    }
}
