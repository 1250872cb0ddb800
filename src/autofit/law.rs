//! The shapes that an estimate can take.

use crate::model::{DEFAULT_VARIABLE, Model};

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

    pub fn model(&self) -> Option<Model> {
        Model::parse(&self.text(DEFAULT_VARIABLE)).ok()
    }
}
