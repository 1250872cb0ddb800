//! The rules for single sites: loops and allocations, which show growth long before the total does.

use super::Finding;
use super::rules::Case;
use crate::evidence::Measurement;
use crate::growth::sites::{LEAST_COUNT, Loop, RUNAWAY_SLOPE, Sites};
use crate::growth::{Curve, FAR, Growth, LEAST_RUNGS, SUSTAINED_DOUBLINGS};
use crate::report::Metric;

/// A smaller part of the cost would take over only at sizes thousands of times larger.
const LEAST_SHARE: f64 = 0.001;

/// A size that ordinary inputs reach. Below it, a loop is given the share that it would have there.
pub const ORDINARY_SIZE: u64 = 1 << 16;

#[derive(Default)]
pub struct Inspection {
    pub runaway: Option<Finding>,
    /// Whether a loop has begun to outgrow the model, so that more rungs could convict.
    pub has_suspect: bool,
    /// C without the work whose growth must come to an end, if there is such work.
    pub unbounded: Option<Curve>,
    /// Whether some site grows as the model does, however little that shows in the total.
    pub keeps_pace: bool,
}

impl Case<'_> {
    pub fn inspect(&self, sites: &Sites) -> Inspection {
        let (top, reference) = (sites.top, sites.model_slope(self.model));
        let growth = |of: &[_]| Growth::of(&sites.curve(of).over(self.model));
        let least = RUNAWAY_SLOPE.max(self.tolerance);
        // A loop's sites differ a little in slope, and all of them are needed to close it.
        let margin = least * 2.0 / 3.0;
        let fast = Loop::of(sites.steeper_than(reference + margin));
        // An allocation that only replaces what it frees holds more than the heap gained.
        let total = top.rung.cost(self.metric).unwrap_or(1.0) as u64;
        let is_free = |work: &Loop| {
            top.hits_in(&work.sites) >= LEAST_COUNT
                && work.count(top) <= total
                && !sites.is_bounded(work, reference)
        };
        let mut loops = sites.loops(reference, margin);
        loops.retain(is_free);

        let has_end = self.metric == Metric::Steps
            && loops.is_empty()
            && !is_free(&fast)
            && fast.count(top) < total;
        let rest = |m: &Measurement| m.steps().saturating_sub(fast.count(m));
        let may_matter = |found: &&Loop| sites.share(&found.sites) >= LEAST_SHARE / FAR;
        let has_suspect =
            loops.iter().filter(may_matter).any(|found| growth(&found.sites).heading > least);
        let (share, headroom) =
            (sites.share(&fast.sites), ORDINARY_SIZE as f64 / top.size() as f64);
        loops.retain(|found| {
            let excess = growth(&found.sites).least;
            excess > least && share * headroom.max(1.0).powf(excess.min(1.0)) >= LEAST_SHARE
        });
        let is_level = |own: Growth| own.most.max(-own.least) <= self.tolerance;
        let near = sites.steeper_than(reference - self.tolerance);
        Inspection {
            runaway: (!loops.is_empty()).then_some(Finding::Runaway(loops, share)),
            has_suspect,
            unbounded: has_end
                .then(|| Curve::of_counts(self.window.history(), rest).over(self.model)),
            keeps_pace: near.into_iter().any(|site| is_level(growth(&[site]))),
        }
    }

    /// On sizes that lie close together the total is too rough to show its pace, but a single site
    /// is often exact. This is the greatest pace that a heavy site keeps on the top `count` rungs.
    pub fn steady_pace(&self, count: usize) -> Option<f64> {
        let sites = Sites::over(self.window, SUSTAINED_DOUBLINGS, self.metric)
            .filter(|_| count > LEAST_RUNGS)?;
        let heavy =
            sites.steeper_than(0.0).into_iter().filter(|&site| sites.share(&[site]) * FAR >= 1.0);
        let steady = heavy.filter_map(|site| {
            let curve = sites.curve(&[site]).top(count);
            let (now, before) = (Growth::of(&curve).pace?, Growth::of(&curve.without_top()).pace?);
            ((now.power - before.power).abs() < RUNAWAY_SLOPE / 2.0).then_some(now.power)
        });
        steady.reduce(f64::max)
    }
}
