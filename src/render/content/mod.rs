//! What a report says, as plain sentences and table cells that every format shares.
//!
//! Nothing here is escaped: that is each format's job.

pub mod blame;
pub mod comparison;
pub mod hunt;
pub mod ladder;
pub mod summary;
pub mod table;

use std::cmp::Reverse;
use std::f64::consts::LN_10;

use crate::support::text;

/// How a piece of the report should strike the reader, from the least pressing to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Quiet,
    #[default]
    Plain,
    Good,
    Doubt,
    Bad,
}

impl Tone {
    /// Carries the tone where there is no colour.
    pub fn mark(self) -> &'static str {
        match self {
            Self::Quiet | Self::Plain => "•",
            Self::Good => "✓",
            Self::Doubt => "‼",
            Self::Bad => "✗",
        }
    }

    pub fn needs_attention(self) -> bool {
        self >= Self::Doubt
    }

    /// A sort key that leaves whatever needs no attention in its order, at the end.
    pub fn worst_first(self) -> Reverse<Self> {
        Reverse(self.max(Self::Good))
    }
}

/// A sentence under a label, such as a verdict and its reason.
#[derive(Debug, Clone)]
pub struct Statement {
    pub tone: Tone,
    pub label: &'static str,
    /// May be empty.
    pub text: String,
}

impl Statement {
    pub fn new(tone: Tone, label: &'static str, text: impl Into<String>) -> Self {
        Self { tone, label, text: text.into() }
    }

    /// The label, after a mark unless the statement is only an aside.
    pub fn lead(&self) -> String {
        match self.tone {
            Tone::Quiet => self.label.to_owned(),
            tone => format!("{} {}", tone.mark(), self.label),
        }
    }

    /// What goes between the label and the text.
    pub fn colon(&self) -> &'static str {
        if self.text.is_empty() { "" } else { ": " }
    }

    pub fn sentence(&self) -> String {
        [self.label, self.colon(), &self.text].concat()
    }
}

/// Separates the short facts of a heading.
pub const DOT: &str = " · ";

/// The number whose natural logarithm is `ln`, even where an `f64` cannot hold it.
pub fn figure_from_ln(ln: f64) -> String {
    if ln.exp().is_normal() || !ln.is_finite() {
        return text::figure(ln.exp());
    }
    let exponent = (ln / LN_10).floor();
    match text::figure(10f64.powf(ln / LN_10 - exponent)).as_str() {
        "10.0" | "10.00" => format!("1.00e{}", exponent + 1.0),
        mantissa => format!("{mantissa}e{exponent}"),
    }
}

/// An estimated size, to no more figures than an estimate deserves.
pub fn rough_size(size: f64) -> String {
    /// Beyond a trillion, digits are harder to read than an exponent.
    const MOST_IN_DIGITS: f64 = 1e12;
    if !(0.0..MOST_IN_DIGITS).contains(&size) {
        return text::figure(size);
    }
    let unit = 10f64.powf((size.log10().floor() - 1.0).max(0.0));
    text::count(((size / unit).round() * unit) as u64)
}

/// `1 ladder`, `2 ladders`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", text::count(count as u64), if count == 1 { "" } else { "s" })
}

/// The first few of `items`, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    /// As many as fit in a line or two.
    const MOST_LISTED: usize = 8;
    let more = items.len().saturating_sub(MOST_LISTED);
    let listed = items.take(MOST_LISTED).collect::<Vec<_>>().join(separator);
    if more == 0 { listed } else { format!("{listed} and {more} more") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_reach_past_the_range_of_a_float() {
        assert_eq!(figure_from_ln(8.5f64.ln()), "8.50");
        assert_eq!(figure_from_ln(2.5f64.ln() - 400.0 * LN_10), "2.50e-400");
        assert_eq!(figure_from_ln(9.999f64.ln() + 400.0 * LN_10), "1.00e401");
    }

    #[test]
    fn estimates_keep_two_figures() {
        let shown = [0.0, 6.6, 68.4, 12_345.0, 3.21e15].map(rough_size);
        assert_eq!(shown, ["0", "7", "68", "12,000", "3.21e15"]);
    }
}
