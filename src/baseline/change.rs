//! What became of one ladder that is in both runs.

use std::cmp::Ordering;

use super::costs::{self, Costs, Ratios};
use super::law::Laws;
use super::{Turns, lost, lost_its_steps, ok_rungs};
use crate::model::DEFAULT_VARIABLE;
use crate::report::ChangeStatus::{Improved, NotCompared, Regressed, Unchanged};
use crate::report::{Change, CostPair, Environment, Kind, LadderReport, Metric};
use crate::support::text;

/// Exact counts have no noise. This lets code be rewritten without having to come out even.
const EXACT_THRESHOLD_PERCENT: f64 = 2.0;

/// Single calls spread by 15 to 25%.
pub const NOISY_THRESHOLD_PERCENT: f64 = 25.0;

/// Keeps rounding from pushing a change of exactly the threshold over it.
const ROUNDING_PERCENT: f64 = 1e-9;

pub fn between(then: &LadderReport, now: &LadderReport, turns: Option<&Turns>) -> Change {
    let change = judged(then, now, turns);
    let rungs_before = if change.status == Regressed { then.rungs.clone() } else { Vec::new() };
    Change { rungs_before, ..change }
}

/// In percent.
pub fn threshold(now: &LadderReport, is_exact: bool) -> f64 {
    let default = if is_exact { EXACT_THRESHOLD_PERCENT } else { NOISY_THRESHOLD_PERCENT };
    now.regression_threshold.unwrap_or(default)
}

fn judged(then: &LadderReport, now: &LadderReport, turns: Option<&Turns>) -> Change {
    if ok_rungs(then).next().is_none() {
        return Change::of(now, NotCompared, "The baseline has no measurements of it.");
    }
    if then.kind != now.kind {
        return Change::of(now, NotCompared, "It is a fixed problem in only one of the runs.");
    }
    let other_build = difference(then, now, build);
    let loss = lost::find(then, now, other_build.is_none());
    if ok_rungs(now).next().is_none() {
        let unexplained = || "It has no measurements now, and had some in the baseline.".to_owned();
        return Change::of(now, Regressed, loss.map_or_else(unexplained, |loss| loss.sentence));
    }
    let mut change = match costs::shared_metric(then, now) {
        Some(metric) => by_law_and_cost(then, now, metric, other_build, turns),
        None => Change::of(now, NotCompared, "One run was judged by time, and the other has none."),
    };
    if let Some(turns) = turns.filter(|_| change.status != Regressed)
        && let Some(threshold) = turns.large_rise(now)
    {
        let by_time = by_cost(now, Metric::Time, [&turns.then, &turns.now], threshold);
        let reason =
            by_time.as_ref().map(|by_time| format!("{} {}", by_time.reason, change.reason));
        change =
            by_time.zip(reason).map_or(change, |(by_time, reason)| Change { reason, ..by_time });
    }
    if lost_its_steps(now, then) && change.status != Regressed {
        change.status = NotCompared;
        change.reason = format!("Its steps could not be counted this time. {}", change.reason);
    }
    match loss {
        Some(loss) if loss.is_regression => {
            change.status = Regressed;
            change.reason = format!("{} {}", loss.sentence, change.reason);
        }
        Some(loss) => change.reason = format!("{} {}", change.reason, loss.sentence),
        None => {}
    }
    change
}

fn by_law_and_cost(
    then: &LadderReport,
    now: &LadderReport,
    metric: Metric,
    other_build: Option<String>,
    turns: Option<&Turns>,
) -> Change {
    let unlike = other_build.or_else(|| match metric {
        Metric::Time => difference(then, now, machine),
        _ => other_steps(then, now),
    });
    let (old, new) = (Costs::new(then, metric), Costs::new(now, metric));
    let in_turns = turns.filter(|_| metric == Metric::Time).map(|turns| [&turns.then, &turns.now]);
    let costs = in_turns.unwrap_or([&old, &new]);
    let ratios = Ratios::new(costs[0], costs[1]);
    let repeatable = metric == Metric::Steps && then.repeatable && now.repeatable;
    let exact = repeatable && unlike.is_none() && !ratios.interpolated;
    let laws = Laws::new(&old, &new, &ratios, exact);

    let mut change = match (unlike, by_cost(now, metric, costs, threshold(now, exact))) {
        (Some(why), _) => Change::of(now, NotCompared, format!("Costs are not compared: {why}.")),
        (None, Some(change)) => change,
        (None, None) => match laws.as_ref().filter(|laws| laws.order == Ordering::Equal) {
            Some(laws) => {
                let reason = format!("The runs share no sizes; both grow as {}.", laws.now);
                Change::of(now, Unchanged, reason)
            }
            None => Change::of(now, NotCompared, "The runs share no sizes."),
        },
    };
    if let Some(Laws { then, now, order, .. }) = laws.filter(|laws| laws.borne_out) {
        change.reason = format!("It now grows as {now}, and grew as {then}. {}", change.reason);
        change.status = match (order, change.status) {
            (Ordering::Greater, _) | (_, Regressed) => Regressed,
            (_, NotCompared) if !ratios.by_size.is_empty() => NotCompared,
            _ => Improved,
        };
    }
    change
}

