//! From a finished walk to its report: the judgement, and the further runs that explain it.

use std::collections::HashMap;

use super::{Finished, Instrument, Session, Wanted};
use crate::assess::{self, Assessment};
use crate::blame::{self, CHEAP_STEPS, Inquiry, Locator};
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
        let declared_at = Locator::new(self.workspace, &self.shadow)
            .declaration(ladder, &ladder.workload.run.span);
        LadderReport {
            declared_at: Some(declared_at),
            environment: Some(self.environment.clone()),
            ..assess::declared(ladder)
        }
    }

    pub(super) fn unbuilt(&self, index: usize) -> Finished {
        let error = self.built[index].as_ref().err().map(ToString::to_string);
        Finished { report: LadderReport { error, ..self.declared(index) }, results: HashMap::new() }
    }

    pub(super) fn finish(
        &self,
        index: usize,
        walk: &Walk,
        instrument: &Instrument,
        wanted: Wanted,
    ) -> Result<Finished> {
        let Some(runner) = self.runner(index, false) else { return Ok(self.unbuilt(index)) };
        let (ladder, built, claim) = (runner.ladder, runner.built, &super::claim(runner.ladder));
        let cause = match walk.ending {
            _ if instrument.is_untimed => EndingCause::Interrupted,
            EndingCause::Interrupted if process::signal().is_none() => EndingCause::Budget,
            cause => cause,
        };
        let judgement = &assess::judge(walk, cause, claim);
        let spelling = &spelling(ladder, judgement, instrument)?;

        let mut report = LadderReport {
            ending: Some(assess::ending(walk, cause, ladder)),
            ..self.declared(index)
        };
        let uncounted = instrument.counting_failure.as_ref().or(built.harness.uncounted.as_ref());
        let uncounted = uncounted.filter(|_| ladder.settings.metric != MetricChoice::Time);
        report.uncounted = uncounted.is_some();
        report.notes.extend(uncounted.map(|reason| format!("time decided, because {reason}")));
        let is_described =
            wanted.description && ladder.complexity.is_none() && ladder.kind() == Kind::Growing;
        let assessment = Assessment { rungs: &walk.rungs, judgement, claim, spelling };
        assessment.fill(&mut report, wanted.auto_fit || is_described);
        assessment.fill_from(walk, &mut report);
        report.repeatable = instrument.is_repeatable()?;

        let locator = &Locator::new(self.workspace, &self.shadow);
        let inquiry = Inquiry { ladder, built, locator, spelling, deadline: instrument.deadline };
        inquiry.name_limits(&walk.rungs, &mut report);
        let cache = instrument.counter.as_ref();
        if judgement.convicts()
            || is_described && report.verdict.is_none() && cache.is_some() && report.law.is_some()
        {
            let calls_at = |size| {
                cache.filter(|_| !walk.is_first_call).map_or(1, |cache| cache.calls_at(size))
            };
            report.blame = inquiry.blame(judgement, claim, &runner, &calls_at)?;
            report.notes.extend(blame::dropped_input(&report.blame, ladder));
        }
        let results = walk.rungs.iter().map(|m| (m.size(), m.result.clone())).collect();
        Ok(Finished { report, results })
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
    let rung = judgement.window.usable.iter().rfind(|rung| rung.steps() <= CHEAP_STEPS);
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
