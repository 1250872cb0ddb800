//! Which rungs a ladder is judged on. It is the same for every metric, and for auto-fit.

use super::{Curve, LEAP, Rules, series};
use crate::evidence::Measurement;

/// Fixed costs and lower-order terms rule the small sizes, so only this many top rungs are
/// judged; more if that is what it takes to span four doublings.
const TOP_RUNGS: usize = 5;

pub struct Window<'a> {
    /// The usable rungs up to the last judged one, in rising order of size.
    pub usable: Vec<&'a Measurement>,
    /// How many of them, from the top, are judged.
    pub count: usize,
    /// The resting value of another variable, past which the workload stopped making sense.
    pub overreached: Option<u64>,
}

impl<'a> Window<'a> {
    /// `resting` holds the values of the size variables that do not climb.
    pub fn of(rungs: &'a [Measurement], rules: &Rules, resting: &[u64]) -> Self {
        let mut usable: Vec<_> = rungs.iter().filter(|m| m.is_usable()).collect();
        usable.sort_by_key(|m| m.size());
        let overreached = resting.iter().copied().filter(|&at| collapses_at(at, &usable)).min();
        // Up to a quarter of the way, the cost has not begun to turn down.
        usable.retain(|m| overreached.is_none_or(|resting| m.size() <= resting / 4));
        let sizes = Curve::of_counts(&usable, |_| 1);
        let count = match rules.warmup_fraction {
            Some(fraction) => usable.len() - series::trimmed(usable.len(), fraction),
            None => sizes.top_doublings(TOP_RUNGS - 1, TOP_RUNGS).count(),
        };
        Self { usable, count, overreached }
    }

    pub fn top(&self) -> Option<&'a Measurement> {
        self.usable.last().copied()
    }

    pub fn judged(&self) -> &[&'a Measurement] {
        &self.usable[self.usable.len() - self.count..]
    }

    /// Whether the judged sizes span enough for a slope.
    pub fn is_wide(&self) -> bool {
        Curve::of_counts(self.judged(), |_| 1).is_wide()
    }

    /// The smallest and the largest judged size.
    pub fn range(&self) -> Option<(u64, u64)> {
        Some((self.judged().first()?.size(), self.top()?.size()))
    }

    /// The rungs whose shape can be read together: all for a wide window, since the lower ones
    /// tell how noisy the cost is, and otherwise only the judged ones.
    pub fn history(&self) -> &[&'a Measurement] {
        if self.is_wide() { &self.usable } else { self.judged() }
    }
}

/// Whether the cost grew, and then fell away as the size reached another variable's value. A
/// search for a needle longer than its haystack says nothing about searching.
fn collapses_at(resting: u64, usable: &[&Measurement]) -> bool {
    let (below, above) = usable.split_at(usable.partition_point(|m| m.size() < resting));
    let peak = below.iter().map(|m| m.nominal_nanos()).fold(0.0, f64::max);
    let ends = below.first().zip(above.first());
    ends.is_some_and(|(first, past)| peak > LEAP * first.nominal_nanos().max(past.nominal_nanos()))
}
