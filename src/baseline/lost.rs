//! Sizes that the baseline reached and this run did not.

use super::change::at_sizes;
use super::ok_rungs;
use crate::report::{Kind, LadderReport, Metric, Rung, Status};
use crate::support::text;

/// A busy or slower machine can cost two or three times the time, but hardly five.
const FAR_UNDER: f64 = 5.0;

/// What a step is taken to last in a run that has no times: about one cycle.
const NOMINAL_NANOS_PER_STEP: f64 = 0.25;

pub struct Loss {
    /// Whether noise or another kind of build cannot explain it.
    pub is_regression: bool,
    pub sentence: String,
}

/// The smallest size that stopped this run for good, if the baseline got as far.
pub fn find(then: &LadderReport, now: &LadderReport, same_build: bool) -> Option<Loss> {
    let top = ok_rungs(now).map(|rung| rung.param).max();
    let stops = now.rungs.iter().filter(|rung| match rung.status {
        Status::Ok | Status::Cancelled | Status::Skipped => false,
        status => status.is_failure() || Some(rung.param) > top,
    });
    let stop = stops.min_by_key(|rung| rung.param)?;
    let reached = ok_rungs(then).filter(|rung| rung.param >= stop.param).min_by_key(|r| r.param)?;
    let far_under = |need: Option<f64>, limit: Option<f64>| {
        need.zip(limit).is_some_and(|(need, limit)| need * FAR_UNDER <= limit)
    };
    let is_regression = match stop.status {
        status if status.is_failure() => true,
        _ if !same_build => false,
        Status::StackOverflow => true,
        Status::KilledAtCap => {
            far_under(nanos(reached), now.max_seconds_per_call.map(|cap| cap * 1e9))
        }
        Status::MemoryLimit => {
            far_under(reached.cost(Metric::Space), now.max_memory.map(|bytes| bytes as f64))
        }
        _ => false,
    };
    let need = match stop.status {
        Status::MemoryLimit => reached.peak_heap_bytes.map(text::bytes),
        _ => reached.per_call_nanos.map(text::nanos),
    };
    let sentence = format!(
        "It now ends{} ({}); the baseline completed {}{}.",
        at_sizes(now, stop.param, stop.param),
        stop.status.words(),
        match now.kind {
            Kind::Growing if reached.param != stop.param => text::count(reached.param),
            _ => "it".to_owned(),
        },
        need.map(|need| format!(" in {need}")).unwrap_or_default(),
    );
    Some(Loss { is_regression, sentence })
}

fn nanos(rung: &Rung) -> Option<f64> {
    rung.cost(Metric::Time).or(rung.cost(Metric::Steps).map(|steps| steps * NOMINAL_NANOS_PER_STEP))
}
