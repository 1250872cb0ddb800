//! A series of costs in log-log space, where every power law is a straight line.

use crate::measurement::Measurement;
use crate::model::Model;
use crate::report::Metric;
use crate::stats;

/// The range of ln n from which a slope means something.
pub const WIDE_RANGE: f64 = 1.0;

/// Sizes closer than this ratio give a local slope that is mostly noise.
const LEAST_SPACING: f64 = 1.3;

/// Every other one of this many sizes still makes three steps.
const LONG_SWEEP: usize = 7;

/// The acceleration of a term that fades: lower than the model by a power of a quarter or more.
const FADING: f64 = 0.85;

/// How many of the top points tell how much a curve wobbles. Lower ones are mostly fixed costs.
const WOBBLE_POINTS: usize = 14;

/// Enough for two stairs, where sizes are padded to powers of up to ten.
const STAIR_POINTS: usize = 8;

/// Points (ln n, ln cost), in rising order of size.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve(pub Vec<(f64, f64)>);

impl Curve {
    /// The curve of `cost` over the rungs. A cost of zero counts as 1.
    pub fn of_counts(rungs: &[&Measurement], cost: impl Fn(&Measurement) -> u64) -> Self {
        Self(rungs.iter().map(|m| ((m.size() as f64).ln(), (cost(m).max(1) as f64).ln())).collect())
    }

    /// `None` unless every rung has the metric.
    pub fn of_metric(rungs: &[&Measurement], metric: Metric) -> Option<Self> {
        let points =
            rungs.iter().map(|m| Some(((m.size() as f64).ln(), m.rung.cost(metric)?.ln())));
        points.collect::<Option<_>>().map(Self)
    }

    /// The curve of C, the cost over the model.
    pub fn over(&self, model: &Model) -> Self {
        self.minus(|x| model.ln_at(x.exp().round() as u64))
    }

