//! The real measurer: it times and counts a rung, each in a fresh harness process.
//!
//! Timing, counting and sampling are traits, which `Runner` implements and tests can fake.
//! `Cache` stands in front of any counter.

mod cache;
pub mod child;
mod counting;
mod lane;
mod literals;
mod runner;
mod sampling;
#[cfg(test)]
mod tests;
mod timing;
mod written;

use std::time::Instant;

pub use cache::Cache;
use child::Stop;
pub use counting::{Company, Counter, Question};
pub use lane::{Lane, Prober};
pub use literals::literals;
pub use runner::Runner;
pub use sampling::{Sampler, Watch};
use timing::{Timer, Timing};

use crate::evidence::Measurement;
use crate::ladder::Measurer;
use crate::manifest::MetricChoice;
use crate::report::{Kind, Status};
use crate::support::error::Result;

/// An answer, or why the rung has none.
type Attempt<T> = Result<Result<T, Stop>>;

pub struct Instrument<T, C> {
    timer: Option<T>,
    pub counter: Option<Cache<C>>,
    kind: Kind,
    pub deadline: Option<Instant>,
    /// How the counted build failed on a rung that the timed one completed.
    pub counting_failure: Option<String>,
    /// Whether an interrupt left some rung counted but not timed.
    pub is_untimed: bool,
}

impl<'a> Instrument<Runner<'a>, Runner<'a>> {
    pub fn of(runner: Runner<'a>) -> Self {
        let (ladder, harness) = (runner.ladder, &runner.built.harness);
        let counts = ladder.settings.metric != MetricChoice::Time && harness.counted.is_some();
        let times =
            harness.timed.is_some() && (ladder.settings.metric != MetricChoice::Steps || !counts);
        let fixed_calls = (ladder.kind() == Kind::Fixed && !times).then_some(ladder.repeats);
        let counter = counts.then(|| Cache::new(runner, &ladder.settings, fixed_calls));
        Self::new(times.then_some(runner), counter, ladder.kind())
    }
}

impl<T: Timer, C: Counter> Instrument<T, C> {
    fn new(timer: Option<T>, counter: Option<Cache<C>>, kind: Kind) -> Self {
        Self { timer, counter, kind, deadline: None, counting_failure: None, is_untimed: false }
    }

    /// A measurer that only counts, and remembers the counts for the real walk. Unlike timing,
    /// it can run beside others.
    pub fn ahead(&mut self, workers: usize) -> impl Measurer {
        Ahead { instrument: self, workers }
    }

    fn company(&self) -> Company {
        if self.timer.is_some() { Company::Timer } else { Company::None }
    }

    pub fn is_repeatable(&self) -> Result<bool> {
        self.counter
            .as_ref()
            .map_or(Ok(false), |cache| cache.is_repeatable(self.company(), self.deadline))
    }

    fn timing(&self, size: u64) -> Timing {
        let is_lone_thread = self.counter.as_ref().is_some_and(Cache::is_lone_thread);
        Timing { size, is_counted: self.counter.is_some(), is_lone_thread, deadline: self.deadline }
    }

    /// A rung's times alone, if there is a timer and the rung ends well.
    pub fn time(&self, size: u64) -> Result<Option<Measurement>> {
        let timed = self.timer.as_ref().map(|timer| timer.time(self.timing(size))).transpose()?;
        Ok(timed.and_then(Result::ok))
    }

    fn attempt(&mut self, size: u64) -> Attempt<Measurement> {
        let (company, deadline) = (self.company(), self.deadline);
        let timing = self.timing(size);
        // Timing comes first, since it is the timed call that the cap is about.
        let timed = match self.timer.as_ref().map(|timer| timer.time(timing)).transpose()? {
            // After an interrupt, what was counted ahead is still worth reporting.
            Some(Err(Stop(Status::Cancelled, _)))
                if deadline.is_none() && self.counter.as_ref().is_some_and(|c| c.holds(size)) =>
            {
                self.is_untimed = true;
                None
            }
            Some(Err(stop)) => return Ok(Err(stop)),
            timed => timed.and_then(Result::ok),
        };
        let counted = self.counter.as_mut().map(|cache| cache.count(size, company, deadline));
        Ok(match (timed, counted.transpose()?) {
            (Some(timed), Some(Ok(counted))) => Ok(joined(timed, counted)),
            // The fault is then counting's: its fixed randomness can repeat a file name, say.
            (Some(timed), Some(Err(Stop(status, message)))) if status.is_failure() => {
                let message = message.unwrap_or_default();
                self.counting_failure =
                    Some(format!("only the counted build {}: {message}", status.words()));
                self.counter = None;
                Ok(timed)
            }
            (_, Some(counted)) => counted,
            (timed, None) => timed.ok_or(Stop(Status::Cancelled, None)),
        })
    }
}

/// The times of one measurement with the counts of another.
fn joined(mut timed: Measurement, counted: Measurement) -> Measurement {
    // If only one call was counted, the first is known to do the same work as the rest.
    timed.first_call = timed.first_call.zip(counted.first_call).map(|(a, b)| joined(*a, *b).into());
    (timed.rung.steps, timed.rung.peak_heap_bytes) =
        (counted.rung.steps, counted.rung.peak_heap_bytes);
    Measurement {
        setup_nanos: timed.setup_nanos.min(counted.setup_nanos),
        drop_nanos: timed.drop_nanos.min(counted.drop_nanos),
        counts: counted.counts,
        limits: counted.limits,
        hints: counted.hints,
        ..timed
    }
}

impl<T: Timer, C: Counter> Measurer for Instrument<T, C> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        Ok(match self.attempt(size)? {
            Ok(measurement) if self.kind == Kind::Fixed && measurement.result.varies() => {
                let message = "the results differ between repeats".to_owned();
                Measurement::stopped(size, Status::CheckFailed, Some(message))
            }
            Ok(measurement) => measurement,
            Err(Stop(status, message)) => Measurement::stopped(size, status, message),
        })
    }
}

struct Ahead<'a, T, C> {
    instrument: &'a mut Instrument<T, C>,
    workers: usize,
}

impl<T, C: Counter> Measurer for Ahead<'_, T, C> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        let company =
            Company::Workers { count: self.workers, is_timed: self.instrument.timer.is_some() };
        let counted =
            self.instrument.counter.as_mut().map(|cache| cache.count(size, company, None));
        // What a stop means is for the real walk to find out.
        let counted = counted.transpose()?.and_then(Result::ok);
        Ok(counted.unwrap_or_else(|| Measurement::stopped(size, Status::Cancelled, None)))
    }
}