/// `None` if the runs have no sizes in common.
fn by_cost(
    ladder: &LadderReport,
    metric: Metric,
    [then, now]: [&Costs; 2],
    threshold: f64,
) -> Option<Change> {
    let ratios = Ratios::new(then, now);
    let (ratio, first, last) = (ratios.median()?, ratios.by_size[0].0, ratios.by_size.last()?.0);
    let costs =
        CostPair { param: last, before: then.interpolate(last)?, after: now.interpolate(last)? };
    let percent = (ratio - 1.0) * 100.0;
    let status = match percent.abs() > threshold + ROUNDING_PERCENT {
        true if percent > 0.0 => Regressed,
        true => Improved,
        false => Unchanged,
    };
    let (subject, [before, after]) = match (metric, [costs.before, costs.after]) {
        (Metric::Steps, both) => ("Steps", both.map(|steps| text::count(steps as u64))),
        (_, both) => ("Time", both.map(text::nanos)),
    };
    let sizes = at_sizes(ladder, first, last);
    let how = if ratios.interpolated { ", by interpolation" } else { "" };
    let top = if first == last { "" } else { " at the top" };
    let moved = |words| {
        format!(
            "{subject} {words}{sizes}{how}, from {before} to {after}{top}; \
             the threshold is {threshold}%."
        )
    };
    let reason = match ratio {
        1.0 => format!("{subject} did not change{sizes}{how}."),
        2.0.. => moved(format!("rose {} times", text::figure(ratio))),
        1.0.. => moved(format!("rose {}", text::percent(ratio - 1.0))),
        _ => moved(format!("fell {}", text::percent(1.0 - ratio))),
    };
    let (metric, cost_ratio, costs) = (Some(metric), Some(ratio), Some(costs));
    Some(Change { metric, cost_ratio, costs, ..Change::of(ladder, status, reason) })
}

fn other_steps(then: &LadderReport, now: &LadderReport) -> Option<String> {
    let version = |ladder: &LadderReport| ladder.environment.as_ref().map(|at| at.step_version);
    (version(then) != version(now)).then(|| {
        "the baseline's release of cargo ladder counted steps in another way; save it again"
            .to_owned()
    })
}

/// " at n = 256 to 1,024", or nothing for a fixed problem.
pub fn at_sizes(ladder: &LadderReport, first: u64, last: u64) -> String {
    let variable = ladder.variable.as_deref().unwrap_or(DEFAULT_VARIABLE);
    match ladder.kind {
        Kind::Fixed => String::new(),
        Kind::Growing if first == last => format!(" at {variable} = {}", text::count(first)),
        Kind::Growing => {
            format!(" at {variable} = {} to {}", text::count(first), text::count(last))
        }
    }
}

type Facts = Vec<(&'static str, String)>;

fn build(environment: &Environment) -> Facts {
    vec![
        ("compiler", environment.compiler.clone()),
        ("target", environment.target.clone()),
        ("profile", environment.profile.clone()),
    ]
}

fn machine(environment: &Environment) -> Facts {
    vec![("processor", environment.cpu.clone()), ("core count", environment.cores.to_string())]
}

/// The first of `facts` on which the runs differ, in words.
fn difference(
    then: &LadderReport,
    now: &LadderReport,
    facts: fn(&Environment) -> Facts,
) -> Option<String> {
    match (&then.environment, &now.environment) {
        (Some(then), Some(now)) => {
            let ((fact, then), (_, now)) =
                facts(then).into_iter().zip(facts(now)).find(|(then, now)| then != now)?;
            Some(format!("the {fact} was {then} and is now {now}"))
        }
        (None, None) => None,
        _ => Some("only one of the runs says where it was measured".to_owned()),
    }
}
