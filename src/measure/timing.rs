//! Timing a rung.

use std::path::Path;

use super::child::Stop;
use super::{Attempt, Instrument, STACK_BYTES, returned};
use crate::harness::protocol::Request;
use crate::manifest::CacheMode;
use crate::measurement::Measurement;
use crate::report::{Kind, Status};
use crate::stats;

/// The first call warms caches and lazy statics. Where time alone decides, a third guards
/// against a hiccup in the second.
const LEAST_CALLS_BESIDE_STEPS: u64 = 2;
const LEAST_CALLS_ALONE: u64 = 3;

impl Instrument<'_> {
    pub(super) fn time(&self, executable: &Path, into: &mut Measurement) -> Attempt<()> {
        let (ladder, settings) = (self.ladder, &self.ladder.settings);
        let least =
            if self.counter().is_some() { LEAST_CALLS_BESIDE_STEPS } else { LEAST_CALLS_ALONE };
        let (processes, least_calls, target_nanos) = match (ladder.kind(), settings.cache_mode) {
            (Kind::Growing, CacheMode::Warm) => {
                (settings.outer_trials, least, settings.target_inner_nanos)
            }
            (Kind::Growing, CacheMode::Cold) => (settings.outer_trials, 1, 0),
            (Kind::Fixed, CacheMode::Warm) => (1, ladder.repeats, 0),
            (Kind::Fixed, CacheMode::Cold) => (ladder.repeats, 1, 0),
        };
        let request = Request { least_calls, target_nanos, ..self.request(into.size()) };

        let (mut times, mut calls) = (Vec::new(), 0);
        for process in 0..processes {
            let reply = match self.run(executable, &request, self.limits(), STACK_BYTES)? {
                Ok(answer) => answer.reply,
                Err(stop) => return Ok(Err(stop)),
            };
            match ladder.kind() {
                // Noise only ever adds time, so the best sample is the truest.
                Kind::Growing => times.extend(reply.samples.iter().copied().reduce(f64::min)),
                Kind::Fixed => times.extend(&reply.samples),
            }
            calls += reply.calls;
            if process == 0 {
                (into.setup_nanos, into.resident_bytes) =
                    (reply.setup_nanos as f64, reply.resident_bytes);
                into.result = returned(&reply);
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
        Ok(Ok(()))
    }
}
