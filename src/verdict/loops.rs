//! The rule for single sites: loops and allocations that outgrow the model long before the total does.

use super::Finding;
use crate::evidence::Measurement;
use crate::growth::sites::{LEAST_COUNT, Loop, RUNAWAY_SLOPE, Sites};
use crate::growth::{Curve, FAR, Growth, LEAST_RUNGS, Rules, SUSTAINED_DOUBLINGS, Window};
use crate::model::Model;
use crate::report::Metric;

/// A smaller part of the cost would take over only at sizes thousands of times larger.
const LEAST_SHARE: f64 = 0.001;

/// A size that ordinary inputs reach. A ladder that ends below it is given the share that its
/// loops would have there.
pub const ORDINARY_SIZE: u64 = 1 << 16;

#[derive(Default)]
pub struct Inspection {
    pub runaway: Option<Finding>,
    /// Whether a loop has begun to outgrow the model, so that more rungs could convict.
    pub has_suspect: bool,
    /// C without the work that only follows a busier branch, if there is such work.
    pub unbounded: Option<Curve>,
}

pub fn inspect(window: &Window, model: &Model, metric: Metric, rules: &Rules) -> Inspection {
    let sites = Sites::over(window, SUSTAINED_DOUBLINGS).filter(|_| metric != Metric::Time);
    let Some(sites) = sites else { return Inspection::default() };
    let (top, reference) = (sites.top, sites.model_slope(model));
    let least = RUNAWAY_SLOPE.max(rules.slope_tolerance);
    // A loop's sites differ a little in slope, and all of them are needed to close it.
    let margin = least * 2.0 / 3.0;
    let total = top.rung.cost(metric).unwrap_or(1.0);
    let (mut loops, mut fast) =
        (sites.loops(reference, margin), sites.steeper_than(reference + margin));
    if metric == Metric::Space {
        // Filling the heap takes steps, so what outgrows those must come to an end.
        let has_room = sites.slope_of(Measurement::steps) - reference >= margin;
        fast = sites.heap_steeper_than(reference + margin);
        // A site that only replaces what it frees holds more than the heap gained.
        fast.retain(|&site| has_room && top.count_at(site) as f64 <= total);
        loops = fast.iter().copied().map(Loop::of_one).collect();
    }
    let share = (top.count_in(&fast) as f64 / total).min(1.0);
    let headroom = (ORDINARY_SIZE as f64 / top.size() as f64).max(1.0);

    let mut inspection = Inspection::default();
    loops.retain(|found| {
        if found.count(top) < LEAST_COUNT
            || metric == Metric::Steps && sites.follows_a_branch(found, reference)
        {
            return false;
        }
        let growth = Growth::of(&sites.curve(&found.sites).over(model));
        // Each further doubling could double its share, and a ladder has only so many to give.
        inspection.has_suspect |=
            growth.heading > least && found.count(top) as f64 / total >= LEAST_SHARE / 100.0;
        growth.least > least && share * headroom.powf(growth.least.min(1.0)) >= LEAST_SHARE
    });
    if !loops.is_empty() {
        inspection.runaway = Some(Finding::Runaway { loops, share });
    } else if metric == Metric::Steps {
        let bounded = sites.bounded(reference, margin);
        let rest = |m: &Measurement| m.steps().saturating_sub(m.count_in(&bounded));
        inspection.unbounded = Some(Curve::of_counts(window.history(), rest).over(model));
    }
    inspection
}

/// Whether some site grows as the model does, however little that shows in the total.
pub fn keeps_pace(window: &Window, model: &Model, metric: Metric, rules: &Rules) -> bool {
    let sites = Sites::over(window, SUSTAINED_DOUBLINGS).filter(|_| metric == Metric::Steps);
    sites.is_some_and(|sites| {
        sites.steeper_than(sites.model_slope(model) - rules.slope_tolerance).iter().any(|&site| {
            let growth = Growth::of(&sites.curve(&[site]).over(model));
            growth.most.max(-growth.least) <= rules.slope_tolerance
        })
    })
}

/// On sizes that lie close together, the total is too rough to show its pace, but a single site is
/// often exact. This is the greatest pace that a heavy site keeps on the top four rungs, and the
/// model's pace there.
pub fn steady_pace(rungs: &[&Measurement], model: &Model) -> Option<(f64, f64)> {
    let top = rungs.last().filter(|_| rungs.len() > LEAST_RUNGS)?;
    let pace = |curve: &Curve| Some(Growth::of(curve).pace?.power);
    let heavy = top
        .profile()?
        .sites
        .iter()
        .filter(|(site, count)| site.is_work() && **count as f64 * FAR >= top.steps() as f64);
    let steady = heavy.filter_map(|(&site, _)| {
        let curve = Curve::of_counts(rungs, |rung| rung.count_at(site));
        let (now, before) = (pace(&curve)?, pace(&curve.without_top())?);
        ((now - before).abs() < RUNAWAY_SLOPE / 2.0).then_some(now)
    });
    let declared = Curve {
        points: rungs.iter().map(|m| ((m.size() as f64).ln(), model.ln_at(m.size()))).collect(),
        is_exact: true,
    };
    Some((steady.reduce(f64::max)?, pace(&declared).unwrap_or(0.0)))
}
