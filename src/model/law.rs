//! The shapes that an estimate can take.

use super::{Binary, DEFAULT_VARIABLE, Expr, Model, Unary};

/// Laws are ranked by their growth between these sizes, over which log n doubles: large enough to
/// leave lower-order terms behind, and small enough that a log factor is not rounded away beside `2^n`.
const HUGE_SIZES: (u64, u64) = (1 << 20, 1 << 40);

/// `n^power × log(n)^logs × explosion`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Law {
    pub power: f64,
    pub logs: u8,
    pub explosion: Option<Explosion>,
    /// Whether the exponent or base is a well-known one, rather than just what fitted.
    pub is_named: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Explosion {
    Base(f64),
    Factorial,
}

impl Law {
    pub const fn power(power: f64, logs: u8) -> Self {
        Self { power, logs, explosion: None, is_named: true }
    }

    /// The law as a `complexity` value.
    pub fn text(&self, n: &str) -> String {
        let power = match self.power {
            0.0 => None,
            0.5 => Some(format!("sqrt({n})")),
            1.0 => Some(n.to_owned()),
            power => Some(format!("{n}^{power}")),
        };
        let logs = match self.logs {
            0 => None,
            1 => Some(format!("log2({n} + 1)")),
            logs => Some(format!("log2({n} + 1)^{logs}")),
        };
        let explosion = self.explosion.map(|explosion| match explosion {
            Explosion::Base(base) => format!("{base}^{n}"),
            Explosion::Factorial => format!("{n}!"),
        });
        let factors: Vec<_> = [power, logs, explosion].into_iter().flatten().collect();
        if factors.is_empty() { "1".to_owned() } else { factors.join(" * ") }
    }

    pub fn model(&self) -> Model {
        let binary = |op, left, right| Expr::Binary(op, Box::new(left), Box::new(right));
        let power = |base, exponent| binary(Binary::Power, base, Expr::Number(exponent));
        let successor = Box::new(binary(Binary::Add, Expr::Size, Expr::Number(1.0)));
        let logs = power(Expr::Unary(Unary::Log { base: 2.0 }, successor), self.logs.into());
        let explosion = self.explosion.map(|explosion| match explosion {
            Explosion::Base(base) => binary(Binary::Power, Expr::Number(base), Expr::Size),
            Explosion::Factorial => Expr::Unary(Unary::Factorial, Box::new(Expr::Size)),
        });
        let times = |product, factor| binary(Binary::Multiply, product, factor);
        let expr = explosion.into_iter().fold(times(power(Expr::Size, self.power), logs), times);
        Model { text: self.text(DEFAULT_VARIABLE), expr }
    }

    /// How many more log factors this law has than `model`, if they differ in nothing else.
    pub fn logs_beyond(&self, model: &Model) -> Option<f64> {
        let logs = self.model().logs_beyond(&model.leading_term().unwrap_or_else(|| model.clone()));
        (logs.abs() < 3.5 && (logs - logs.round()).abs() < 0.1).then(|| logs.round())
    }
}

impl Model {
    /// How much faster than `other` this grows in the end, in log factors. A factor of n is 20.
    pub fn logs_beyond(&self, other: &Self) -> f64 {
        let (from, to) = HUGE_SIZES;
        (self.ln_growth(from, to) - other.ln_growth(from, to)) / 2f64.ln()
    }
}
