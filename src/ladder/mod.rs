//! The walk: which size to measure next, and when to stop.

mod effort;
#[cfg(test)]
pub mod fake;
mod refill;
pub mod schedule;
#[cfg(test)]
mod tests;

use effort::{CONFIRMED, Climb};

use crate::autofit;
use crate::error::Result;
use crate::manifest::{ScheduleChoice, Settings};
use crate::measurement::Measurement;
use crate::report::{EndingCause, Schedule, Status};
use crate::verdict::series::LEAST_RUNGS;
use crate::verdict::window::Window;
use crate::verdict::{self, Claim};

/// Measures one ladder at any size. A workload's failure is a measurement, not an error.
pub trait Measurer {
    fn measure(&mut self, size: u64) -> Result<Measurement>;
}

/// A ladder's rungs, and why there are no more.
#[derive(Debug, Clone)]
pub struct Walk {
    /// In rising order of size; a declared list keeps its own order.
    pub rungs: Vec<Measurement>,
    /// `Interrupted` stands for any cancellation; the caller knows its cause.
    pub ending: EndingCause,
}

impl Walk {
    /// Whether the ladder got as far as an early stop would have needed, to acquit or to convict.
    pub fn got_far_enough(&self, to_convict: bool) -> bool {
        Climb::of(&self.rungs).top_effort() >= if to_convict { CONFIRMED } else { 1.0 }
    }
}

struct Walker<'a> {
    settings: &'a Settings,
    claim: &'a Claim<'a>,
    measurer: &'a mut dyn Measurer,
    rungs: Vec<Measurement>,
}

pub fn walk(settings: &Settings, claim: &Claim, measurer: &mut dyn Measurer) -> Result<Walk> {
    let mut walker = Walker { settings, claim, measurer, rungs: Vec::new() };
    let schedule = schedule::resolve(&settings.schedule, claim.complexity);
    let ending = match &schedule {
        ScheduleChoice::List(sizes) => walker.list(sizes)?,
        ScheduleChoice::Linear { samples } => walker.linear(*samples)?,
        _ => walker.climb(schedule::doubling(settings.floor, settings.ceiling), Phase::Doubling)?,
    };
    if schedule.kind() != Schedule::List {
        walker.refill(ending)?;
        walker.rungs.sort_by_key(Measurement::size);
    }
    let ending = if walker.has(|status| status == Status::Cancelled) {
        EndingCause::Interrupted
    } else {
        ending
    };
    Ok(Walk { rungs: walker.rungs, ending })
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Doubling,
    Probe,
    Sweep,
}

