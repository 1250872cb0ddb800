//! From judged rungs to the result type, for measured and imported ladders alike. Pure.

mod ending;
mod notes;
mod wording;

pub use ending::ending;

use crate::autofit;
use crate::evidence::Measurement;
use crate::ladder::{Walk, schedule};
use crate::manifest::{Ladder, MetricChoice, Settings};
use crate::model::{Model, Role, Spelling};
use crate::report::{EndingCause, Kind, LadderReport, Metric, Rung, Verdict};
use crate::verdict::{self, Claim, Finding, Judgement};

pub fn claim<'a>(
    settings: &Settings,
    [complexity, space]: [Option<&'a Model>; 2],
    roles: &[Role],
) -> Claim<'a> {
    let is_time_alone = settings.metric == MetricChoice::Time;
    let resting = |role: &Role| if let Role::Rests(value) = role { Some(*value) } else { None };
    Claim {
        complexity,
        // Time alone skips the counted build, which measures the heap.
        space: space.filter(|_| !is_time_alone),
        rules: settings.rules,
        series_rule_only: is_time_alone && settings.rules.warmup_fraction.is_some(),
        cap_nanos: settings.cap.as_nanos() as f64,
        max_memory: settings.max_memory,
        resting: roles.iter().filter_map(resting).collect(),
    }
}

/// What is known of a ladder before it is measured.
pub fn declared(ladder: &Ladder) -> LadderReport {
    let text = |model: &Option<Model>| model.as_ref().map(|model| model.text().to_owned());
    let mut notes = ladder.notes.clone();
    if ladder.space.is_some() && ladder.settings.metric == MetricChoice::Time {
        notes.push(
            "`space` is not judged, since the time metric skips the counted build".to_owned(),
        );
    }
    let beside = ladder.variables().filter(|(_, role)| matches!(role, Role::Beside(_)));
    let beside: Vec<_> = beside.map(|(name, _)| name).collect();
    if let Some(lead) = ladder.variable().filter(|_| !beside.is_empty()) {
        let others = beside.join(" and ");
        notes.push(format!("as {lead} climbs, so does {others}, in the proportions of `params`"));
    }
    LadderReport {
        name: ladder.name.clone(),
        package: ladder.package.clone(),
        kind: ladder.kind(),
        variable: ladder.variable().map(str::to_owned),
        complexity: text(&ladder.complexity),
        space_complexity: text(&ladder.space),
        setup: ladder
            .workload
            .setup
            .as_ref()
            .or(ladder.workload.setup_each.as_ref())
            .map(|code| code.text.clone()),
        tags: ladder.tags.clone(),
        known: ladder.known.clone(),
        regression_threshold: ladder.settings.regression_threshold,
        schedule: schedule::resolve(&ladder.settings.schedule, ladder.complexity.as_ref()).kind(),
        max_seconds_per_call: Some(ladder.settings.cap.as_secs_f64()),
        max_memory: Some(ladder.settings.max_memory),
        notes,
        ..LadderReport::default()
    }
}

/// The judgement of a walk, which is withdrawn if the walk was cancelled too soon.
pub fn judge<'a>(walk: &'a Walk, cause: EndingCause, claim: &Claim) -> Judgement<'a> {
    let mut judgement = verdict::judge(&walk.rungs, claim);
    let stands = match judgement.verdict() {
        None => walk.rungs.iter().any(Measurement::is_ok),
        Some(Verdict::Failed) => true,
        Some(Verdict::Inconclusive) => false,
        Some(verdict) => walk.got_far_enough(verdict == Verdict::Slower),
    };
    if matches!(cause, EndingCause::Budget | EndingCause::Interrupted) && !stands {
        let so_far =
            judgement.finding.take().filter(|found| found.verdict() != Verdict::Inconclusive);
        (judgement.finding, judgement.decided_by) =
            (Some(Finding::Cut(so_far.map(Box::new))), None);
    }
    judgement
}

/// All that a ladder's report is written from.
#[derive(Clone, Copy)]
pub struct Assessment<'a> {
    pub rungs: &'a [Measurement],
    pub judgement: &'a Judgement<'a>,
    pub claim: &'a Claim<'a>,
    pub spelling: &'a Spelling,
}

impl Assessment<'_> {
    /// Adds the rungs, the verdict and the fit to a report that has its ending, if it has any.
    pub fn fill(&self, report: &mut LadderReport, auto_fit: bool) {
        let Self { rungs, judgement, claim, spelling } = *self;
        let judged = judgement.window.range().map(|(low, high)| low..=high);
        let rung = |m: &Measurement| Rung {
            part_of_verdict: m.is_usable(),
            trimmed: m.is_usable() && !judged.as_ref().is_some_and(|all| all.contains(&m.size())),
            ln_model: claim.complexity.map(|model| model.ln_at(m.size())),
            ln_space_model: claim.space.map(|model| model.ln_at(m.size())),
            ..m.rung.clone()
        };
        report.rungs = rungs.iter().map(rung).collect();
        [report.time, report.steps, report.space] =
            Metric::ALL.map(|metric| judgement.series(metric, claim));

        // A suggestion is a `complexity`, so it is about the work even when space decided.
        let law = judgement.law(judgement.work);
        let deciding =
            if judgement.metric() == Metric::Space { judgement.law(Metric::Space) } else { law };
        report.law = law.map(|law| spelling.of(&law));
        report.verdict = judgement.verdict();
        report.decided_by = judgement.decided_by.filter(|_| judgement.failure.is_none());
        report.reason = self.reason(deciding, report.ending.as_ref());
        report.advice = self.advice(report.ending.as_ref());
        report.disagreement = self.disagreement();
        report.notes.extend(self.notes(law));
        if auto_fit && report.kind == Kind::Growing {
            report.auto_fit = Some(autofit::rank(&judgement.window, judgement.work, law, spelling));
        } else if auto_fit {
            report.notes.push("--auto-fit has no effect on a fixed problem".to_owned());
        }
    }

    /// Adds what the walk did besides its rungs.
    pub fn fill_from(&self, walk: &Walk, report: &mut LadderReport) {
        report.first_call = walk.is_first_call;
        report.checked_params = walk.checked.clone();
        report.notes.extend(self.walk_notes(walk));
    }
}
