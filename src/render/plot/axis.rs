//! A logarithmic axis: its range, and round values to label.

use std::f64::consts::{LN_2, LN_10};

use crate::render::content::figure_from_ln;
use crate::report::Metric;
use crate::support::text;

/// More labels than this collide on a phone.
const MOST_TICKS: f64 = 6.0;
/// With fewer labels than this, a reader cannot tell the scale.
const FEWEST_TICKS: usize = 3;
/// The part of the range left free at each end, so that no point sits on the frame.
const MARGIN: f64 = 0.04;
/// A cost axis spans at least this ratio; a tighter one would make noise look like growth.
const LEAST_COST_RATIO: f64 = 8.0;
/// A size axis spans at least this ratio, so that neighbouring sizes still get a range.
const LEAST_SIZE_RATIO: f64 = 1.1;
/// `exp(ln(1000))` may come back a hair short, and then read `1000 ns` in place of `1 µs`.
const ABOVE_ROUNDING: f64 = 1.0 + 1e-9;

/// What an axis measures.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Size,
    Cost(Metric),
    /// Cost over model.
    C,
}

#[derive(Debug)]
pub struct Axis {
    pub unit: Unit,
    ln_low: f64,
    ln_high: f64,
}

impl Axis {
    /// The axis that holds all of `lns`, which are natural logarithms.
    pub fn covering(unit: Unit, lns: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let (low, high) = (lns.clone().reduce(f64::min)?, lns.reduce(f64::max)?);
        let least = if unit == Unit::Size { LEAST_SIZE_RATIO } else { LEAST_COST_RATIO };
        let half = (high - low).max(least.ln()) * (0.5 + MARGIN);
        let middle = low.midpoint(high);
        let axis = Self { unit, ln_low: middle - half, ln_high: middle + half };
        (axis.ln_high - axis.ln_low).is_normal().then_some(axis)
    }

    /// Where a logarithm falls: 0 at the low end, 1 at the high end.
    pub fn place(&self, ln: f64) -> f64 {
        (ln - self.ln_low) / (self.ln_high - self.ln_low)
    }

    /// The places and labels of a few round values, in rising order.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let lns = if self.unit == Unit::Cost(Metric::Space) {
            self.powers(LN_2)
        } else {
            let choices =
                [self.powers(LN_10), self.leading(&[1.0, 3.0]), self.leading(&[1., 2., 5.])];
            let enough = choices.into_iter().find(|ticks| ticks.len() >= FEWEST_TICKS);
            enough.unwrap_or_else(|| self.evenly_spaced())
        };
        // Sizes, steps and bytes are whole numbers.
        let whole = !matches!(self.unit, Unit::C | Unit::Cost(Metric::Time));
        let possible = |ln: &f64| !whole || ln.exp() * ABOVE_ROUNDING >= 1.0;
        lns.into_iter().filter(possible).map(|ln| (self.place(ln), self.round_label(ln))).collect()
    }

    /// Whole powers of a base, thinned to fit.
    fn powers(&self, ln_base: f64) -> Vec<f64> {
        let stride = ((self.ln_high - self.ln_low) / ln_base / MOST_TICKS).ceil() * ln_base;
        multiples(stride, self.ln_low, self.ln_high).collect()
    }

    /// The values in range that are one of `digits` times a power of ten.
    fn leading(&self, digits: &[f64]) -> Vec<f64> {
        let decades = multiples(LN_10, self.ln_low - LN_10, self.ln_high);
        let lns = decades.flat_map(|decade| digits.iter().map(move |digit| decade + digit.ln()));
        lns.filter(|ln| (self.ln_low..=self.ln_high).contains(ln)).collect()
    }

    /// For a narrow range, where a logarithmic axis is nearly a linear one.
    fn evenly_spaced(&self) -> Vec<f64> {
        let (low, high) = (self.ln_low.exp(), self.ln_high.exp());
        let least = ((high - low) / (MOST_TICKS - 1.0)).max(f64::from(self.unit == Unit::Size));
        let decade = 10f64.powf(least.log10().floor());
        let step =
            [1.0, 2.0, 5.0, 10.0].map(|digit| digit * decade).into_iter().find(|&s| s >= least);
        step.into_iter().flat_map(|step| multiples(step, low, high)).map(f64::ln).collect()
    }

    /// The value at `ln`, as the tables would show it.
    pub fn label(&self, ln: f64) -> String {
        let whole = ln.exp().round() as u64;
        match self.unit {
            Unit::Size | Unit::Cost(Metric::Steps) => text::count(whole),
            Unit::Cost(Metric::Time) => text::nanos(ln.exp() * ABOVE_ROUNDING),
            Unit::Cost(Metric::Space) => text::bytes(whole),
            Unit::C => figure_from_ln(ln + ABOVE_ROUNDING.ln()),
        }
    }

    /// A round value in few characters: `10k`, `1 µs`, `1e-30`.
    fn round_label(&self, ln: f64) -> String {
        let label = if matches!(self.unit, Unit::Size | Unit::Cost(Metric::Steps)) {
            let value = ln.exp() * ABOVE_ROUNDING;
            let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
            let (scale, prefix) = prefixes.into_iter().find(|p| value >= p.0).unwrap_or((1.0, ""));
            text::figure(value / scale) + prefix
        } else {
            self.label(ln)
        };
        let end = label.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(label.len());
        match label.split_at(end) {
            (number, unit) if number.contains('.') => {
                [number.trim_end_matches('0').trim_end_matches('.'), unit].concat()
            }
            _ => label,
        }
    }
}

/// The first few multiples of `step` from `low` to `high`.
fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    let first = (low / step).ceil();
    (0..=MOST_TICKS as u32)
        .map(move |i| (first + f64::from(i)) * step)
        .filter(move |&at| at <= high)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(unit: Unit, low: f64, high: f64) -> String {
        let axis = Axis::covering(unit, [low.ln(), high.ln()].into_iter()).unwrap();
        axis.ticks().into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn ticks_are_round_at_every_scale() {
        assert_eq!(labels(Unit::Size, 1.0, 65536.0), "1, 10, 100, 1k, 10k, 100k");
        assert_eq!(labels(Unit::Size, 1.0, 40.0), "1, 3, 10, 30");
        assert_eq!(labels(Unit::Size, 33.0, 40.0), "34, 36, 38, 40");
        assert_eq!(labels(Unit::Cost(Metric::Time), 90.0, 2e4), "100 ns, 1 µs, 10 µs");
        assert_eq!(labels(Unit::Cost(Metric::Space), 1024.0, 8192.0), "1 KiB, 2 KiB, 4 KiB, 8 KiB");
        assert_eq!(labels(Unit::Cost(Metric::Steps), 1.0, 1.0), "1, 2");
        assert_eq!(labels(Unit::C, 1e-300, 1.0), "1e-270, 1e-216, 1e-162, 1e-108, 1e-54, 1");
    }
}