impl Walker<'_> {
    fn has(&self, test: impl Fn(Status) -> bool) -> bool {
        self.rungs.iter().any(|m| test(m.rung.status))
    }

    /// Whether nothing more is to be measured, whatever the schedule says.
    fn is_over(&self) -> bool {
        self.has(|status| status.is_failure() || status == Status::Cancelled)
    }

    /// Measures one rung, a second time if it meets a limit far sooner than it should.
    fn step(&mut self, size: u64) -> Result<Status> {
        self.rungs.push(self.measurer.measure(size)?);
        if self.is_unconfirmed_overrun() {
            self.rungs.pop();
            self.rungs.push(Measurement { retried: true, ..self.measurer.measure(size)? });
        }
        Ok(self.rungs.last().map_or(Status::Ok, |m| m.rung.status))
    }

    fn is_unconfirmed_overrun(&self) -> bool {
        self.rungs.last().is_some_and(|last| !last.is_ok())
            && matches!(
                verdict::judge(&self.rungs, self.claim).finding,
                Some(verdict::Finding::Overrun { confirmed: false, .. })
            )
    }

    fn list(&mut self, sizes: &[u64]) -> Result<EndingCause> {
        let mut least_stopped = u64::MAX;
        for &size in sizes {
            if size > least_stopped {
                self.rungs.push(Measurement::stopped(size, Status::Skipped, None));
                continue;
            }
            match self.step(size)? {
                Status::Cancelled => break,
                status if status == Status::Ok || status.is_failure() => {}
                _ => least_stopped = size,
            }
        }
        Ok(if self.has(|status| status != Status::Ok) {
            EndingCause::Stopped
        } else {
            EndingCause::Complete
        })
    }

    fn linear(&mut self, samples: u64) -> Result<EndingCause> {
        let ending = self
            .climb(schedule::doubling(self.settings.floor, self.settings.ceiling), Phase::Probe)?;
        let ([.., last_ok, first_fail], EndingCause::Stopped) = (&self.rungs[..], ending) else {
            return Ok(ending);
        };
        if self.is_over() {
            return Ok(ending);
        }
        let climb = Climb::of(&self.rungs);
        let growth = |size| {
            self.claim.complexity.map_or_else(
                || climb.growth_to(size),
                |model| model.ln_growth(last_ok.size(), size).exp(),
            )
        };
        let nanos_at = |size| last_ok.nominal_nanos() * growth(size);
        let sizes = schedule::sweep(
            last_ok.size(),
            first_fail.size(),
            samples,
            self.claim.cap_nanos,
            nanos_at,
        );
        self.rungs.iter_mut().for_each(|m| m.rung.probe = true);
        self.climb(sizes.into_iter(), Phase::Sweep)
    }

    fn climb(&mut self, sizes: impl Iterator<Item = u64>, phase: Phase) -> Result<EndingCause> {
        for size in sizes {
            if let Some(cause) = self.early_stop(size, phase) {
                return Ok(cause);
            }
            if phase == Phase::Probe && self.would_pass_the_cap(size) {
                self.rungs.push(Measurement::stopped(
                    size,
                    Status::Skipped,
                    Some("predicted to pass the cap".to_owned()),
                ));
                return Ok(EndingCause::Stopped);
            }
            if self.step(size)? != Status::Ok {
                return Ok(EndingCause::Stopped);
            }
        }
        Ok(EndingCause::Complete)
    }

    /// Both the model and the rungs so far must say so, since either may overstate.
    fn would_pass_the_cap(&self, size: u64) -> bool {
        let climb = Climb::of(&self.rungs);
        let Some(top) = climb.top().filter(|_| !self.settings.full && climb.is_explosive()) else {
            return false;
        };
        let declared = self
            .claim
            .complexity
            .map_or(f64::INFINITY, |model| model.ln_growth(top.size(), size).exp());
        top.nominal_nanos() * climb.growth_to(size).min(declared) > self.claim.cap_nanos
    }

    fn early_stop(&self, next: u64, phase: Phase) -> Option<EndingCause> {
        let climb = Climb::of(&self.rungs);
        // A probe goes on to find the cap, unless the code proves not to be exponential after all.
        let must_probe = phase == Phase::Probe
            && (climb.is_explosive()
                || climb.is_steepening()
                || self.settings.schedule != ScheduleChoice::Auto);
        if self.settings.full || must_probe {
            return None;
        }
        if Window::of(&self.rungs, self.claim).overreached.is_some()
            || climb.top_effort() >= 1.0 && self.is_settled()
        {
            return Some(EndingCause::Settled);
        }
        let is_rising =
            || verdict::judge(&self.rungs, self.claim).finding == Some(verdict::Finding::Rising);
        if phase == Phase::Doubling && climb.is_past_limits() && is_rising() {
            return Some(EndingCause::Settled);
        }
        // A doubling ladder goes a rung past its first big one, however steep: a limit may be there.
        let may_stop =
            phase == Phase::Sweep || climb.is_big_twice() && self.rungs.len() > LEAST_RUNGS + 1;
        (may_stop && climb.is_costly(next) || climb.is_out_of_patience())
            .then_some(EndingCause::Costly)
    }

    /// A ladder with no model has settled when it is consistent with its own estimate.
    fn is_settled(&self) -> bool {
        let judgement = verdict::judge(&self.rungs, self.claim);
        if !judgement.settled || !self.has_enough(&judgement) {
            return false;
        }
        self.claim.complexity.is_some() || {
            let estimate = autofit::law_of(&judgement.window, judgement.work, self.claim.flow);
            estimate.and_then(|estimate| estimate.law.model()).is_some_and(|model| {
                let is_explosive = Climb::of(&self.rungs).is_explosive();
                is_explosive
                    || verdict::judge(
                        &self.rungs,
                        &Claim { complexity: Some(&model), ..self.claim.clone() },
                    )
                    .settled
            })
        }
    }

    /// Whether there are enough rungs to judge: three at the least, and where we may choose, one
    /// more, since growth is convicted on three steps.
    fn has_enough(&self, judgement: &verdict::Judgement) -> bool {
        let count = judgement.window.usable.len();
        match self.settings.full {
            true => count >= LEAST_RUNGS,
            false => {
                count > LEAST_RUNGS
                    && self
                        .claim
                        .complexity
                        .is_none_or(|model| verdict::spans_enough(&judgement.window, model))
            }
        }
    }
}
