//! A series of costs in log-log space, where every power law is a straight line.

use std::f64::consts::LN_2;

use crate::evidence::Measurement;
use crate::model::Model;
use crate::report::Metric;
use crate::support::stats;

/// The range of ln n from which a slope means something.
const WIDE_RANGE: f64 = 1.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    /// (ln n, ln cost), in rising order of size.
    pub points: Vec<(f64, f64)>,
    /// Whether the costs are counts, and not timings.
    pub is_exact: bool,
}

impl Curve {
    pub fn new(costs: impl IntoIterator<Item = (u64, f64)>, is_exact: bool) -> Self {
        let points = costs.into_iter().map(|(size, cost)| ((size as f64).ln(), cost.ln()));
        Self { points: points.collect(), is_exact }
    }

    /// A count of zero is taken as 1.
    pub fn of_counts(rungs: &[&Measurement], count: impl Fn(&Measurement) -> u64) -> Self {
        Self::new(rungs.iter().map(|m| (m.size(), count(m).max(1) as f64)), true)
    }

    /// `None` unless every rung has the metric.
    pub fn of_metric(rungs: &[&Measurement], metric: Metric) -> Option<Self> {
        let costs = rungs.iter().map(|m| Some((m.size(), m.rung.cost(metric)?)));
        Some(Self::new(costs.collect::<Option<Vec<_>>>()?, metric != Metric::Time))
    }

    fn with(&self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { points: points.into_iter().collect(), is_exact: self.is_exact }
    }

    /// The curve of C, the cost over the model.
    pub fn over(&self, model: &Model) -> Self {
        self.with(self.points.iter().map(|&(x, y)| (x, y - model.ln_at(x.exp().round() as u64))))
    }

    pub fn over_power(&self, power: f64) -> Self {
        self.with(self.points.iter().map(|&(x, y)| (x, y - power * x)))
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    /// The last `count` points.
    pub fn top(&self, count: usize) -> Self {
        self.with(self.points[self.count().saturating_sub(count)..].to_vec())
    }

    pub fn without_top(&self) -> Self {
        self.with(self.points[..self.count().saturating_sub(1)].to_vec())
    }

    /// The fewest top points, but at least `count`, that span this many doublings; or all.
    pub fn top_doublings(&self, doublings: usize, count: usize) -> Self {
        let start = self.points.last().map_or(0.0, |top| top.0) - doublings as f64 * LN_2 + 1e-9;
        self.top(count.max(self.points.iter().filter(|point| point.0 > start).count() + 1))
    }

    /// With crowded points replaced by their mean, so that more data means less noise. A wide
    /// curve gets a point for each doubling. A narrow one is pooled in even runs, since the cost
    /// of `2^(n/2)` and its like depends on parity. Either keeps at least `least` points.
    pub fn pooled(&self, least: usize) -> Self {
        let mean = |run: &[(f64, f64)]| {
            (stats::mean(run.iter().map(|p| p.0)), stats::mean(run.iter().map(|p| p.1)))
        };
        let doubling = |x: f64| ((self.points[self.count() - 1].0 - x) / LN_2).round();
        let wide = self.with(self.points.chunk_by(|a, b| doubling(a.0) == doubling(b.0)).map(mean));
        match self.count() / (2 * least) {
            _ if wide.count() >= least => wide,
            0 => self.clone(),
            pairs => self.with(self.points.rchunks_exact(2 * pairs).rev().map(mean)),
        }
    }

    /// The change from the first point to the last, in ln n and in ln cost.
    pub fn extent(&self) -> (f64, f64) {
        let ends = self.points.first().zip(self.points.last());
        ends.map_or((0.0, 0.0), |(first, last)| (last.0 - first.0, last.1 - first.1))
    }

    /// The last cost over the first.
    pub fn rise(&self) -> f64 {
        self.extent().1.exp()
    }

    pub fn is_wide(&self) -> bool {
        self.extent().0 >= WIDE_RANGE
    }

    /// The least-squares slope.
    pub fn slope(&self) -> f64 {
        stats::slope(&self.points).unwrap_or(0.0)
    }

    /// The standard error of the slope, if each point has this much noise.
    pub fn slope_error(&self, noise: f64) -> f64 {
        noise / (stats::deviation(self.points.iter().map(|p| p.0)) * (self.count() as f64).sqrt())
    }

    /// The slope from each point to the next.
    pub fn local_slopes(&self) -> Vec<f64> {
        self.points.windows(2).map(|p| (p[1].1 - p[0].1) / (p[1].0 - p[0].0)).collect()
    }

    /// The last `count` local slopes, once crowded points are pooled.
    pub fn top_slopes(&self, count: usize) -> Vec<f64> {
        self.pooled(super::LEAST_RUNGS).top(count + 1).local_slopes()
    }

    /// The standard deviation of ln cost.
    pub fn deviation(&self) -> f64 {
        stats::deviation(self.points.iter().map(|point| point.1))
    }
}
