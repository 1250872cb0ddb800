//! How laws are written for one ladder.

use super::Law;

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
