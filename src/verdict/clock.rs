//! What time can say: when it overrules steps, and when caches leave it unable to convict.

use super::Rules;
use super::curve::Curve;
use super::series::LEAST_RUNGS;
use super::trend::SUSTAINED_DOUBLINGS;
use super::window::Window;
use crate::measurement::UNSEEN_NANOS_PER_STEP;
use crate::report::Metric;
use crate::stats;

/// How far C can rise for no reason but the memory system, by the bytes that the workload
/// touches: within the second-level cache, within the last-level cache, and beyond it.
const DRIFT_BY_FOOTPRINT: [(u64, f64); 2] = [(1 << 20, 3.0), (8 << 20, 20.0)];
const MOST_DRIFT: f64 = 100.0;
/// For timings from elsewhere, whose footprint is unknown.
const UNKNOWN_DRIFT: f64 = 20.0;

/// Caches act in stages. A rise this even, over this many doublings or the whole ladder, is a
/// power law.
const EVEN_WITHIN: f64 = 0.2;
const EVEN_DOUBLINGS: u32 = 6;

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
    let is_past_a_miss = top.0.last().is_some_and(|point| point.1 > UNSEEN_NANOS_PER_STEP.ln());
    let is_steady = top.local_slopes().iter().all(|&slope| slope > rules.slope_tolerance)
        && top.extent().1 > rules.noise_floor.ln();
    // One noisy rung can break the run of a rise that is plain all the same.
    let keeps_rising = is_steady || top.extent().1 > DRIFT_BY_FOOTPRINT[0].1.ln();
    match () {
        () if keeps_rising && is_past_a_miss || is_steady && rise(&per_step) > MOST_DRIFT.ln() => {
            Unseen::Growing
        }
        () if is_past_a_miss && per_step.last_slope() > rules.slope_tolerance => Unseen::Perhaps,
        () => Unseen::No,
    }
}

/// The logarithm of the factor by which the curve has risen, without a break, to its top.
fn rise(curve: &Curve) -> f64 {
    let unbroken = curve.local_slopes().iter().rev().take_while(|&&slope| slope > 0.0).count();
    curve.top(unbroken + 1).extent().1
}

/// Whether a rise in the time's C, `c`, could be the memory system's doing.
pub fn caches_could_explain(c: &Curve, window: &Window) -> bool {
    let c = c.spaced();
    let drift = match window.usable.last().and_then(|top| top.resident_bytes) {
        None => UNKNOWN_DRIFT,
        Some(bytes) => DRIFT_BY_FOOTPRINT
            .iter()
            .find(|(most, _)| bytes <= *most)
            .map_or(MOST_DRIFT, |(_, drift)| *drift),
    };
    let mut slopes = c.top_doublings(EVEN_DOUBLINGS, LEAST_RUNGS).local_slopes();
    let usual = stats::median(&mut slopes).unwrap_or(0.0);
    let is_even = slopes.iter().all(|slope| (slope - usual).abs() <= EVEN_WITHIN.min(usual / 2.0));
    // A narrow range of sizes has much the same footprint all along.
    c.is_wide() && !is_even && rise(&c) < drift.ln()
}
