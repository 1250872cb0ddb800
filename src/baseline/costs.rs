//! Lines up the costs of two runs, size by size.

use std::collections::BTreeMap;

use super::{law, ok_rungs};
use crate::model::Model;
use crate::report::{LadderReport, Metric};
use crate::support::stats;

/// Fixed costs rule the small sizes, and three is the fewest whose median ignores an outlier.
pub const TOP_SIZES: usize = 3;

/// The costs of one run by size.
pub struct Costs {
    costs: BTreeMap<u64, f64>,
    pub law: Option<Model>,
}

/// Cost now over cost then at the top sizes, in rising order of size.
pub struct Ratios {
    pub by_size: Vec<(u64, f64)>,
    pub interpolated: bool,
}

/// The metric that both runs can be judged by.
pub fn shared_metric(then: &LadderReport, now: &LadderReport) -> Option<Metric> {
    let both_have = |metric| {
        [then, now].iter().all(|run| ok_rungs(run).any(|rung| rung.cost(metric).is_some()))
    };
    let time_decided = [then, now].iter().any(|run| run.decided_by == Some(Metric::Time));
    if !time_decided && both_have(Metric::Steps) {
        Some(Metric::Steps)
    } else {
        both_have(Metric::Time).then_some(Metric::Time)
    }
}

impl Costs {
    pub fn new(ladder: &LadderReport, metric: Metric) -> Self {
        let costs = ok_rungs(ladder).filter_map(|rung| Some((rung.param, rung.cost(metric)?)));
        Self { costs: costs.filter(|&(_, cost)| cost > 0.0).collect(), law: law::of(ladder) }
    }

    pub fn at(&self, size: u64) -> Option<f64> {
        self.costs.get(&size).copied()
    }

    pub fn keep(&mut self, sizes: &[u64]) {
        self.costs.retain(|size, _| sizes.contains(size));
    }

    /// Takes another reading into account, if it is the better.
    pub fn lower(&mut self, size: u64, cost: f64) {
        self.costs.entry(size).and_modify(|best| *best = best.min(cost));
    }

    /// `ratio` of size and cost, at the top sizes for which it has a value.
    pub fn top(&self, ratio: impl Fn(u64, f64) -> Option<f64>) -> Vec<(u64, f64)> {
        let falling = self.costs.iter().rev();
        let ratios = falling.filter_map(|(&size, &cost)| Some((size, ratio(size, cost)?)));
        let mut top: Vec<_> = ratios.take(TOP_SIZES).collect();
        top.reverse();
        top
    }

    /// The cost at a size within the measured range.
    pub fn interpolate(&self, size: u64) -> Option<f64> {
        let (&low, &low_cost) = self.costs.range(..=size).next_back()?;
        let (&high, &high_cost) = self.costs.range(size..).next()?;
        if low == high {
            return Some(low_cost);
        }
        // An exponential is far from straight against ln n, but any cost is straight against its law.
        let part = match self.law.as_ref().filter(|law| law.ln_growth(low, high) > 0.0) {
            Some(law) => law.ln_growth(low, size) / law.ln_growth(low, high),
            None => (size as f64 / low as f64).ln() / (high as f64 / low as f64).ln(),
        };
        Some(low_cost * (high_cost / low_cost).powf(part)).filter(|cost| cost.is_normal())
    }
}

impl Ratios {
    pub fn new(then: &Costs, now: &Costs) -> Self {
        let shared = now.top(|size, cost| Some(cost / then.costs.get(&size)?));
        if shared.len() < TOP_SIZES {
            let mut between = now.top(|size, cost| Some(cost / then.interpolate(size)?));
            if between.is_empty() {
                between = then.top(|size, cost| Some(now.interpolate(size)? / cost));
            }
            let reach = |ratios: &[(u64, f64)]| ratios.last().map(|&(size, _)| size);
            if reach(&between) > reach(&shared) {
                return Self { by_size: between, interpolated: true };
            }
        }
        Self { by_size: shared, interpolated: false }
    }

    pub fn median(&self) -> Option<f64> {
        let mut ratios: Vec<_> = self.by_size.iter().map(|&(_, ratio)| ratio).collect();
        // The mean of two would follow an outlier. With "no change" as a third, both must agree.
        if ratios.len() == 2 {
            ratios.push(1.0);
        }
        stats::median(&mut ratios)
    }
}
