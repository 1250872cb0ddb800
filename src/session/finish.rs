//! From a finished walk to its report: the judgement, and the further runs that explain it.

use std::collections::HashMap;

use super::{Finished, Instrument, Session, Standard, Wanted};
use crate::assess::{self, Assessment};
use crate::baseline;
use crate::blame::{self, CHEAP_HITS, Inquiry, Work};
use crate::evidence::Measurement;
use crate::growth::SUSTAINED_DOUBLINGS;
use crate::growth::sites::{RUNAWAY_SLOPE, Sites};
use crate::ladder::Walk;
use crate::manifest::{Ladder, MetricChoice};
use crate::measure::{Counter, Question};
use crate::model::{Role, Spelling};
use crate::process;
use crate::report::{EndingCause, Kind, LadderReport, Metric};
use crate::support::error::Result;
use crate::verdict::Judgement;

impl Session<'_> {
    fn declared(&self, index: usize) -> LadderReport {
        let ladder = &self.ladders[index];
        let declared_at = self.locator().declaration(ladder, &ladder.workload.run.span);
        LadderReport {
            declared_at: Some(declared_at),
            environment: Some(self.environment.clone()),
            ..assess::declared(ladder)
        }
    }

    pub fn unbuilt(&self, index: usize) -> Finished {
        let error = self.built(index).err().map(|unbuilt| unbuilt.error.to_string());
        let report = LadderReport { error, ..self.declared(index) };
        Finished { report, results: HashMap::new(), change: None }
    }
}

/// A ladder whose walk has ended.
pub(super) struct Climbed<'a> {
    session: &'a Session<'a>,
    index: usize,
    pub walk: &'a Walk,
    pub instrument: &'a Instrument<'a>,
}

impl<'a> Climbed<'a> {
    pub fn new(
        session: &'a Session,
        index: usize,
        walk: &'a Walk,
        instrument: &'a Instrument<'a>,
    ) -> Self {
        Self { session, index, walk, instrument }
    }

    pub fn finish(&self, wanted: Wanted, standard: Option<&Standard>) -> Result<Finished> {
        let mut report = self.report(Some(wanted))?;
        let top = self.walk.rungs.iter().filter(|m| m.is_ok()).map(Measurement::size).max();
        if let Some(top) = top.filter(|_| wanted.lines) {
            report.lines = self.work(top, Metric::Steps)?.shares();
        }
        let standard = standard.filter(|_| baseline::unmeasured(&report).is_none());
        let change =
            standard.map(|standard| standard.hold(self.index, &report, self)).transpose()?;
        let results = self.walk.rungs.iter().map(|m| (m.size(), m.result.clone())).collect();
        Ok(Finished { report, results, change })
    }

    /// With nothing `wanted`, no line is named.
    pub fn report(&self, wanted: Option<Wanted>) -> Result<LadderReport> {
        let Self { session, index, walk, instrument } = *self;
        let Ok(runner) = session.built(index) else { return Ok(session.unbuilt(index).report) };
        let (ladder, built, claim) = (runner.ladder, runner.built, &super::claim(runner.ladder));
        let cause = match walk.ending {
            _ if instrument.is_untimed => EndingCause::Interrupted,
            EndingCause::Interrupted if process::signal().is_none() => EndingCause::Budget,
            cause => cause,
        };
        let judgement = &assess::judge(walk, cause, claim);
        let spelling = &spelling(ladder, judgement, instrument)?;

        let ending = Some(assess::ending(walk, cause, ladder));
        let mut report = LadderReport { ending, ..session.declared(index) };
        let uncounted = instrument.counting_failure.as_ref().or(built.harness.uncounted.as_ref());
        let uncounted = uncounted.filter(|_| ladder.settings.metric != MetricChoice::Time);
        report.uncounted = uncounted.is_some();
        report.notes.extend(uncounted.map(|reason| format!("time decided, because {reason}")));
        let Wanted { description, auto_fit, .. } = wanted.unwrap_or_default();
        let is_described =
            description && ladder.complexity.is_none() && ladder.kind() == Kind::Growing;
        let assessment = Assessment { rungs: &walk.rungs, judgement, claim, spelling };
        assessment.fill(&mut report, auto_fit || is_described);
        assessment.fill_from(walk, &mut report);
        report.repeatable = instrument.is_repeatable()?;
        if wanted.is_none() {
            return Ok(report);
        }

        let locator = &session.locator();
        let inquiry = Inquiry { ladder, built, locator, spelling, deadline: instrument.deadline };
        inquiry.name_limits(&walk.rungs, &mut report);
        let is_counted = instrument.counter.is_some();
        let grows = report.law.as_ref().is_some_and(|law| law != "1");
        if judgement.convicts() || is_described && report.verdict.is_none() && is_counted && grows {
            report.blame = inquiry.blame(judgement, claim, &runner, &|size| self.calls_at(size))?;
            report.notes.extend(blame::dropped_input(&report.blame, ladder));
        }
        Ok(report)
    }

