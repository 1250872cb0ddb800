//! The sentences about one ladder.

use super::{Statement, Tone, figure_from_ln};
use crate::model::DEFAULT_VARIABLE;
use crate::report::{
    AutoFit, EndingCause, Kind, LadderReport, Metric, Outcome, Schedule, Series, Status, Verdict,
};
use crate::support::text;

/// A ladder's verdict, or what it has in place of one. Ordered from good to bad.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Consistent,
    Faster,
    Measured,
    NotRun,
    Known,
    Inconclusive,
    NoData,
    Slower,
    Failed,
    NotBuilt,
}

impl Standing {
    pub fn of(ladder: &LadderReport) -> Self {
        match ladder.verdict {
            _ if ladder.error.is_some() => Self::NotBuilt,
            Some(Verdict::Slower) if ladder.known.is_some() => Self::Known,
            Some(Verdict::Slower) => Self::Slower,
            Some(Verdict::Failed) => Self::Failed,
            Some(Verdict::Inconclusive) => Self::Inconclusive,
            _ if ladder.outcome(false) == Outcome::Undecided => Self::NoData,
            Some(Verdict::Consistent) => Self::Consistent,
            Some(Verdict::Faster) => Self::Faster,
            None if ladder.rungs.iter().any(|rung| rung.status == Status::Ok) => Self::Measured,
            None => Self::NotRun,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Consistent => Verdict::Consistent.word(),
            Self::Faster => Verdict::Faster.word(),
            Self::Measured => "measured",
            Self::NotRun => "not run",
            Self::Known => "known slower",
            Self::Inconclusive => Verdict::Inconclusive.word(),
            Self::NoData => "no data",
            Self::Slower => Verdict::Slower.word(),
            Self::Failed => Verdict::Failed.word(),
            Self::NotBuilt => "not built",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Consistent | Self::Faster => Tone::Good,
            Self::Measured => Tone::Plain,
            Self::NotRun | Self::Known | Self::Inconclusive | Self::NoData => Tone::Doubt,
            Self::Slower | Self::Failed | Self::NotBuilt => Tone::Bad,
        }
    }
}

pub fn variable(ladder: &LadderReport) -> &str {
    ladder.variable.as_deref().unwrap_or(DEFAULT_VARIABLE)
}

/// `package::name`, or the name alone for measurements that belong to no package.
pub fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_owned() } else { format!("{package}::{name}") }
}

/// Whether `--total-seconds` ended the ladder.
pub fn was_cut(ladder: &LadderReport) -> bool {
    ladder.ending.as_ref().is_some_and(|ending| ending.cause == EndingCause::Budget)
}

pub fn model(ladder: &LadderReport, metric: Metric) -> Option<&str> {
    match metric {
        Metric::Time | Metric::Steps => ladder.complexity.as_deref(),
        Metric::Space => ladder.space_complexity.as_deref(),
    }
}

/// The metric that decided or, failing that, the one that would have.
pub fn leading_metric(ladder: &LadderReport) -> Metric {
    let counted = ladder.rungs.iter().any(|rung| rung.steps.is_some());
    ladder.decided_by.unwrap_or(if counted { Metric::Steps } else { Metric::Time })
}

/// `C = steps / (n log n)`.
pub fn c_definition(ladder: &LadderReport, metric: Metric) -> String {
    let cost = match metric {
        Metric::Time => "nanoseconds",
        Metric::Steps => "steps",
        Metric::Space => "heap bytes",
    };
    match model(ladder, metric).unwrap_or("model") {
        model if model.contains([' ', '*', '/', '+', '-']) => format!("C = {cost} / ({model})"),
        model => format!("C = {cost} / {model}"),
    }
}

/// The short facts beside a ladder's name.
pub fn facts(ladder: &LadderReport) -> Vec<String> {
    let growing = ladder.kind == Kind::Growing;
    let schedule = match ladder.schedule {
        Schedule::Doubling => "doubling schedule",
        Schedule::Linear => "linear schedule",
        Schedule::List => "listed sizes",
    };
    let facts = [
        (!ladder.package.is_empty()).then(|| ladder.package.clone()),
        Some(match &ladder.complexity {
            Some(model) => format!("declared {model}"),
            None if growing => "no declared model".to_owned(),
            None => "fixed problem".to_owned(),
        }),
        ladder.space_complexity.as_ref().map(|model| format!("space {model}")),
        (growing && !ladder.rungs.is_empty()).then(|| schedule.to_owned()),
    ];
    facts.into_iter().flatten().collect()
}

/// Why the ladder ended, unless its verdict says so or it had no sizes to climb.
pub fn ending(ladder: &LadderReport) -> Option<Statement> {
    let reason = &ladder.ending.as_ref()?.reason;
    let standing = Standing::of(ladder);
    let goes_without_saying = standing == Standing::Failed
        || ladder.kind == Kind::Fixed && standing == Standing::Measured
        || verdict(ladder).text.contains(reason);
    let tone = if was_cut(ladder) { Tone::Doubt } else { Tone::Quiet };
    (!goes_without_saying).then(|| Statement::new(tone, "ended", reason))
}

/// What the series rule found in one metric.
pub struct SeriesLine {
    pub metric: Metric,
    /// β (or the ratio that stands in for it), cMin, cMax, and whether that is within tolerance.
    pub parts: [String; 4],
}

