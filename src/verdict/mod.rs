//! From measurements to a verdict. Pure: nothing here measures, reads or prints.
//!
//! `rules` has the rules in the order in which they apply, and `docs/verdicts.md` has them in prose.

mod clock;
mod loops;
mod rules;
#[cfg(test)]
mod tests;

pub use loops::ORDINARY_SIZE;
use rules::{Case, Examination};
pub use rules::{prefers_first_call, spans_enough};

use crate::autofit;
use crate::evidence::Measurement;
use crate::growth::sites::Loop;
use crate::growth::{Curve, Rules, Window, naming, series};
use crate::model::{Law, Model};
use crate::report::{Metric, Series, Status, Verdict};

/// What a ladder's measurements are judged against.
#[derive(Debug, Clone, Default)]
pub struct Claim<'a> {
    pub complexity: Option<&'a Model>,
    pub space: Option<&'a Model>,
    pub rules: Rules,
    /// Whether the series rule on time is to be the whole of the judgement.
    pub series_rule_only: bool,
    pub cap_nanos: f64,
    pub max_memory: u64,
    /// The values at which the other size variables rest.
    pub resting: Vec<u64>,
}

impl<'a> Claim<'a> {
    pub fn model(&self, metric: Metric) -> Option<&'a Model> {
        if metric == Metric::Space { self.space } else { self.complexity }
    }

    /// The rungs on which this claim is judged.
    pub fn window<'r>(&self, rungs: &'r [Measurement]) -> Window<'r> {
        Window::of(rungs, &self.rules, &self.resting)
    }
}

/// The ground for a verdict.
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    Level,
    /// Within the bound at the top, though C is not flat over all the judged rungs.
    Easing,
    /// The total grows less than the model only because of a fixed cost.
    KeepsPace,
    Falling,
    Rising,
    /// These loops or allocations outgrow the model, and have this share of a total that does not.
    Runaway(Vec<Loop>, f64),
    /// The law has more log factors than the tolerance admits.
    LogFactors,
    /// C leapt by this factor, and went on rising: as this power of n, if that could be told.
    Cliff(f64, Option<f64>),
    /// The rung of this size was stopped far too soon; and whether that happened twice.
    Overrun(u64, Status, bool),
    TooFewRungs,
    TooNarrow,
    /// Time rose, but no more than caches could make it.
    Drift,
    Unclear,
    /// The result still holds the work: it is an iterator or a future.
    NeverRun,
    /// `space` is declared, but the heap was not measured.
    Unmeasured,
    /// The walk was cancelled too soon for what it had found so far to stand.
    Cut(Option<Box<Finding>>),
}

impl Finding {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Level | Self::Easing | Self::KeepsPace => Verdict::Consistent,
            Self::Falling => Verdict::Faster,
            Self::Rising | Self::Runaway(..) | Self::LogFactors => Verdict::Slower,
            Self::Cliff(..) | Self::Overrun(.., true) => Verdict::Slower,
            _ => Verdict::Inconclusive,
        }
    }
}

pub struct Judgement<'a> {
    pub window: Window<'a>,
    /// What the completed rungs show; `None` if there is nothing to judge them against.
    pub finding: Option<Finding>,
    /// The first rung on which the workload panicked, crashed or failed its check.
    pub failure: Option<&'a Measurement>,
    /// The metric that the finding is about.
    pub decided_by: Option<Metric>,
    /// The metric that stands for the work: steps, unless time knows better.
    pub work: Metric,
    /// Whether higher rungs are unlikely to change a pass.
    pub settled: bool,
    /// The last size before a rise of C that more sizes must explain.
    pub edge: Option<u64>,
    /// Whether a rung was stopped sooner than the rungs below predicted.
    pub stopped_early: bool,
}

