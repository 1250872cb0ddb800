//! The walk: which size to measure next, and when to stop.

mod between;
mod effort;
#[cfg(test)]
pub mod fake;
mod refill;
mod retrace;
pub mod schedule;
mod stopping;
#[cfg(test)]
mod tests;

use effort::{CONFIRMED, Climb};
pub use retrace::retrace;

use crate::evidence::Measurement;
use crate::manifest::{CacheMode, ScheduleChoice, Settings};
use crate::report::{EndingCause, Status};
use crate::support::error::Result;
use crate::verdict::{self, Claim, Finding, Judgement};

/// Measures one ladder at any size. A workload's failure is a measurement, not an error.
pub trait Measurer {
    fn measure(&mut self, size: u64) -> Result<Measurement>;
}

/// A ladder's rungs, and why there are no more.
#[derive(Debug, Clone, Default)]
pub struct Walk {
    /// In rising order of size; a declared list keeps its own order.
    pub rungs: Vec<Measurement>,
    /// `Interrupted` stands for any cancellation; the caller knows its cause.
    pub ending: EndingCause,
    /// Whether the rungs hold the figures of their first calls.
    pub is_first_call: bool,
    /// The sizes between the rungs that were checked.
    pub checked: Vec<u64>,
    /// Whether one of those led to the rungs that are judged.
    pub is_between: bool,
    /// A size that the workload refused, and that was tried only to be thorough.
    pub refused: Option<Measurement>,
    /// Whether a pass was still to be put to some test when the walk ended.
    is_in_doubt: bool,
}

impl Walk {
    /// Whether the ladder got as far as an early stop would have needed, to acquit or to convict.
    pub fn got_far_enough(&self, to_convict: bool) -> bool {
        let effort = Climb::of(&self.rungs).effort(0);
        if to_convict { effort >= CONFIRMED } else { effort >= 1.0 && !self.is_in_doubt }
    }
}

struct Walker<'a> {
    settings: &'a Settings,
    claim: &'a Claim<'a>,
    measurer: &'a mut dyn Measurer,
    /// As measured. The walk's rungs are these, or their first calls.
    measured: Vec<Measurement>,
    walk: Walk,
    /// Whether the ladder could have ended with a pass, and goes on only to be thorough.
    has_passed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Doubling,
    Probe,
    Sweep,
}

pub fn walk(settings: &Settings, claim: &Claim, measurer: &mut dyn Measurer) -> Result<Walk> {
    let mut walker = Walker::new(settings, claim, measurer);
    let doubling = schedule::doubling(settings.floor, settings.ceiling);
    match schedule::resolve(&settings.schedule, claim.complexity) {
        ScheduleChoice::List(sizes) => walker.list(&sizes)?,
        ScheduleChoice::Linear { samples } => {
            walker.walk.ending = walker.climb(doubling, Phase::Probe)?;
            walker.sweep(samples)?;
            walker.refill()?;
        }
        _ => {
            walker.walk.ending = walker.climb(doubling, Phase::Doubling)?;
            walker.refill()?;
            walker.look_between()?;
        }
    }
    if walker.has(|status| status == Status::Cancelled) {
        walker.walk.ending = EndingCause::Interrupted;
    }
    if !matches!(settings.schedule, ScheduleChoice::List(_)) {
        walker.walk.rungs.sort_by_key(Measurement::size);
    }
    Ok(walker.walk)
}

impl<'a> Walker<'a> {
    fn new(settings: &'a Settings, claim: &'a Claim, measurer: &'a mut dyn Measurer) -> Self {
        Self {
            settings,
            claim,
            measurer,
            measured: Vec::new(),
            walk: Walk::default(),
            has_passed: false,
        }
    }

    fn judge(&self) -> Judgement<'_> {
        verdict::judge(&self.walk.rungs, self.claim)
    }

    fn has(&self, test: impl Fn(Status) -> bool) -> bool {
        self.walk.rungs.iter().any(|m| test(m.rung.status))
    }

    /// Whether nothing more is to be measured, whatever the schedule says.
    fn is_over(&self) -> bool {
        self.has(|status| status.is_failure() || status == Status::Cancelled)
    }

    fn add(&mut self, measurement: Measurement) {
        self.measured.push(measurement);
        let window = self.claim.window(&self.measured);
        let may_choose =
            self.settings.cache_mode == CacheMode::Auto && !self.claim.series_rule_only;
        self.walk.is_first_call = may_choose && verdict::prefers_first_call(&window);
        self.walk.rungs =
            self.measured.iter().map(|m| m.of_call(self.walk.is_first_call)).collect();
    }

    /// Measures one rung, a second time if it is stopped far sooner than it should be.
    fn step(&mut self, size: u64) -> Result<Status> {
        let measurement = self.measurer.measure(size)?;
        let status = measurement.rung.status;
        if self.has_passed && status.is_failure() {
            self.walk.refused = Some(measurement);
            return Ok(status);
        }
        self.add(measurement);
        let is_sudden =
            || matches!(self.judge().finding, Some(Finding::Overrun(at, _, false)) if at == size);
        if status != Status::Ok && is_sudden() {
            let again = Measurement { retried: true, ..self.measurer.measure(size)? };
            self.measured.pop();
            self.add(again);
        }
        Ok(self.measured.last().map_or(status, |m| m.rung.status))
    }

    fn list(&mut self, sizes: &[u64]) -> Result<()> {
        let mut least_stopped = u64::MAX;
        for &size in sizes {
            if size > least_stopped {
                self.add(Measurement::stopped(size, Status::Skipped, None));
                continue;
            }
            match self.step(size)? {
                Status::Ok => continue,
                Status::Cancelled => break,
                status if status.is_failure() => {}
                _ => least_stopped = size,
            }
            self.walk.ending = EndingCause::Stopped;
        }
        Ok(())
    }

    fn climb(&mut self, sizes: impl Iterator<Item = u64>, phase: Phase) -> Result<EndingCause> {
        for size in sizes {
            if let Some(cause) = self.early_stop(size, phase) {
                return Ok(cause);
            } else if phase == Phase::Probe && self.would_pass_the_cap(size) {
                let message = "predicted to pass the cap".to_owned();
                self.add(Measurement::stopped(size, Status::Skipped, Some(message)));
                return Ok(EndingCause::Stopped);
            } else if self.step(size)? != Status::Ok {
                return Ok(self
                    .walk
                    .refused
                    .as_ref()
                    .map_or(EndingCause::Stopped, |_| EndingCause::Settled));
            }
        }
        Ok(EndingCause::Complete)
    }

    /// The consecutive sizes after a probe that was stopped.
    fn sweep(&mut self, samples: u64) -> Result<()> {
        let is_open = self.walk.ending == EndingCause::Stopped && !self.is_over();
        let ([.., last_ok, first_fail], true) = (&self.walk.rungs[..], is_open) else {
            return Ok(());
        };
        let growth = |size| match self.claim.complexity {
            Some(model) => model.ln_growth(last_ok.size(), size).exp(),
            None => Climb::of(&self.walk.rungs).growth_to(size),
        };
        let fits = |&size: &u64| {
            schedule::is_affordable(last_ok.nominal_nanos() * growth(size), self.claim.cap_nanos)
        };
        let sizes = (last_ok.size() + 1..first_fail.size()).take_while(fits).take(samples as usize);
        let sizes: Vec<_> = sizes.collect();
        self.measured.iter_mut().chain(&mut self.walk.rungs).for_each(|m| m.rung.probe = true);
        self.walk.ending = self.climb(sizes.into_iter(), Phase::Sweep)?;
        Ok(())
    }
}