    /// Takes `ln_model(ln n)` from each point.
    pub fn minus(&self, ln_model: impl Fn(f64) -> f64) -> Self {
        Self(self.0.iter().map(|&(x, y)| (x, y - ln_model(x))).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The last `count` points.
    pub fn top(&self, count: usize) -> Self {
        Self(self.0[self.count().saturating_sub(count)..].to_vec())
    }

    pub fn without_top(&self) -> Self {
        Self(self.0[..self.count().saturating_sub(1)].to_vec())
    }

    /// The fewest top points, but at least `count`, that span this many doublings; or all.
    pub fn top_doublings(&self, doublings: u32, count: usize) -> Self {
        let start =
            self.0.last().map_or(0.0, |top| top.0) - f64::from(doublings) * 2f64.ln() + 1e-9;
        self.top(count.max(self.0.iter().filter(|point| point.0 > start).count() + 1))
    }

    /// Without the points that crowd the one above them, if enough are left. A long sweep keeps
    /// every other size, since the cost of `2^(n/2)` and its like depends on parity.
    pub fn spaced(&self) -> Self {
        if !self.is_wide() {
            let stride = if self.count() >= LONG_SWEEP { 2 } else { 1 };
            return Self(self.0.iter().copied().rev().step_by(stride).rev().collect());
        }
        let mut kept: Vec<(f64, f64)> = Vec::new();
        for &point in self.0.iter().rev() {
            if kept.last().is_none_or(|above| above.0 - point.0 >= LEAST_SPACING.ln()) {
                kept.push(point);
            }
        }
        kept.reverse();
        if kept.len() >= 3 { Self(kept) } else { self.clone() }
    }

    /// The change from the first point to the last, in ln n and in ln cost.
    pub fn extent(&self) -> (f64, f64) {
        let ends = self.0.first().zip(self.0.last());
        ends.map_or((0.0, 0.0), |(first, last)| (last.0 - first.0, last.1 - first.1))
    }

    pub fn is_wide(&self) -> bool {
        self.extent().0 >= WIDE_RANGE
    }

    /// The least-squares slope.
    pub fn slope(&self) -> f64 {
        stats::slope(&self.0).unwrap_or(0.0)
    }

    /// The slope from each point to the next.
    pub fn local_slopes(&self) -> Vec<f64> {
        self.0.windows(2).map(|pair| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0)).collect()
    }

    pub fn last_slope(&self) -> f64 {
        self.top(2).slope()
    }

    /// The slope that one factor of log n adds, in the middle of the curve.
    pub fn log_slope(&self) -> f64 {
        1.0 / stats::mean(self.0.iter().map(|point| point.0)).max(1.0)
    }

    /// How the cost's increase per doubling changes from one step to the next, as a ratio per
    /// doubling: 1 for a logarithm, 2^p for a power p, below 1 for a cost that levels off.
    /// `None` unless the cost moves the same way all along.
    pub fn acceleration(&self) -> Option<f64> {
        let scale = self.0.last()?.1;
        let increase = |pair: &[(f64, f64)]| {
            ((pair[1].1 - scale).exp() - (pair[0].1 - scale).exp()) / (pair[1].0 - pair[0].0)
        };
        let direction = self.extent().1.signum();
        let increases = self.0.windows(2).map(|pair| {
            let size = increase(pair) * direction;
            (size > 0.0).then(|| (pair[0].0.midpoint(pair[1].0), size.ln()))
        });
        Some((stats::slope(&increases.collect::<Option<Vec<_>>>()?)? * 2f64.ln()).exp())
    }

    /// If each doubling changes the cost by less than the one before, the value that it is heading
    /// for, as a multiple of its last. A falling power law heads for 0.
    pub fn limit(&self) -> Option<f64> {
        let ratio = self.acceleration()?.max(self.top(3).acceleration()?);
        let last_change = 1.0 - (-self.last_slope() * 2f64.ln()).exp();
        (ratio < FADING).then(|| 1.0 + last_change * ratio / (1.0 - ratio))
    }

    /// The standard deviation of the noise in ln cost. It is read from zigzags, which luck and
    /// jitter make all along a curve, while a bend makes none and a jump only one or two.
    pub fn wobble(&self) -> f64 {
        let top = self.top(WOBBLE_POINTS);
        let spacing = top.extent().0 / (top.count().max(2) - 1) as f64;
        let bends: Vec<_> =
            top.local_slopes().windows(2).map(|pair| (pair[1] - pair[0]) * spacing).collect();
        let mut zigzags: Vec<_> =
            bends.windows(2).map(|pair| (-pair[0] * pair[1]).max(0.0)).collect();
        zigzags.sort_by(|a, b| b.total_cmp(a));
        // Of the zigzags of independent noise, a third exceed four times its variance.
        zigzags.get((zigzags.len() / 3).max(2)).map_or(0.0, |zigzag| zigzag.sqrt() / 2.0)
    }

    /// The standard deviation of the points about their least-squares line.
    pub fn scatter(&self) -> f64 {
        let slope = self.slope();
        stats::deviation(self.0.iter().map(|(x, y)| y - slope * x))
    }

    /// The standard error of the slope, if each point has this much noise.
    pub fn slope_error(&self, noise: f64) -> f64 {
        noise
            / (stats::deviation(self.0.iter().map(|point| point.0)) * (self.count() as f64).sqrt())
    }

    /// The noise of a curve that goes in stairs too long for [`Self::wobble`] to see: one whose
    /// slope has dropped sharply and recovered, more than once or with a new drop at the top.
    pub fn stumble(&self) -> f64 {
        const SHARP: f64 = 0.5;
        let top = self.top(STAIR_POINTS);
        let bends = top.local_slopes().windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>();
        let sharp: Vec<_> = bends.iter().filter(|bend| bend.abs() > SHARP).collect();
        let turns = sharp.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
        if turns >= 2 { top.scatter() } else { 0.0 }
    }

    /// The fewest top points, but at least `count`, whose slope is known to within `error`
    /// despite this much noise; or as many as the wobble is read from.
    pub fn top_to_within(&self, error: f64, count: usize, noise: f64) -> Self {
        let mut longer = (count..WOBBLE_POINTS).map(|count| self.top(count));
        longer
            .find(|top| top.slope_error(noise) <= error)
            .unwrap_or_else(|| self.top(WOBBLE_POINTS.max(count)))
    }
}
