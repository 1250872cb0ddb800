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
    /// Exponents that algorithms are known to have: Karatsuba's and Strassen's, which come before
    /// any other reading; then Toom-3's, stooge sort's, and thirds and quarters.
    pub const FAMOUS_POWERS: [f64; 2] = [1.585, 2.807];
    pub const OTHER_POWERS: [f64; 8] = [1.465, 2.71, 0.333, 0.667, 1.333, 0.25, 0.75, 1.25];
    /// Bases likewise, besides whole numbers: the golden ratio and the square root of two.
    pub const FAMOUS_BASES: [f64; 2] = [1.618, 1.414];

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
        let successor = binary(Binary::Add, Expr::Size, Expr::Number(1.0));
        let log = Expr::Unary(Unary::Log { base: 2.0 }, Box::new(successor));
        let explosion = match self.explosion {
            None => Expr::Number(1.0),
            Some(Explosion::Base(base)) => binary(Binary::Power, Expr::Number(base), Expr::Size),
            Some(Explosion::Factorial) => Expr::Unary(Unary::Factorial, Box::new(Expr::Size)),
        };
        let polynomial =
            binary(Binary::Multiply, power(Expr::Size, self.power), power(log, self.logs.into()));
        Model {
            text: self.text(DEFAULT_VARIABLE),
            expr: binary(Binary::Multiply, polynomial, explosion),
        }
    }

    pub fn outgrows(&self, other: &Self) -> bool {
        self.model().logs_beyond(&other.model()) > 0.5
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

/// How laws are written for one ladder.
#[derive(Debug, Clone, Default)]
pub struct Spelling {
    /// The variable whose value is the size.
    pub variable: String,
    /// Where several variables climb together: the power of each in the fastest-growing work.
    pub powers: Vec<(String, f64)>,
}

impl Spelling {
    pub fn plain(variable: &str) -> Self {
        Self { variable: variable.to_owned(), powers: Vec::new() }
    }

    pub fn of(&self, law: &Law) -> String {
        let mut factors: Vec<_> =
            self.powers.iter().map(|(name, p)| Law::power(*p, 0).text(name)).collect();
        factors.push(Law { power: 0.0, ..*law }.text(&self.variable));
        factors.retain(|factor| factor != "1");
        match self.powers.iter().map(|(_, power)| power).sum::<f64>() {
            sum if sum == law.power && sum > 0.0 => factors.join(" * "),
            _ => law.text(&self.variable),
        }
    }
}
