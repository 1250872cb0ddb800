//! Timing a rung.

use std::time::Instant;

use super::Attempt;
use super::child::Stop;
use super::runner::{Runner, returned};
use crate::evidence::Measurement;
use crate::harness::STACK_BYTES;
use crate::harness::protocol::Request;
use crate::manifest::CacheMode;
use crate::report::{Kind, Status};
use crate::support::stats;

/// The first call warms caches and lazy statics. Where time alone decides, a third guards
/// against a hiccup in the second.
const LEAST_CALLS_BESIDE_STEPS: u64 = 2;
const LEAST_CALLS_ALONE: u64 = 3;

pub trait Timer {
    fn time(&self, timing: Timing) -> Attempt<Measurement>;
}

#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub size: u64,
    pub is_counted: bool,
    /// Whether the counts so far show one thread, so that any wait for a core is not its doing.
    pub is_lone_thread: bool,
    pub deadline: Option<Instant>,
}

impl Timer for Runner<'_> {
    fn time(&self, timing: Timing) -> Attempt<Measurement> {
        let Some(executable) = &self.built.harness.timed else {
            return Ok(Err(Stop(Status::Cancelled, None)));
        };
        self.show(timing.size);
        let (ladder, settings) = (self.ladder, &self.ladder.settings);
        let least = if timing.is_counted { LEAST_CALLS_BESIDE_STEPS } else { LEAST_CALLS_ALONE };
        let (processes, least_calls, target_nanos) = match (ladder.kind(), settings.cache_mode) {
            (Kind::Growing, CacheMode::Cold) => (settings.outer_trials, 1, 0),
            (Kind::Growing, _) => (settings.outer_trials, least, settings.target_inner_nanos),
            (Kind::Fixed, CacheMode::Cold) => (ladder.repeats, 1, 0),
            (Kind::Fixed, _) => (1, ladder.repeats, 0),
        };
        let request = Request {
            least_calls,
            target_nanos,
            discounts_waits: timing.is_lone_thread,
            ..self.request(timing.size)
        };

        let mut into = Measurement::at(timing.size);
        let (mut times, mut first_times, mut calls) = (Vec::new(), Vec::new(), 0);
        for process in 0..processes {
            let reply =
                match self.run(executable, &request, self.limits(timing.deadline), STACK_BYTES)? {
                    Ok(answer) => answer.reply,
                    Err(stop) => return Ok(Err(stop)),
                };
            match ladder.kind() {
                // Noise only ever adds time, so the best sample is the truest.
                Kind::Growing => times.extend(reply.samples.iter().copied().reduce(f64::min)),
                Kind::Fixed => times.extend(&reply.samples),
            }
            first_times.push(reply.first_nanos.max(1) as f64);
            calls += reply.calls;
            if process == 0 {
                (into.setup_nanos, into.resident_bytes) =
                    (reply.setup_nanos as f64, reply.resident_bytes);
                (into.drop_nanos, into.result) = (reply.drop_nanos as f64, returned(&reply));
            } else {
                into.result.digests.extend(reply.digests);
            }
        }
        let median = stats::median(&mut times);
        // A call can pass the cap and end between two looks at it.
        if median > Some(request.cap_nanos as f64) {
            return Ok(Err(Stop(Status::KilledAtCap, None)));
        }
        let has_spread = processes > 1 || ladder.kind() == Kind::Fixed;
        let spread =
            times.iter().copied().reduce(f64::min).zip(times.iter().copied().reduce(f64::max));
        into.rung.per_call_nanos = median;
        into.rung.spread_nanos = spread.filter(|_| has_spread).map(<[f64; 2]>::from);
        into.rung.repeats = Some(calls);
        let mut first = Measurement::at(timing.size);
        first.rung.per_call_nanos = stats::median(&mut first_times);
        Ok(Ok(Measurement { first_call: Some(first.into()), ..into }))
    }
}