    /// Which call of a rung was judged.
    fn calls_at(&self, size: u64) -> u64 {
        let cache = self.instrument.counter.as_ref().filter(|_| !self.walk.is_first_call);
        cache.map_or(1, |cache| cache.calls_at(size))
    }

    pub fn time_again(&self, size: u64) -> Result<Option<f64>> {
        let timed = self.instrument.time(size)?;
        Ok(timed.and_then(|timed| timed.of_call(self.walk.is_first_call).rung.per_call_nanos))
    }

    /// The work of the largest completed rung up to `size`.
    pub fn work(&self, size: u64, metric: Metric) -> Result<Work> {
        let rungs = self.walk.rungs.iter().filter(|m| m.is_ok() && m.size() <= size);
        let rung = rungs.max_by_key(|m| m.size()).filter(|m| m.counts.is_some());
        let Some((rung, runner)) = rung.zip(self.session.built(self.index).ok()) else {
            return Ok(Work::default());
        };
        let inquiry = Inquiry {
            ladder: runner.ladder,
            built: runner.built,
            locator: &self.session.locator(),
            spelling: &Spelling::plain(""),
            deadline: self.instrument.deadline,
        };
        inquiry.work(rung, &self.walk.rungs, metric, &runner, &|size| self.calls_at(size))
    }
}

/// Where variables climb together, halving each in turn shows its power in the fastest-growing work.
fn spelling(ladder: &Ladder, judgement: &Judgement, instrument: &Instrument) -> Result<Spelling> {
    let mut spelling = Spelling::plain(ladder.variable().unwrap_or_default());
    let is_together = ladder.roles.iter().any(|role| matches!(role, Role::Beside(_)));
    let law =
        is_together.then(|| judgement.law(judgement.work)).flatten().filter(|law| law.power > 1.0);
    let sites = law.and_then(|law| {
        Some(
            Sites::over(&judgement.window, SUSTAINED_DOUBLINGS, Metric::Steps)?
                .steeper_than(law.power - RUNAWAY_SLOPE),
        )
    });
    let rung = judgement.window.usable.iter().rfind(|rung| rung.hits() <= CHEAP_HITS);
    let Some(((sites, rung), cache)) = sites.zip(rung).zip(instrument.counter.as_ref()) else {
        return Ok(spelling);
    };
    for (index, (name, _)) in ladder.variables().enumerate() {
        let (size, deadline) = (rung.size(), instrument.deadline);
        let question =
            Question { size, halved: Some(index), calls: 1, deadline, ..Question::default() };
        let halved =
            cache.counter.count(&question)?.map_or(0, |tally| tally.measurement.count_in(&sites));
        let ratio = rung.first().count_in(&sites) as f64 / halved as f64;
        spelling.powers.push((name.to_owned(), ratio.log2().round()));
    }
    Ok(spelling)
}
