//! From judged rungs to the result type, for measured and imported ladders alike.

use crate::autofit::{self, Estimate};
use crate::ladder::Walk;
use crate::manifest::{Ladder, MetricChoice};
use crate::measurement::{Flow, Measurement};
use crate::model::{DEFAULT_VARIABLE, Model};
use crate::report::{Ending, EndingCause, Kind, LadderReport, Metric, Rung, Status, Verdict};
use crate::text;
use crate::verdict::{Claim, Judgement};

pub fn claim<'a>(ladder: &'a Ladder, flow: Option<&'a Flow>) -> Claim<'a> {
    let settings = &ladder.settings;
    Claim {
        complexity: ladder.complexity.as_ref(),
        // Time alone was asked for, and that skips the counted build, which measures the heap.
        space: ladder.space.as_ref().filter(|_| settings.metric != MetricChoice::Time),
        rules: settings.rules,
        series_rule_only: settings.metric == MetricChoice::Time
            && settings.rules.warmup_fraction.is_some(),
        cap_nanos: settings.cap.as_nanos() as f64,
        max_memory: settings.max_memory,
        resting: ladder.resting().collect(),
        flow,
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
    LadderReport {
        name: ladder.name.clone(),
        package: ladder.package.clone(),
        kind: ladder.kind(),
        variable: ladder.variable().map(str::to_owned),
        complexity: text(&ladder.complexity),
        space_complexity: text(&ladder.space),
        tags: ladder.tags.clone(),
        schedule: crate::ladder::schedule::resolve(
            &ladder.settings.schedule,
            ladder.complexity.as_ref(),
        )
        .kind(),
        max_seconds_per_call: Some(ladder.settings.cap.as_secs_f64()),
        max_memory: Some(ladder.settings.max_memory),
        notes,
        ..LadderReport::default()
    }
}

/// Adds the rungs, the verdict and the fit.
pub fn fill(
    report: &mut LadderReport,
    rungs: &[Measurement],
    judgement: &Judgement,
    claim: &Claim,
    auto_fit: bool,
) {
    let variable = report.variable.clone().unwrap_or_default();
    let judged = judgement.window.range().map(|(low, high)| low..=high);
    let rung = |m: &Measurement| Rung {
        part_of_verdict: m.is_usable(),
        trimmed: m.is_usable() && !judged.as_ref().is_some_and(|judged| judged.contains(&m.size())),
        ln_model: claim.complexity.map(|model| model.ln_at(m.size())),
        ln_space_model: claim.space.map(|model| model.ln_at(m.size())),
        ..m.rung.clone()
    };
    report.rungs = rungs.iter().map(rung).collect();
    [report.time, report.steps, report.space] =
        Metric::ALL.map(|metric| judgement.series(metric, claim));

    let law_of = |metric| {
        autofit::law_of(&judgement.window, metric, claim.flow).filter(|_| !judgement.is_sudden())
    };
    // A suggestion is a `complexity`, so it is about the work even when space decided.
    let fitted =
        judgement.decided_by.filter(|&metric| metric != Metric::Space).unwrap_or(judgement.work);
    let estimate = law_of(fitted);
    let deciding =
        if judgement.decided_by == Some(Metric::Space) { law_of(Metric::Space) } else { estimate };
    let text = |estimate: Option<Estimate>| estimate.map(|estimate| estimate.law.text(&variable));
    report.law = text(estimate);
    report.verdict = judgement.verdict();
    report.decided_by = judgement.decided_by;
    report.reason = judgement.reason(claim, &variable, text(deciding).as_deref());
    report.advice = judgement.advice(rungs);
    report.disagreement = judgement.disagreement(claim);
    report.notes.extend(judgement.notes(&variable));
    if report.verdict == Some(Verdict::Consistent) {
        report.notes.extend(
            claim
                .complexity
                .zip(estimate)
                .and_then(|(model, estimate)| log_factor(model, estimate, &variable)),
        );
    }
    if auto_fit && report.kind == Kind::Growing {
        let variable = report.variable.as_deref().unwrap_or(DEFAULT_VARIABLE);
        report.auto_fit = Some(autofit::rank(&judgement.window, fitted, estimate, variable));
    } else if auto_fit {
        report.notes.push("--auto-fit has no effect on a fixed problem".to_owned());
    }
}

/// A note, if the law differs from the model by a log factor and nothing more.
fn log_factor(model: &Model, estimate: Estimate, variable: &str) -> Option<String> {
    // Between these sizes, log n doubles.
    let (low, high) = (1 << 24, 1 << 48);
    let logs =
        (estimate.law.model()?.ln_growth(low, high) - model.ln_growth(low, high)) / 2f64.ln();
    let side = if logs > 0.0 { "more" } else { "less" };
    ((logs.abs() - 1.0).abs() < 0.1).then(|| {
        format!(
            "it looks like {}, a log factor {side} than declared, which the tolerance admits",
            estimate.law.text(variable)
        )
    })
}

/// Why the ladder ended, in words.
pub fn ending(walk: &Walk, cause: EndingCause, ladder: &Ladder) -> Ending {
    let variable = ladder.variable().unwrap_or_default();
    let top = walk.rungs.iter().filter(|m| m.is_ok()).map(Measurement::size).max();
    let stops = walk.rungs.iter().filter(|m| !m.is_ok());
    let stop = stops.min_by_key(|m| (Some(m.size()) < top, m.size()));
    let reason = match (cause, stop) {
        (EndingCause::Budget, _) if top.is_none() => {
            "--total-seconds left no time for it".to_owned()
        }
        (EndingCause::Budget, _) => "--total-seconds cut it short".to_owned(),
        (EndingCause::Interrupted, _) => "the run was interrupted".to_owned(),
        (EndingCause::Settled, _) => "the answer had settled; --full climbs on".to_owned(),
        (EndingCause::Costly, _) => "the next rung would be costly; --full climbs on".to_owned(),
        (EndingCause::Stopped, Some(stop)) => {
            let what = if variable.is_empty() {
                "the call".to_owned()
            } else {
                format!("{variable} = {}", text::count(stop.size()))
            };
            match stop.rung.status {
                Status::KilledAtCap => format!(
                    "{what} was killed at the cap of {}",
                    text::nanos(ladder.settings.cap.as_nanos() as f64)
                ),
                Status::MemoryLimit => format!(
                    "{what} passed the memory limit of {}",
                    text::bytes(ladder.settings.max_memory)
                ),
                status => format!("{what}: {}", status.words()),
            }
        }
        _ if ladder.kind() == Kind::Fixed => "every repeat was made".to_owned(),
        _ => "the schedule was walked to its end".to_owned(),
    };
    Ending { cause, reason }
}

/// Withdraws a verdict that rests on a walk which was cancelled too soon.
pub fn doubt_if_cut(report: &mut LadderReport, walk: &Walk) {
    let Some(ending) = report
        .ending
        .as_ref()
        .filter(|ending| matches!(ending.cause, EndingCause::Budget | EndingCause::Interrupted))
    else {
        return;
    };
    let stands = match report.verdict {
        None => walk.rungs.iter().any(Measurement::is_ok),
        Some(Verdict::Failed) => true,
        Some(Verdict::Inconclusive) => false,
        Some(verdict) => walk.got_far_enough(verdict == Verdict::Slower),
    };
    if !stands {
        let so_far = report.reason.take().filter(|_| report.verdict != Some(Verdict::Inconclusive));
        report.reason = Some(format!(
            "{}{}",
            ending.reason,
            so_far.map(|reason| format!("; so far, {reason}")).unwrap_or_default()
        ));
        report.advice = (ending.cause == EndingCause::Budget)
            .then(|| "raise --total-seconds, or use --shard".to_owned());
        (report.verdict, report.decided_by) = (Some(Verdict::Inconclusive), None);
    }
}
