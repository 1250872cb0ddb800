//! What time can say: when it overrules steps, and when caches leave it unable to convict.

use super::Rules;
use super::curve::Curve;
use super::series::LEAST_RUNGS;
use super::trend::{self, SUSTAINED_DOUBLINGS, Trend};
use super::window::Window;
use crate::measurement::{Measurement, NEAR_CACHE_BYTES};
use crate::report::Metric;
use crate::stats;

/// How far C can rise for no reason but the memory system, by the bytes that a workload touches.
/// Chasing pointers is the worst case: in a virtual machine it slows 300-fold on the way out to
/// main memory.
const DRIFT_BY_FOOTPRINT: [(u64, f64); 3] =
    [(256 << 10, 5.0), (NEAR_CACHE_BYTES, 15.0), (8 << 20, 150.0)];
const MOST_DRIFT: f64 = 500.0;
/// For timings from elsewhere, whose footprint is unknown.
const UNKNOWN_DRIFT: f64 = 20.0;

/// A rise this large over three doublings is plain even if one noisy rung breaks its run.
const PLAIN_RISE: f64 = 3.0;

/// Caches act in stages, so a rise whose slopes are this near one another is a power law: over
/// this many doublings if the footprint is unknown, and over the sustained ones if it is small
/// and the slope is steep.
const EVEN_WITHIN: f64 = 0.2;
const EVEN_DOUBLINGS: u32 = 6;
const STEEP: f64 = 0.4;

/// Shorter calls, each after a long setup, are at the mercy of one page fault.
const LEAST_TELLING_NANOS: f64 = 1e6;

/// Time per step over the window's history.
fn per_step(window: &Window) -> Option<Curve> {
    let [time, steps] =
        [Metric::Time, Metric::Steps].map(|metric| Curve::of_metric(window.history(), metric));
    Some(
        Curve(
            time?.0.iter().zip(steps?.0).map(|(time, steps)| (time.0, time.1 - steps.1)).collect(),
        )
        .spaced(),
    )
}

/// Whether the calls do work that the counter cannot see, and ever more of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unseen {
    No,
    /// It has begun to grow, so that more rungs could tell.
    Perhaps,
    Growing,
}

pub fn unseen_work(window: &Window, rules: &Rules) -> Unseen {
    let is_telling = window
        .usable
        .last()
        .is_some_and(|top| top.rung.per_call_nanos >= Some(LEAST_TELLING_NANOS));
    let Some(per_step) = per_step(window).filter(|_| is_telling) else { return Unseen::No };
    let top = per_step.top_doublings(SUSTAINED_DOUBLINGS, LEAST_RUNGS);
    // Much data excuses a slow step, but not one that was too slow while there was still little.
    let is_too_slow = |m: &&Measurement| {
        m.rung.per_call_nanos >= Some(LEAST_TELLING_NANOS) && m.unseen_nanos().is_some()
    };
    let is_past_a_miss = window.judged().iter().any(is_too_slow);
    let is_steady = top.local_slopes().iter().all(|&slope| slope > rules.slope_tolerance)
        && top.extent().1 > rules.noise_floor.ln();
    let may_be_rising =
        per_step.last_slope().max(top.slope()).max(per_step.top(window.count).slope())
            > rules.slope_tolerance;
    let keeps_rising = is_steady || top.extent().1 > PLAIN_RISE.ln();
    let is_past_any_cache =
        is_steady && unbroken_rise(&per_step, rules).extent().1 > MOST_DRIFT.ln();
    match () {
        () if keeps_rising && is_past_a_miss || is_past_any_cache => Unseen::Growing,
        () if is_past_a_miss && may_be_rising => Unseen::Perhaps,
        () => Unseen::No,
    }
}

/// The part of the curve that rises to its top without a break.
fn unbroken_rise(curve: &Curve, rules: &Rules) -> Curve {
    let steps = curve
        .local_slopes()
        .iter()
        .rev()
        .take_while(|&&slope| slope > rules.slope_tolerance / 2.0)
        .count();
    curve.top(steps + 1)
}

/// Whether a rise in the time's C, `c`, could be the memory system's doing.
pub fn caches_could_explain(c: &Curve, window: &Window, rules: &Rules) -> bool {
    // Over a narrow range, only data that grows exponentially falls out of a cache.
    let footprints = || window.judged().iter().filter_map(|m| m.footprint());
    let outgrows_cache = footprints().max() > Some(NEAR_CACHE_BYTES)
        && footprints().max() >= footprints().min().map(|least| 2 * least);
    if !c.is_wide() && !outgrows_cache {
        return false;
    }
    let c = c.spaced();
    let rise = unbroken_rise(&c, rules);
    let footprint = |ln_size: f64| {
        window.usable.iter().find(|m| m.size() == ln_size.exp().round() as u64)?.footprint()
    };
    let drift = |ln_size| match footprint(ln_size) {
        None => UNKNOWN_DRIFT,
        Some(bytes) => DRIFT_BY_FOOTPRINT
            .iter()
            .find(|(most, _)| bytes <= *most)
            .map_or(MOST_DRIFT, |(_, drift)| *drift),
    };
    // True growth shows while the data still fits in a cache.
    let is_past_drift =
        rise.0.iter().any(|&(ln_size, ln_c)| ln_c - rise.0[0].1 > drift(ln_size).ln());

    let is_even = |doublings| {
        let mut slopes = c.top_doublings(doublings, LEAST_RUNGS).local_slopes();
        let usual = stats::median(&mut slopes).unwrap_or(0.0);
        slopes.iter().all(|slope| (slope - usual).abs() <= EVEN_WITHIN.min(usual / 2.0))
    };
    let is_steep = || c.top_doublings(SUSTAINED_DOUBLINGS, LEAST_RUNGS).slope() >= STEEP;
    let is_power = window.usable.last().is_some_and(|top| match top.footprint() {
        Some(bytes) if bytes > NEAR_CACHE_BYTES => false,
        // With counts, time is judged only once a step takes longer than any miss.
        Some(_) if top.counts.is_some() => is_steep(),
        Some(_) => is_even(EVEN_DOUBLINGS) || is_even(SUSTAINED_DOUBLINGS) && is_steep(),
        None => is_even(EVEN_DOUBLINGS),
    });
    !is_past_drift && !is_power
}

/// Whether time was plainly outgrowing the model until the very last step, which may be noise.
pub fn rests_on_one_rung(c: &Curve, window: &Window, rules: &Rules) -> bool {
    let below = c.spaced().without_top();
    below.count() >= LEAST_RUNGS
        && trend::of(&below, window.count, rules) == Trend::Rising
        && !caches_could_explain(&below, window, rules)
}