pub fn judge<'a>(rungs: &'a [Measurement], claim: &Claim) -> Judgement<'a> {
    let window = claim.window(rungs);
    let tolerance = claim.rules.slope_tolerance;
    let examine = |metric| {
        let model = claim.model(metric)?;
        Some(Case { rungs, window: &window, claim, model, metric, tolerance }.examine())
    };
    let mut completed = rungs.iter().filter(|m| m.is_ok()).peekable();
    let is_counted = completed.peek().is_some() && completed.all(|m| m.rung.steps.is_some());
    let (is_unseen, may_be_unseen) = clock::unseen_work(&window, tolerance);

    // Work that steps cannot see adds to the cost; it cannot excuse what they did see.
    let counted = examine(Metric::Steps).filter(|_| is_counted);
    let is_convicted =
        counted.as_ref().is_some_and(|found| found.finding.verdict() == Verdict::Slower);
    let (work, complexity) = match is_counted && (is_convicted || !is_unseen) {
        true => (Metric::Steps, counted),
        false => (Metric::Time, examine(Metric::Time)),
    };
    let all: Vec<_> = complexity.into_iter().chain(examine(Metric::Space)).collect();
    let worst = all.iter().rev().max_by_key(|found| found.severity());
    let has_grounds =
        |found: &&Examination| !matches!(found.finding, Finding::TooFewRungs | Finding::Unmeasured);
    Judgement {
        finding: worst.map(|found| found.finding.clone()),
        failure: rungs.iter().find(|m| m.rung.status.is_failure()),
        decided_by: worst.filter(has_grounds).map(|found| found.metric),
        settled: (is_unseen || !may_be_unseen) && all.iter().all(|found| found.settled),
        edge: all.iter().find_map(|found| found.edge),
        stopped_early: all.iter().any(|found| found.stopped_early),
        work,
        window,
    }
}

impl Judgement<'_> {
    pub fn verdict(&self) -> Option<Verdict> {
        self.failure.map(|_| Verdict::Failed).or(self.finding.as_ref().map(Finding::verdict))
    }

    /// Whether the completed rungs outgrow the claim, whatever happened above them.
    pub fn convicts(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.verdict() == Verdict::Slower)
    }

    /// The metric that stands for what was found: of the work, unless space is at fault.
    pub fn metric(&self) -> Metric {
        self.decided_by.filter(|&metric| metric == Metric::Space).unwrap_or(self.work)
    }

    /// Whether the cost leapt at the top, so that no one law describes the ladder.
    pub fn is_sudden(&self) -> bool {
        matches!(self.finding, Some(Finding::Cliff(..) | Finding::Overrun(..)))
    }

    /// The series rule on one metric, if it was measured and has a model.
    pub fn series(&self, metric: Metric, claim: &Claim) -> Option<Series> {
        let cost = Curve::of_metric(self.window.judged(), metric)?;
        series::judge(&cost.over(claim.model(metric)?), &claim.rules)
    }

    /// The law of `metric`. Where particular code is at fault, it is that code's law.
    pub fn law(&self, metric: Metric) -> Option<Law> {
        let (rungs, top) = (self.window.history(), self.window.top()?);
        match self.finding.as_ref().filter(|_| metric == self.metric()) {
            Some(Finding::Runaway(loops, _)) => {
                naming::name(&Curve::of_counts(rungs, |m| loops[0].count(m)))
            }
            Some(Finding::Cliff(_, Some(power))) => {
                Some(Law::power((2.0 * power).round() / 2.0, 0))
            }
            // Just past a limit, the work that it sets off grows with the distance from it.
            Some(_) if self.is_sudden() => {
                let limit = top.limits.iter().rfind(|limit| limit.size < top.size())?.size;
                let (below, past) = rungs.split_at(rungs.partition_point(|m| m.size() <= limit));
                let each = below.last()?.steps() as f64 / below.last()?.size() as f64;
                let extra = |m: &&Measurement| (m.steps() as f64 - each * m.size() as f64).max(1.0);
                let curve = Curve::new(past.iter().map(|m| (m.size() - limit, extra(m))), true);
                naming::name(&curve).filter(|law| law.power > 1.0 && metric != Metric::Space)
            }
            _ => autofit::law_of(&self.window, metric),
        }
    }
}