pub fn series_lines(ladder: &LadderReport) -> Vec<SeriesLine> {
    let line = |metric| {
        let series = ladder.series(metric)?;
        let [least, most] = ln_c_range(ladder, metric, series);
        let drift = match series.slope {
            Some(slope) => format!("β = {slope:+.3}").replace("-0.000", "+0.000"),
            None => format!("narrow range, cMax/cMin = {}", figure_from_ln(most - least)),
        };
        // Beside a pass, "outside tolerance" would read as a failure.
        let side = match series.within_tolerance {
            true => "within tolerance",
            false if Standing::of(ladder).tone() != Tone::Good => "outside tolerance",
            false if metric == Metric::Time && ladder.decided_by != Some(metric) => {
                "does not decide"
            }
            false if series.slope < Some(0.0) && series.slope.is_some() => "below the bound",
            false => "levels off",
        };
        let parts = [
            drift,
            format!("cMin = {}", figure_from_ln(least)),
            format!("cMax = {}", figure_from_ln(most)),
            side.to_owned(),
        ];
        Some(SeriesLine { metric, parts })
    };
    Metric::ALL.into_iter().filter_map(line).collect()
}

/// The logarithms of cMin and cMax. Under a model like `2^n` the stored values can underflow or
/// saturate; the rungs still hold the true ones.
fn ln_c_range(ladder: &LadderReport, metric: Metric, series: &Series) -> [f64; 2] {
    let stored = [series.c_min, series.c_max];
    let ln_cs = || ladder.judged_rungs().filter_map(|rung| rung.ln_c(metric));
    match ln_cs().reduce(f64::min).zip(ln_cs().reduce(f64::max)) {
        Some((least, most)) if !(least.exp().is_normal() && most.exp().is_normal()) => {
            [least, most]
        }
        _ => stored.map(f64::ln),
    }
}

/// The verdict with its reason, and the advice if there is any.
pub fn verdict(ladder: &LadderReport) -> Statement {
    let standing = Standing::of(ladder);
    let reason = match standing {
        Standing::Measured => ladder.reason.clone().or_else(|| measurement(ladder)),
        _ => ladder.reason.clone(),
    };
    let has_passed = matches!(standing, Standing::Consistent | Standing::Faster);
    let known = ladder.known.as_ref().and_then(|why| match standing {
        Standing::Known => Some(format!("known: {why}")),
        _ => has_passed.then(|| format!("it is no longer slower, so remove `known` ({why})")),
    });
    let parts: Vec<_> = reason.into_iter().chain(ladder.advice.clone()).chain(known).collect();
    Statement::new(standing.tone(), standing.word(), parts.join("; "))
}

/// The gist of a ladder that has no model to be judged by.
pub fn measurement(ladder: &LadderReport) -> Option<String> {
    match ladder.kind {
        Kind::Growing => match &ladder.law {
            Some(law) => Some(format!("grows as {law} (an estimate)")),
            None => reach(ladder),
        },
        Kind::Fixed => {
            let rung = ladder.rungs.first()?;
            let time = rung.per_call_nanos.map(|nanos| format!("median {}", text::nanos(nanos)));
            time.or_else(|| rung.steps.map(|steps| format!("{} steps", text::count(steps))))
        }
    }
}

/// The sizes that were completed, and what stopped the next.
fn reach(ladder: &LadderReport) -> Option<String> {
    let sizes = || ladder.rungs.iter().filter(|rung| rung.status == Status::Ok).map(|r| r.param);
    let [least, most] = [sizes().min()?, sizes().max()?].map(text::count);
    let range = match sizes().count() {
        1 => least,
        2 => format!("{least} and {most}"),
        _ => format!("{least} to {most}"),
    };
    let stop = ladder.ending.as_ref().filter(|ending| ending.cause == EndingCause::Stopped);
    let stop = stop.map(|ending| format!("; {}", ending.reason)).unwrap_or_default();
    Some(format!("ran at {} = {range}{stop}", variable(ladder)))
}

pub fn notes(ladder: &LadderReport) -> impl Iterator<Item = Statement> {
    // When steps pass a ladder, time strays more often than not, and its own line says enough.
    let is_usual = Standing::of(ladder).tone() == Tone::Good
        && ladder.decided_by != Some(Metric::Time)
        && ladder.time.is_some();
    let notes = ladder.disagreement.iter().filter(move |_| !is_usual).chain(&ladder.notes);
    super::hunt::found(ladder).into_iter().chain(notes.map(note))
}

pub fn note(text: &String) -> Statement {
    Statement::new(Tone::Quiet, "note", text)
}

pub fn fit_title(fit: &AutoFit) -> String {
    match fit.metric {
        Some(metric) => format!("auto-fit on {}", metric.word()),
        None => "auto-fit".to_owned(),
    }
}

/// Why the ranking should not be taken at its word.
pub fn fit_doubts(fit: &AutoFit) -> impl Iterator<Item = Statement> {
    let why = fit.inconclusive.as_deref().unwrap_or_default();
    let doubts = [
        (!fit.decisive).then(|| Statement::new(Tone::Doubt, Verdict::Inconclusive.word(), why)),
        fit.warning.as_ref().map(|warning| Statement::new(Tone::Doubt, "warning", warning)),
    ];
    doubts.into_iter().flatten()
}

/// The label of the suggestion, and the line of TOML to paste.
pub fn suggestion(fit: &AutoFit) -> Option<(Statement, String)> {
    let model = serde_json::Value::from(fit.suggestion.as_deref()?);
    let reason = fit.suggestion_reason.as_deref().unwrap_or_default();
    let label = Statement::new(Tone::Quiet, "suggestion (an estimate)", reason);
    Some((label, format!("complexity = {model}")))
}
